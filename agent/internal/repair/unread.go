package repair

import (
	"context"
	"slices"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/verify"
	"selfrepair/internal/patch"
)

// unread returns the hunks of the step to a state that no check could miss: those in files that none reads,
// and those in conditional code.
func (m *mending) unread(ctx context.Context, s *loop.State, step patch.Patch) (map[string][]patch.Edit, error) {
	// A new file that is no source is a note or a leftover.
	step = slices.DeleteFunc(slices.Clone(step), func(c patch.Change) bool {
		return c.Deleted || c.Created && !m.checker.Project.Toolchains.IsSource(c.Path) || !m.changesCode(c)
	})
	var spots []verify.Spot
	for _, c := range step {
		// The checks have shown that they read a file which had a problem, or which is all that the cure changed.
		if !m.faults.In(c.Path) && len(step) > 1 {
			spots = append(spots, verify.Spot{Path: c.Path, Offset: c.Hunks()[0].Start})
		}
	}
	files, err := m.checker.Unread(ctx, s, m.checker.Scope(), spots)
	unread := map[string][]patch.Edit{}
	for _, c := range step {
		hunks := c.Hunks()
		if !slices.Contains(files, c.Path) {
			if len(step) == 1 && len(hunks) == 1 {
				continue
			}
			hunks = m.conditional(c)
		}
		if len(hunks) > 0 {
			unread[c.Path] = hunks
		}
	}
	return unread, err
}

// conditional returns a change's hunks in code for some platforms or features, which a check may parse and no more.
func (m *mending) conditional(c patch.Change) []patch.Edit {
	language := m.checker.Project.Toolchains.Language(c.Path)
	if language.Conditional == nil || c.Created {
		return nil
	}
	file := rules.NewFile(c.Path, c.Before, language.Syntax)
	regions := language.Conditional(m.checker.View.With(m.ruled.Patch), file)
	regions = slices.DeleteFunc(regions, func(r toolchain.Region) bool {
		// An include guard holds all but its own "#endif", and a problem shows that a region is compiled here.
		return len(lex.Between(file.Tokens, r.Start, r.End)) >= len(file.Tokens)-2 ||
			m.faults.OnLines(c.Path, c.Before[r.Start:r.End])
	})
	return slices.DeleteFunc(c.Hunks(), func(h patch.Edit) bool {
		holds := func(r toolchain.Region) bool { return r.Start <= h.Start && h.Start < r.End }
		return !slices.ContainsFunc(regions, holds)
	})
}
