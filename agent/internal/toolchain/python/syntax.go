package python

import (
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
)

// notCode matches the folders whose Python files are data, and may be broken on purpose.
var notCode = regexp.MustCompile(`(^|/)(testdata|test[-_]data|fixtures|templates?|tests?/(data|resources)|[^/]*\{\{[^/]*)/`)

// sources lists the project's own files under the check's folder.
func sources(s *check.Session) []string {
	return slices.DeleteFunc(s.Files(), func(file string) bool {
		f, _ := s.Tree.Stat(file)
		return !isSource(strings.TrimSuffix(file, "i")) || f.Ignored || f.Link != "" || notCode.MatchString(file)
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
