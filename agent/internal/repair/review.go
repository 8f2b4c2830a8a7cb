package repair

import (
	"slices"

	"selfrepair/agent/internal/guard"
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
	// baseline is the one that the proposers were given, or nil if none has asked.
	baseline func() *run.Baseline
}

// Review implements loop.Reviewer.
func (r reviewer) Review(
	tree *shadow.Tree, known []problem.Problem, step patch.Patch, evidence []propose.Evidence,
) []policy.Concern {
	g := r.guard(tree)
	g.Problems = known
	concerns, err := g.Review(step)
	if err != nil {
		concerns = append(concerns, policy.Protected.Says("%v", err))
	}
	fromChange := slices.ContainsFunc(evidence, func(e propose.Evidence) bool { return e.FromChange })
	if from := r.baseline(); fromChange && from != nil && from.Guessed() {
		concerns = append(concerns, policy.Guess.Says("The fix rests on a guess: that the project worked at %s. "+
			"Name a revision that did with --since.", from))
	}
	return concerns
}
