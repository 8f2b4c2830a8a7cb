// Package policy decides, for all languages and all proposers, whether a patch is sure, doubted or refused:
// what may be written unasked, what a person sees first, and what is never offered.
package policy

import (
	"fmt"
	"slices"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A Policy weighs the patches of one run.
type Policy struct {
	// Guard returns the run's guard for the patches that start from a tree.
	Guard func(*shadow.Tree) guard.Guard
	// Baseline is the one that the proposers were given, or nil if none has asked.
	Baseline func() *run.Baseline
}

// Review returns the doubts about a step from a tree with known problems, or an error if the step is refused.
// evidence is that of the candidates which it is made of.
func (p Policy) Review(
	tree *shadow.Tree, known []problem.Problem, step patch.Patch, evidence []propose.Evidence,
) ([]guard.Doubt, error) {
	g := p.Guard(tree)
	g.Problems = known
	doubts, err := g.Review(step)
	for _, e := range evidence {
		doubts = append(doubts, guard.Plain(e.Doubts...)...)
	}
	fromChange := slices.ContainsFunc(evidence, func(e propose.Evidence) bool { return e.FromChange })
	if from := p.Baseline(); fromChange && from != nil && from.Guessed() {
		doubts = append(doubts, guard.Plain(fmt.Sprintf("The fix rests on a guess: that the project worked at %s. "+
			"Name a revision that did with --since.", from))...)
	}
	return doubts, err
}

// Unobtrusive reports whether a result may be applied with nobody asking: a rule found it,
// nothing speaks against it, nothing then fails that did not before,
// and it takes nothing away from work in progress.
func Unobtrusive(result run.Result, toolchains toolchain.Set) bool {
	rest := result.Outcome == run.Partial || result.Outcome == run.Fixed && len(result.Remaining) == 0
	return rest && result.Sure() && result.ByRules && !guard.Intrudes(result.Patch, toolchains)
}
