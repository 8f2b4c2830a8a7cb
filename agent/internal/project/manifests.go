package project

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// runChecks runs the project's checks, after a failing one for each manifest or settings file that does not parse.
// Detection takes such a file for an empty one, so the checks that it found may be too few.
func (p *Project) runChecks(ctx context.Context, s check.Session) (*problem.Report, error) {
	checks := slices.Clone(p.checks)
	var unparsed []check.Check
	for _, file := range s.Tree.Paths() {
		fault, broken := syntaxFault(s.Tree, file)
		if !broken {
			continue
		}
		group := p.groupOfSettings(file)
		if group == "" {
			continue
		}
		unparsed = append(unparsed, check.Check{Name: "parse " + file, Stage: problem.Syntax, Group: group,
			Run: func(context.Context, *check.Session) (check.Findings, error) {
				return check.Findings{Failed: true, Problems: []problem.Problem{fault}}, nil
			}})
		for i := range checks {
			checks[i].Narrows = checks[i].Narrows && checks[i].Group != group
		}
	}
	report, err := check.Pass(ctx, append(unparsed, checks...), s)
	// Such a check is gone once its file is mended, which must not look like a unit that was lost.
	if err == nil && unparsed != nil {
		maps.DeleteFunc(report.Units, func(unit problem.Unit, _ problem.Status) bool {
			return slices.ContainsFunc(unparsed, func(c check.Check) bool { return c.Name == unit.Check })
		})
	}
	return report, err
}

func syntaxFault(tree *shadow.Tree, file string) (p problem.Problem, broken bool) {
	if !toolchain.DecidesChecks(file) {
		return p, false
	}
	saved, readable := tree.Read(file)
	text := strings.TrimPrefix(saved, lines.BOM)
	fault := toolchain.SyntaxOf(file, text)
	if !readable || fault == nil {
		return p, false
	}
	p = problem.Problem{Path: file, Code: "syntax", Message: lines.Plain(fault.Message)}
	if strings.Contains(text, "\x00") {
		p.Message = "the file looks like UTF-16; save it as UTF-8"
	}
	if fault.Line == 1 && fault.Column > 0 {
		fault.Column += len(saved) - len(text)
	}
	p.SetPosition(saved, fault.Line, fault.Column)
	return p, true
}

// groupOfSettings returns the group of the detected checks that a settings file is for. It returns "" for a
// file that is no concern of theirs, such as a template, a test's data or another project's.
func (p *Project) groupOfSettings(file string) string {
	dir := filepath.Join(p.root, path.Dir(file))
	for _, t := range p.Toolchains {
		if !toolchain.Matches(t.Settings, file) {
			continue
		}
		owners := []string{dir}
		if t.Workspace != nil && slices.Contains(p.toolchainsIn(dir), t) {
			owners = append(owners, t.Workspace(dir))
		}
		for _, owner := range owners {
			rel, _ := p.Rel(owner)
			if slices.ContainsFunc(p.checks, func(c check.Check) bool { return c.Group == groupOf(t, rel) }) {
				return groupOf(t, rel)
			}
		}
	}
	return ""
}
