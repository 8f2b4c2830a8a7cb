package python

import (
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
)

var (
	// samples matches the folders whose Python files are data for tests, and may be broken on purpose.
	samples = regexp.MustCompile(`(^|/)(testdata|test[-_]data|tests?/(data|resources|(.*/)?(fixtures|templates?))|` +
		`[^/]*\{\{[^/]*)/`)
	fixtures  = regexp.MustCompile(`(^|/)fixtures/`)
	templates = regexp.MustCompile(`(^|/)templates?/`)
	// blank is what a template engine fills in. Python has no such code.
	blank = regexp.MustCompile(`^(?:\{[{%]|<%|\$[\w{]|%\(\w+\)s|@\w+@)`)
)

// isData reports whether a Python file is never run as it stands.
func isData(s *check.Session, file string) bool {
	switch {
	case samples.MatchString(file):
		return true
	case fixtures.MatchString(file):
		return language.IsTestIn(s.Tree.Snapshot, file)
	case templates.MatchString(file):
		text := s.Text(file)
		isBlank := func(t lex.Token) bool { return blank.MatchString(text[t.Start:]) }
		return slices.ContainsFunc(syntax.Code(text), isBlank)
	}
	return false
}

// sources lists the project's own files under the check's folder.
func sources(s *check.Session) []string {
	return slices.DeleteFunc(s.Files(), func(file string) bool {
		f, _ := s.Tree.Stat(file)
		return !isSource(strings.TrimSuffix(file, "i")) || f.Ignored || f.Link != "" || isData(s, file)
	})
}

// listing writes a value for a helper to read.
func listing(s *check.Session, value any) (string, error) {
	data, _ := json.Marshal(value)
	file := filepath.Join(s.Scratch("python"), "listing.json")
	return file, safefile.Write(file, data)
}

func parse(ctx context.Context, s *check.Session) (found check.Findings, err error) {
	files := []string{}
	for _, file := range sources(s) {
		files = append(files, s.Path(file))
		found.Record(problem.Syntax, file, "", problem.Passed)
	}
	list, err := listing(s, files)
	if err != nil {
		return found, err
	}
	exit, err := s.Exec(ctx, check.Cmd{Args: []string{python(s), "-I", "-S", "-B", helper(s, "parse.py"), list}, Stdout: func(line string) {
		var fault struct {
			File, Message string
			Span          [4]int
		}
		_ = json.Unmarshal([]byte(line), &fault) // any other line names no file
		file, ok := s.Resolve(fault.File)
		if !ok {
			return
		}
		p, text := problem.Problem{Path: file, Unit: file, Code: "syntax", Message: fault.Message}, s.Text(file)
		p.SetSpan(text, lines.CodePoints, max(fault.Span[0], 1), fault.Span[1], fault.Span[2], fault.Span[3])
		if at := len(strings.TrimRight(text[:p.Start], " \t")); fault.Message == "expected ':'" {
			p.Fixes = []problem.Fix{{Title: "add the missing colon", Edits: map[string][]patch.Edit{file: {{Start: at, End: at, New: ":"}}}}}
		}
		found.Record(problem.Syntax, file, "", problem.Failed)
		found.Add(p)
	}})
	found.Failed, found.Log = exit.Code != 0 || len(found.Problems) > 0, exit.Log
	return found, err
}
