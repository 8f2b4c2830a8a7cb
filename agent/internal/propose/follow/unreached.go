package follow

import (
	"context"
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/internal/problem"
)

// Unreached returns the uses that are still to follow the change, in files for which no check has reported anything.
// A compiler stops at the first package that fails, and a test at its first fault, so they may not have been reached.
func (p Proposer) Unreached(ctx context.Context, in propose.Input) (all []propose.Uses) {
	reported := map[string]bool{}
	for _, one := range in.Report.Problems {
		reported[one.Path] = reported[one.Path] || one.Stage != problem.Test
	}
	for j := range p.jobs(ctx, in) {
		for _, c := range j.causes() {
			// Uses may well do with another type or place, unless some have shown that they cannot.
			if c.After != nil && !c.renamed() && !c.reshaped && !slices.ContainsFunc(c.sites, j.reported) {
				continue
			}
			uses := propose.Uses{Name: c.name(), Was: c.Before.Name}
			for _, s := range c.sites {
				if !reported[s.Path] && s.file.editable() && s.untouched() && !s.inNewLine() && !j.reported(s) {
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
