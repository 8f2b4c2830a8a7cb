package golang

import (
	"context"
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/problem"
)

// parse reads every file of every package, tests included, and compiles nothing.
func (m module) parse(ctx context.Context, s *check.Session) (check.Findings, error) {
	packages, exit, err := m.list(ctx, s)
	found := exit.Findings()
	for _, p := range packages {
		found.Record(problem.Syntax, p.ImportPath, "", problem.Passed)
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.TestGoFiles, p.XTestGoFiles) {
			file := path.Join(p.Dir, name)
			text := s.Text(file)
			_, parseErr := parser.ParseFile(token.NewFileSet(), file, text, parser.SkipObjectResolution)
			// The errors after a file's first are mostly its echoes.
			if list, ok := errors.AsType[scanner.ErrorList](parseErr); ok {
				one := problem.Problem{Path: file, Unit: p.ImportPath, Code: "syntax", Message: list[0].Msg}
				one.SetPosition(text, list[0].Pos.Line, list[0].Pos.Column)
				found.Failed = true
				found.Record(problem.Syntax, p.ImportPath, "", problem.Failed)
				found.Add(one)
			}
		}
	}
	return found, err
}
