package repair

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shrink"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/verify"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// Finish drops the hunks of the model's part of the patch that the checks can do without, unless they cannot see them.
// A patch of the rules' alone is formatted instead.
func (m *mending) Finish(ctx context.Context, l *loop.Loop, whole *loop.State) error {
	// For a problem that no check can see, the checks can do without all of it.
	if len(m.start.Unseen) > 0 {
		return nil
	}
	if !whole.ByModel {
		return m.keepFormatted(ctx, l, whole)
	}
	enter, least := sync.OnceFunc(func() { l.Observer.Enter(run.Shrinking) }), whole
	err := shrink.Hunks(whole.Patch.Since(m.ruled.Patch), func(step patch.Patch) (bool, error) {
		enter()
		part, err := m.part(ctx, l, whole, step)
		if part != nil {
			least = part
		}
		return part != nil, err
	})
	if err == nil && least != whole {
		least, err = m.keepUnread(ctx, l, whole, least)
	}
	if err != nil || least == whole {
		return err
	}
	l.Observer.Note("%d changed lines are enough", least.Patch.Size())
	l.Observer.Keep(least)
	return nil
}

// part returns the state after a part of the model's patch, or nil if that is not as good as the whole.
func (m *mending) part(ctx context.Context, l *loop.Loop, whole *loop.State, step patch.Patch) (*loop.State, error) {
	// A part of a patch can be a cheat that the whole was not, such as half of a move.
	concerns, refusal := l.Review(m.ruled, step, propose.Evidence{Origin: propose.Model})
	if refusal != nil {
		return nil, nil
	}
	next, err := l.Take(ctx, m.ruled,
		loop.Step{Patch: step, Titles: []string{m.describe(step)}, Concerns: concerns, ByModel: true})
	if err != nil || !asGood(next, whole) {
		return nil, err
	}
	// The model's own summary may claim what has been dropped.
	if !slices.ContainsFunc(whole.Patch.Since(next.Patch), m.changesCode) {
		next.Titles = whole.Titles
	}
	return next, nil
}

// keepUnread puts back what was dropped although no check could have missed it.
func (m *mending) keepUnread(ctx context.Context, l *loop.Loop, whole, least *loop.State) (*loop.State, error) {
	dropped := whole.Patch.Since(least.Patch)
	kept, err := m.unread(ctx, least, dropped)
	if err != nil || len(kept) == 0 {
		return least, err
	}
	state := new(*whole)
	if kept.Key() != dropped.Key() {
		part, err := m.part(ctx, l, whole, least.Patch.Then(kept).Since(m.ruled.Patch))
		if err != nil {
			return nil, err
		}
		state = cmp.Or(part, state)
	}
	for _, file := range kept.Paths() {
		state.Concerns = append(slices.Clip(state.Concerns),
			policy.Unchecked.Says("No check here reads what the patch changes in %s; look at that yourself.", file))
	}
	return state, nil
}

// unread returns the part of a patch from a state that is in files which no check reads, or in conditional code.
func (m *mending) unread(ctx context.Context, from *loop.State, p patch.Patch) (patch.Patch, error) {
	// A new file that is no source is a note or a leftover.
	p = slices.DeleteFunc(slices.Clone(p), func(c patch.Change) bool {
		return c.Created && !m.checker.Project.Toolchains.IsSource(c.Path) || !m.changesCode(c)
	})
	var spots []verify.Spot
	for _, c := range p {
		for _, h := range c.Hunks() {
			spots = append(spots, verify.Spot{Path: c.Path, Offset: h.Start})
		}
	}
	files, err := m.checker.Unread(ctx, from, m.checker.Scope(), spots)
	for i, c := range p {
		if !slices.Contains(files, c.Path) {
			p[i] = patch.Change{Path: c.Path, Before: c.Before}
			p[i].After, _ = patch.Apply(c.Before, m.conditional(from, c)) // the hunks of one change never overlap
		}
	}
	return patch.Of(p...), err
}

// conditional returns a change's hunks in code for some platforms or features, which a check may parse and no more.
func (m *mending) conditional(from *loop.State, c patch.Change) []patch.Edit {
	language := m.checker.Project.Toolchains.Language(c.Path)
	if language.Conditional == nil || c.Deleted {
		return nil
	}
	file := rules.NewFile(c.Path, c.Before, language.Syntax)
	regions := language.Conditional(m.checker.View.With(from.Patch), file)
	regions = slices.DeleteFunc(regions, func(r toolchain.Region) bool {
		// An include guard holds all but its own "#endif".
		return len(lex.Between(file.Tokens, r.Start, r.End)) >= len(file.Tokens)-2
	})
	return slices.DeleteFunc(c.Hunks(), func(h patch.Edit) bool {
		holds := func(r toolchain.Region) bool { return r.Start <= h.Start && h.Start < r.End }
		return !slices.ContainsFunc(regions, holds)
	})
}

// changesCode reports whether more differs than comments and layout.
func (m *mending) changesCode(c patch.Change) bool {
	syntax := m.checker.Project.Toolchains.Language(c.Path).Syntax
	return !slices.Equal(lex.Texts(syntax.Code(c.Before)), lex.Texts(syntax.Code(c.After)))
}

// describe names the declarations that a patch touches, or else its files.
func (m *mending) describe(p patch.Patch) string {
	var touched []string
	for _, d := range symbols.Compare(m.checker.Project.Toolchains, baseline.Change{Patch: p}) {
		touched = append(touched, cmp.Or(d.After, d.Before).FullName())
	}
	if len(touched) == 0 {
		touched = p.Paths()
	}
	return "change " + lines.Some(slices.Compact(touched), ", ")
}

// asGood reports whether a part of a patch leaves nothing that the whole does not.
func asGood(part, whole *loop.State) bool {
	if whole.Solved() {
		return part.Verdict == run.Solved && len(part.Fullest.Problems) <= len(whole.Fullest.Problems)
	}
	return part.Improved() && !slices.Contains(problem.Follow(part.Open, whole.Open, nil, nil), -1)
}
