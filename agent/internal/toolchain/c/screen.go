package c

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

const (
	// warningCost is for each warning that a text draws: what was meant draws fewer than what merely compiles.
	warningCost = 10
	// maxIncluded is how many of the project's folders are searched for headers.
	maxIncluded = 50
)

var (
	screenedFile = regexp.MustCompile(`\bscreened(\d+)\.c$`)
	senseless    = regexp.MustCompile(`\[-W(unused-value|empty-body|int-conversion|unused-comparison)\]|` +
		`useless|does not declare|no type or storage class|expects a matching|more '%' conversions|` +
		`(?:expects argument of|specifies) type '[\w ]+\*'.* has type '[\w ]+'`)
)

// screen has the compiler read each text, with its warnings on. It does not know the build's flags, so it gives
// up where a header is not found. It leaves C++ to the checks, since one text costs as much as one of those.
func screen(ctx context.Context, project *rules.Project, trials []rules.Trial) []rules.Verdict {
	if slices.ContainsFunc(trials, func(t rules.Trial) bool { return t.Partial || path.Ext(t.Path) != ".c" }) {
		return nil
	}
	verdicts, blind := make([]rules.Verdict, len(trials)), false
	err := project.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		dir, err := os.MkdirTemp(s.Copy.Scratch, "screen")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		args := append([]string{"cc", "-fsyntax-only", "-Wall", "-Wempty-body"}, includeFlags(s, trials[0].Path)...)
		for i, trial := range trials {
			args = append(args, filepath.Join(dir, fmt.Sprintf("screened%d.c", i)))
			if err := os.WriteFile(args[len(args)-1], []byte(trial.Text), 0o600); err != nil {
				return err
			}
		}
		heard := false
		exit, err := s.Exec(ctx, check.Cmd{Args: args, Env: compilerEnv, Lines: func(line string) {
			m := diagnostic.FindStringSubmatch(line)
			if m == nil {
				return
			}
			heard, blind = true, blind || m[4] == "fatal error"
			if file := screenedFile.FindStringSubmatch(m[1]); file != nil && number(file[1]) < len(trials) {
				weigh(&verdicts[number(file[1])], trials[number(file[1])], m)
			}
		}})
		blind = blind || exit.Code != 0 && !heard
		return err
	})
	if err != nil || blind {
		return nil
	}
	return verdicts
}

// includeFlags name a file's own folder, and those of the project that have headers.
func includeFlags(s *check.Session, file string) []string {
	flags := []string{"-I" + s.Path(path.Dir(file))}
	for _, file := range s.Files() {
		for _, dir := range []string{path.Dir(file), path.Dir(path.Dir(file))} {
			if path.Ext(file) != ".h" || len(flags) == maxIncluded {
				break
			}
			if flag := "-idirafter" + s.Path(dir); !slices.Contains(flags, flag) {
				flags = append(flags, flag)
			}
		}
	}
	return flags
}

// weigh adds one of the compiler's messages to its verdict on a text.
func weigh(v *rules.Verdict, t rules.Trial, m []string) {
	p := problem.Problem{Stage: problem.Build, Code: "compile", Message: quotes.Replace(m[5])}
	switch line := number(m[2]); m[4] {
	case "warning":
		if strings.Contains(p.Message, "-Wunused-") && !senseless.MatchString(p.Message) {
			return
		}
		v.Cost += warningCost
		if line == lines.Of(t.Text, t.Offset) && senseless.MatchString(p.Message) {
			v.Concern = policy.Guess.Says(
				"With the patch, the compiler warns: %s.", option.ReplaceAllString(p.Message, ""))
		}
	case "error":
		wordings.Classify(&p, "")
		if v.Faults++; v.Stop == 0 && rules.Unparsed(p) {
			v.Stop = line
		}
	}
}
