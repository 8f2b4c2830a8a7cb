package repair

import (
	"context"
	"slices"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/imports"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A reviewer finds what speaks against the patches of one run.
type reviewer struct {
	// guard returns the run's guard for the patches that start from a tree.
	guard func(*shadow.Tree) guard.Guard
	// meant returns what the user's change means, measured from a version that passed the tests or not.
	meant func(withTests bool) guard.Meant
	// baseline is the one that the proposers were given, or nil if none has asked.
	baseline func() *run.Baseline
	inEditor bool
}

func newReviewer(ctx context.Context, k Kit) reviewer {
	// In a merge, the change grows by the resolution, and may come to be the other side's.
	type key struct {
		withTests bool
		patch     string
	}
	known := map[key]guard.Meant{}
	meant := func(withTests bool) guard.Meant {
		change, _ := k.History.Change(ctx, withTests) // it fails only for a run that is cancelled
		of := key{withTests: withTests}
		if change.Baseline.Kind == run.BaselineMerge {
			of.patch = change.Baseline.Revision + change.Patch.Key()
		}
		if _, read := known[of]; !read {
			known[of] = guard.Read(k.Checker.Project.Toolchains, change)
		}
		return known[of]
	}
	return reviewer{k.Guard, meant, k.History.Used, k.inEditor}
}

// Review implements loop.Reviewer.
func (r reviewer) Review(
	tree *shadow.Tree, known []problem.Problem, step patch.Patch, evidence []propose.Evidence,
) []policy.Concern {
	g := r.guard(tree)
	g.Problems = known
	g.ByModel = slices.ContainsFunc(evidence, func(e propose.Evidence) bool { return e.Origin == propose.Model })
	g.Derived = len(evidence) > 0 && !slices.ContainsFunc(evidence, func(e propose.Evidence) bool { return !e.Derived })
	g.Meant = r.meant(slices.ContainsFunc(known, func(p problem.Problem) bool { return p.Stage == problem.Test }))
	concerns := append(g.Review(step), imports.Review(g.Toolchains, tree, known, step)...)
	fromChange := slices.ContainsFunc(evidence, func(e propose.Evidence) bool { return e.FromChange }) ||
		slices.ContainsFunc(concerns, func(c policy.Concern) bool { return c.Explained && c.Sure() })
	if from := r.baseline(); fromChange && from != nil && from.Guessed() {
		way := " Name a revision that did with --since."
		if r.inEditor {
			way = ""
		}
		concerns = append(concerns, policy.Guess.Says("The fix rests on a guess: that the project worked at %s.%s", from, way))
	}
	return concerns
}
