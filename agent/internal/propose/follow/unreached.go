package follow

import (
	"context"
	"path"
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/internal/problem"
)

// Unreached returns the uses that are still to follow the change, and that the checks have not got to:
// a compiler stops at the first package that fails, and a test at its first fault.
func (p Proposer) Unreached(ctx context.Context, in propose.Input) (all []propose.Uses) {
	compiled := p.compiled(in.Report)
	for j := range p.jobs(ctx, in) {
		for _, c := range j.causes() {
			// Uses may well do with another type or place, unless some have shown that they cannot.
			if c.After != nil && !c.renamed() && !c.reshaped && !slices.ContainsFunc(c.sites, j.reported) {
				continue
			}
			uses := propose.Uses{Name: c.name(), Was: c.Before.Name}
			for _, s := range c.sites {
				// An import that fails hides the uses of its name.
				if (c.After == nil || c.renamed() || !compiled(s.Path)) && s.file.editable() && s.untouched() && !s.inNewLine() &&
					len(j.problemsIn(s.Source, s.Use(s.At))) == 0 {
					uses.Places = append(uses.Places, j.placeOf(s.Site))
				}
			}
			if uses.Places = slices.Compact(uses.Places); len(uses.Places) > 0 {
				all = append(all, uses)
			}
		}
	}
	return all
}

// inNewLine reports whether anything in a site's line has been written since the baseline.
func (s site) inNewLine() bool {
	return slices.Contains(s.file.from()[s.Index(s.LineStart(s.At)):s.Index(s.LineEnd(s.At))], -1)
}

// compiled returns a test for the files that a compiler is known to have read.
func (p Proposer) compiled(report *problem.Report) func(file string) bool {
	files, folders := map[string]bool{}, map[string]bool{}
	for unit := range report.Units {
		files[unit.Name] = files[unit.Name] || unit.Stage == problem.Build
	}
	// folders is true where even the tests were compiled.
	for _, one := range report.Problems {
		if one.Stage != problem.Test && one.Path != "" {
			files[one.Path] = true
			folders[path.Dir(one.Path)] = folders[path.Dir(one.Path)] || p.Toolchains.IsTest(one.Path)
		}
	}
	return func(file string) bool {
		withTests, begun := folders[path.Dir(file)]
		return files[file] || p.Toolchains.Language(file).ByFolder && begun && (withTests || !p.Toolchains.IsTest(file))
	}
}
