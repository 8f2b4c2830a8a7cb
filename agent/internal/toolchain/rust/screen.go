package rust

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
)

var screenedPlace = regexp.MustCompile(`^\s*--> .*\bscreened(\d+)\.rs:(\d+):(\d+)`)

// screen counts the syntax errors of each text with one run of rustfmt, which has rustc's parser.
func screen(ctx context.Context, project *rules.Project, trials []rules.Trial) []rules.Verdict {
	verdicts := make([]rules.Verdict, len(trials))
	err := project.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		dir, err := os.MkdirTemp(s.Copy.Scratch, "screen")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		// Settings of its own keep the project's from turning the parser off.
		settings := filepath.Join(dir, "rustfmt.toml")
		if err := os.WriteFile(settings, []byte("edition = \"2021\"\n"), 0o600); err != nil {
			return err
		}
		args := []string{"rustfmt", "--check", "--color=never", "--config-path", settings}
		for i, trial := range trials {
			file := filepath.Join(dir, "screened"+strconv.Itoa(i)+".rs")
			if err := os.WriteFile(file, []byte(trial.Text), 0o600); err != nil {
				return err
			}
			args = append(args, file)
		}
		_, err = s.Exec(ctx, check.Cmd{Args: args, Stdout: func(string) {}, Lines: func(line string) {
			m := screenedPlace.FindStringSubmatch(line)
			if m == nil {
				return
			}
			if i, err := strconv.Atoi(m[1]); err == nil && i < len(verdicts) {
				v := &verdicts[i]
				v.Faults++
				if v.Stop == 0 {
					v.Stop, _ = strconv.Atoi(m[2])
					v.Column, _ = strconv.Atoi(m[3])
				}
			}
		}})
		return err
	})
	if err != nil {
		return nil
	}
	return verdicts
}
