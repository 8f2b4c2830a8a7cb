// Package loop takes a failing state to the best one that its proposers can reach.
//
// It asks the cheapest proposer, joins the candidates that are not rivals, and checks them as one step. A step
// is kept only if the policy allows it and a check shows progress; anything else is dropped, which is all that
// rolling back means. After progress it goes back to the cheapest proposer, since one fix uncovers the next error.
//
// A model's step that is right but for a few errors of its own is a draft. The proposers go on from it,
// and it is kept once all of it together is progress.
//
// It knows no proposer and no language.
package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// maxFruitless is how many checks in a row may show no progress before the next proposer gets its turn.
const maxFruitless = 30

// A Loop works on one snapshot.
type Loop struct {
	Snapshot *shadow.Snapshot
	Goal     run.Goal
	// Recorded are the last known results of the tests, on the user's own code.
	Recorded problem.Units
	// Deadline ends the search, except that of a Learner, which minds its own limits.
	Deadline time.Time

	Checker  Checker
	Reviewer Reviewer
	Observer Observer

	// tried has the candidates that have had their turn.
	tried     map[string]run.Verdict
	fruitless int
}

// Run asks the tiers, cheapest first, until the goal is met. The observer hears of each state that is kept.
// If it ends short of the goal, and nothing has gone wrong, the error is a *run.Stop.
func (l *Loop) Run(ctx context.Context, best *State, tiers []propose.Proposer) error {
	l.tried, l.fruitless = map[string]run.Verdict{}, 0
	stop, from := noFix, best
	for tier := 0; tier < len(tiers) && (!best.Solved() || len(best.Kin) > 0); {
		learner, learns := tiers[tier].(propose.Learner)
		if learns && best.Solved() {
			break // nobody pays for more than was asked
		}
		if learns && from.base != nil && !from.mostlyRight() {
			from = from.base
		}
		r, err := l.open(ctx, from, tiers[tier], hasLearner(tiers[tier+1:]))
		// A guess that has not met the goal may be wrong, and has taken away what showed that.
		if errors.Is(err, propose.ErrGuessed) {
			from = from.sure
			continue
		} else if stop, ok := errors.AsType[*run.Stop](err); ok && from == best.sure && stop.Reason == run.Environment {
			// Only the guess has got past what no model can mend.
			best.sure, from = nil, best
			continue
		} else if err != nil {
			return err
		}
		if learns && len(r.options) == 0 {
			tier++
			continue
		}
		next, err := r.settle(ctx)
		if spent, ok := errors.AsType[*run.Stop](err); ok {
			stop = spent
		} else if err != nil {
			return err
		}
		if learns && next == nil {
			next = r.draft()
		}
		base := cmp.Or(from.base, from)
		if next != nil && from.base != nil {
			if next, err = l.asWhole(ctx, base, next); err != nil {
				return err
			}
		}
		if learns {
			learner.Learn(cmp.Or(next, r.last).outcome())
		}
		switch {
		case next == nil && !learns:
			tier++
		case next == nil:
		case next.Improved():
			best, from, tier, stop = next, next, 0, noFix
			l.Observer.Keep(best)
		case len(next.caused) > 0:
			from, tier = next.asDraft(base), 0
		default:
			from = base
		}
	}
	if best.Solved() {
		return nil
	}
	return stop
}

// noFix is the stop once every proposer has been heard out.
var noFix = run.GiveUp(run.NoModel, "No rule fixes this")

func hasLearner(tiers []propose.Proposer) bool {
	return slices.ContainsFunc(tiers, func(p propose.Proposer) bool {
		_, learns := p.(propose.Learner)
		return learns
	})
}

// spent returns the stop for a budget that has run out, or nil.
func (l *Loop) spent() error {
	switch {
	case l.fruitless >= maxFruitless:
		return run.GiveUp(run.CheckLimit, fmt.Sprintf(
			"The search stopped after %d checks in a row without progress, and some fixes were not tried.", maxFruitless))
	case time.Now().After(l.Deadline) && len(l.tried) > 0:
		return run.GiveUp(run.TimeLimit, "The run has had its time (repair.max_seconds), and some fixes were not tried.")
	}
	return nil
}
