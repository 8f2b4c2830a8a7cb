package node

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

type eslintFix struct {
	Range [2]int
	Text  string
}

type eslintFile struct {
	FilePath string
	Messages []struct {
		RuleID, Message                            string
		Fatal                                      bool
		Severity, Line, Column, EndLine, EndColumn int
		Fix                                        *eslintFix
		Suggestions                                []struct {
			Desc string
			Fix  eslintFix
		}
	}
}

func (p pkg) eslint(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	text, found, err := p.report(ctx, s, func(file string) step { return st.with(quoted("--format", "json", "--output-file", file)...) })
	var files []eslintFile
	if json.Unmarshal([]byte(text), &files) != nil && found.Failed && missingImport.MatchString(found.Log) {
		found.Add(crash(s, "", found.Log))
	}
	tooManyWarnings := strings.Contains(found.Log, "too many warnings")
	for _, f := range files {
		if file, ok := s.Resolve(f.FilePath); ok {
			f.record(&found, file, s.Text(file), tooManyWarnings)
		}
	}
	return found, err
}

func (f eslintFile) record(found *check.Findings, file, text string, warnings bool) {
	stage, status := problem.Lint, problem.Passed
	importsEnd := sync.OnceValue(func() (end int) {
		for _, at := range importsIn(text) {
			end = at[1]
		}
		return end
	})
	for _, m := range f.Messages {
		if m.Severity < 2 && !warnings {
			continue
		}
		p := problem.Problem{Path: file, Unit: file, Stage: problem.Lint, Code: m.RuleID, Message: m.Message}
		p.SetSpan(text, lines.UTF16, max(m.Line, 1), m.Column, m.EndLine, m.EndColumn)
		if status = problem.Failed; m.Fatal {
			stage, p.Stage, p.Code = problem.Syntax, problem.Syntax, "syntax"
		} else if m.Severity < 2 {
			p.Severity = problem.Warning
		}
		if m.Fix != nil {
			p.Fixes = append(p.Fixes, m.Fix.fix("fix "+m.RuleID, file, text))
		}
		wordings.Classify(&p, text)
		// The rules remove an unused import. ESLint's suggestion would leave its line behind.
		if p.Start < importsEnd() && unusedMoves(&rules.Site{Problem: p, File: &rules.File{Text: text}}) != nil {
			m.Suggestions = nil
		}
		for _, suggestion := range m.Suggestions {
			fix := suggestion.Fix.fix(strings.TrimSuffix(suggestion.Desc, "."), file, text)
			fix.Concern = policy.Unsure.Says(
				"ESLint only suggests this for %s, since it may change what the code does: %s.", m.RuleID, fix.Title)
			p.Fixes = append(p.Fixes, fix)
		}
		found.Add(p)
	}
	found.Record(stage, file, "", status)
	found.Record(problem.Syntax, file, "", problem.Passed)
}

func (f eslintFix) fix(title, file, text string) problem.Fix {
	edit := patch.Edit{Start: lines.Index(text, f.Range[0], lines.UTF16),
		End: lines.Index(text, max(f.Range[0], f.Range[1]), lines.UTF16), New: f.Text}
	return problem.Fix{Title: title, Edits: patch.Edits{file: {edit}}}
}
