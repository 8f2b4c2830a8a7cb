package node

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// An oxlintDiagnostic has no fix. Its spans count bytes.
type oxlintDiagnostic struct {
	Filename, Message, Code, Severity, Help string
	Labels                                  []struct{ Span struct{ Offset, Length int } }
}

func (p pkg) oxlint(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	text, exit, err := s.Capture(ctx, p.cmd(s, st.with("--format", "json")))
	found := exit.Findings()
	var report struct{ Diagnostics []oxlintDiagnostic }
	if !found.Failed || json.Unmarshal([]byte(text[max(strings.IndexByte(text, '{'), 0):]), &report) != nil {
		return found, err
	}
	for _, d := range report.Diagnostics {
		if file, ok := s.Resolve(d.Filename); ok {
			found.Add(d.problem(file, s.Text(file)))
		}
	}
	found.Problems = st.failing(found.Problems)
	return found, err
}

func (d oxlintDiagnostic) problem(file, text string) problem.Problem {
	p := problem.Problem{Path: file, Code: d.Code, Message: d.Message, Detail: d.Help}
	if p.SetPosition(text, 1, 0); len(d.Labels) > 0 {
		span := d.Labels[0].Span
		p.SetRange(text, span.Offset, span.Offset+span.Length)
	}
	if d.Severity != "error" {
		p.Severity = problem.Warning
	} else if d.Code == "" && parserWords.MatchString(d.Message) {
		setUnparsed(&p)
	}
	return p
}

// An rdRange is a range in Reviewdog's format, which Biome counts in code points.
type rdRange struct {
	Start, End struct{ Line, Column int }
}

func (r rdRange) in(text string) (start, end int) {
	start = lines.Offset(text, r.Start.Line, r.Start.Column, lines.CodePoints)
	return start, max(start, lines.Offset(text, r.End.Line, r.End.Column, lines.CodePoints))
}

type rdDiagnostic struct {
	Code     struct{ Value string }
	Location struct {
		Path  string
		Range rdRange
	}
	Suggestions []struct {
		Range rdRange
		Text  string
	}
}

// biome reads what Biome prints for people, since only that says which fixes are safe and
// which files are not formatted. Its report adds the edits.
func (p pkg) biome(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	file := filepath.Join(s.Scratch("node"), "report.json")
	if err := os.RemoveAll(file); err != nil {
		return check.Findings{}, err
	}
	found, err := p.script(ctx, s, st.with(quoted("--max-diagnostics=none", "--reporter=default", "--reporter=rdjson", "--reporter-file="+file)...))
	var report struct{ Diagnostics []rdDiagnostic }
	if text, unread := check.ReadReport(file); unread != nil || json.Unmarshal([]byte(text), &report) != nil {
		return found, err
	}
	reported := map[string]rdDiagnostic{}
	for _, d := range report.Diagnostics {
		if file, ok := s.Resolve(d.Location.Path); ok {
			start, _ := d.Location.Range.in(s.Text(file))
			reported[fmt.Sprint(file, " ", start, " ", d.Code.Value)] = d
		}
	}
	for i, one := range found.Problems {
		if d, ok := reported[fmt.Sprint(one.Path, " ", one.Start, " ", one.Code)]; ok {
			d.complete(&found.Problems[i], s.Text(one.Path))
		}
	}
	return found, err
}

var biomeFix = regexp.MustCompile(`(?m)^  \S (Safe|Unsafe) fix: (.*?)\.?$`)

// complete gives p its whole range and its fix.
func (d rdDiagnostic) complete(p *problem.Problem, text string) {
	start, end := d.Location.Range.in(text)
	p.SetRange(text, start, end)
	m := biomeFix.FindStringSubmatch(p.Detail)
	if m == nil || len(d.Suggestions) == 0 {
		return
	}
	start, end = d.Suggestions[0].Range.in(text)
	edit := patch.Edit{Start: start, End: end, New: d.Suggestions[0].Text}
	fix := problem.Fix{Title: m[2], Edits: patch.Edits{p.Path: {edit}}}
	if m[1] != "Safe" {
		fix.Concern = policy.Unsure.Says("Biome calls its fix for %s unsafe, since it may change what the code does: %s.", p.Code, fix.Title)
	}
	p.Fixes = append(p.Fixes, fix)
}
