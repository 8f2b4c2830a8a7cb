package python

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

type ruffSpan struct {
	Start struct{ Row, Column int } `json:"location"`
	End   struct{ Row, Column int } `json:"end_location"`
}

type ruffFinding struct {
	ruffSpan
	Filename, Code, Message string
	Cell                    *int
	Fix                     *struct {
		Message, Applicability string
		Edits                  []struct {
			ruffSpan
			Content string
		}
	}
}

func ruff(ctx context.Context, s *check.Session) (check.Findings, error) {
	// Its cache goes by time, and it is quick without.
	args := []string{"check", "--no-fix", "--no-cache", "--output-format=json"}
	if s.Check.Members != nil {
		args = append(args, "--force-exclude") // it would check a folder that is named, excluded or not
	}
	for _, member := range s.Check.Members {
		args = append(args, "./"+member)
	}
	out, found, err := tool(ctx, s, "ruff", args...)
	var findings []ruffFinding
	_ = json.Unmarshal([]byte(out), &findings) // without a report, the log says what went wrong
	for _, f := range findings {
		if file, ok := s.Resolve(f.Filename); ok {
			found.Add(f.problem(file, s.Text(file)))
		}
	}
	recordFiles(s, &found)
	return found, err
}

// recordFiles makes a unit of each file that a linter saw.
func recordFiles(s *check.Session, found *check.Findings) {
	if found.Failed && len(found.Problems) == 0 {
		return
	}
	for _, file := range sources(s) {
		found.Record(problem.Lint, file, "", problem.Passed)
	}
	for _, p := range found.Problems {
		found.Record(problem.Lint, p.Path, "", problem.Failed)
	}
}

func (f ruffFinding) problem(file, text string) problem.Problem {
	p := problem.Problem{Path: file, Unit: file, Code: f.Code, Message: f.Message}
	if f.Code == "" || f.Code == "invalid-syntax" {
		p.Stage, p.Code = problem.Syntax, "syntax"
	}
	// In a notebook, rows and edits count from the start of a cell, not of the file.
	if f.Cell != nil && strings.HasSuffix(file, ".ipynb") {
		p.Message = fmt.Sprintf("%s (cell %d, line %d)", p.Message, *f.Cell, f.Start.Row)
		p.SetPosition(text, 1, 0)
		return p
	}
	p.SetSpan(text, lines.CodePoints, f.Start.Row, f.Start.Column, f.End.Row, f.End.Column)
	if f.Fix == nil || f.Fix.Applicability == "displayonly" {
		return p
	}
	fix := problem.Fix{Title: f.Fix.Message, Edits: map[string][]patch.Edit{}}
	for _, e := range f.Fix.Edits {
		fix.Edits[file] = append(fix.Edits[file], patch.Edit{New: e.Content,
			Start: lines.Offset(text, e.Start.Row, e.Start.Column, lines.CodePoints),
			End:   lines.Offset(text, e.End.Row, e.End.Column, lines.CodePoints)})
	}
	if f.Fix.Applicability == "unsafe" {
		fix.Concern = policy.Unsure.Says(
			"Ruff calls its fix for %s unsafe: see that the code still does what was meant.", f.Code)
	}
	p.Fixes = []problem.Fix{fix}
	return p
}
