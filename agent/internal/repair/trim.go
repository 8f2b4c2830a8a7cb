package repair

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shrink"
	"selfrepair/agent/internal/symbols"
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
	checks := func() int { return m.checker.Recorder.Result().CheckRuns }
	step, repair, perTry := whole.Patch.Since(m.ruled.Patch), checks(), 0
	unread, err := m.unread(ctx, whole, slices.DeleteFunc(slices.Clone(step), m.made.Has))
	if err != nil {
		return err
	}
	err = shrink.Search{
		Needed: func(c patch.Change, h patch.Edit) bool {
			// Any part of a resolution may be one side's work, and a command's output is right only as a whole.
			indivisible := len(conflict.Regions(c.Before)) > 0 || m.made.Has(c)
			return indivisible || m.faults.Explain(c, h) || slices.Contains(unread[c.Path], h)
		},
		// Past its first try, shrinking costs no more checks than the repair did.
		Affordable: func() bool { return perTry == 0 || checks()-repair+perTry <= repair },
		Take: func(step patch.Patch) (bool, error) {
			enter()
			before := checks()
			part, err := m.part(ctx, l, whole, step)
			least, perTry = cmp.Or(part, least), max(perTry, checks()-before)
			return part != nil, err
		},
	}.Hunks(step)
	if err != nil {
		return err
	}
	// A change may need more than any check shows, such as a test for nil, so only a person may drop that.
	if spare := whole.Patch.Since(least.Patch); slices.ContainsFunc(spare, m.changesCode) && m.reshaped(ctx) {
		least = whole
		least.Concerns = append(slices.Clip(least.Concerns), policy.Unchecked.Says(
			"The checks also pass without a part of the patch, in %s; make sure that your change needs it.", m.touched(spare)))
	}
	if least != whole {
		l.Observer.Note("%d changed lines are enough", least.Patch.Size())
	}
	for _, file := range slices.Sorted(maps.Keys(unread)) {
		least.Concerns = append(slices.Clip(least.Concerns),
			policy.Unchecked.Says("No check here reads what the patch changes in %s; look at that yourself.", file))
	}
	l.Observer.Keep(least)
	return nil
}

// reshaped reports whether the user's change did more to a declaration than edit its body, or moved a dependency.
func (m *mending) reshaped(ctx context.Context) bool {
	change, _ := m.history.Change(ctx, false) // it fails only for a run that is cancelled
	toolchains := m.checker.Project.Toolchains
	return len(toolchains.Upgrades(change.Patch)) > 0 ||
		slices.ContainsFunc(symbols.Compare(toolchains, change), func(d symbols.Difference) bool {
			return d.Kind != symbols.Changed && d.Kind != symbols.Added || d.Signature
		})
}

// part returns the state after a part of the model's patch, or nil if that is not as good as the whole.
func (m *mending) part(ctx context.Context, l *loop.Loop, whole *loop.State, step patch.Patch) (*loop.State, error) {
	// A part of a patch can be a cheat that the whole was not, such as half of a move.
	concerns, refusal := l.Review(m.ruled, step, propose.Evidence{Origin: propose.Model})
	if refusal != nil {
		return nil, nil
	}
	next, err := l.Take(ctx, m.ruled,
		loop.Step{Patch: step, Titles: []string{"change " + m.touched(step)}, Concerns: concerns, ByModel: true})
	if err != nil || !asGood(next, whole) {
		return nil, err
	}
	// The model's own summary may claim what has been dropped.
	if !slices.ContainsFunc(whole.Patch.Since(next.Patch), m.changesCode) {
		next.Titles = whole.Titles
	}
	return next, nil
}

// changesCode reports whether more differs than comments and layout.
func (m *mending) changesCode(c patch.Change) bool {
	syntax := m.checker.Project.Toolchains.Language(c.Path).Syntax
	return !slices.Equal(lex.Texts(syntax.Code(c.Before)), lex.Texts(syntax.Code(c.After)))
}

// touched names the declarations that a patch touches, or else its files.
func (m *mending) touched(p patch.Patch) string {
	var touched []string
	for _, d := range symbols.Compare(m.checker.Project.Toolchains, baseline.Change{Patch: p}) {
		touched = append(touched, cmp.Or(d.After, d.Before).FullName())
	}
	if len(touched) == 0 {
		touched = p.Paths()
	}
	return lines.Some(slices.Compact(touched), ", ")
}

// asGood reports whether a part of a patch leaves nothing that the whole does not.
func asGood(part, whole *loop.State) bool {
	if whole.Solved() {
		return part.Verdict == run.Solved && len(part.Fullest.Problems) <= len(whole.Fullest.Problems)
	}
	return part.Improved() && !slices.Contains(problem.Follow(part.Open, whole.Open, nil, nil), -1)
}
