package repair

import (
	"context"
	"slices"

	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/propose"
	"selfrepair/internal/journal"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// carry verifies a patch from an earlier view, and keeps it if it still helps.
//
// That a patch helps as a whole does not show that all of it is still wanted: the user may have cured one of its
// problems in another way. So once the files have changed, what rules found is found again, which is cheap, and
// what a model wrote is shrunk by the job's Finish.
func (s *search) carry(ctx context.Context, earlier *journal.Best) error {
	if earlier.ByRules && earlier.Files != s.Checker.View.Name() {
		return nil
	}
	whole, misfit := earlier.Patch.Open(s.Checker.View.With(nil).Read)
	if misfit != "" {
		s.Note("the earlier patch no longer fits %s", misfit)
		return nil
	}
	step := loop.Step{Patch: whole.Since(s.start.Patch), Titles: earlier.Titles, Concerns: policy.Carried.Each(earlier.Doubts...),
		Claims: problem.IDs(s.start.Unseen), ByModel: !earlier.ByRules}
	if len(step.Patch) == 0 {
		return nil
	}
	next, err := s.loop.Take(ctx, s.start, step)
	if err == nil && next.Improved() {
		s.Note("the earlier patch still helps")
		s.Keep(next)
	}
	return err
}

// retrace completes carry for a patch that is about to be delivered. It makes no fix that the earlier
// search had not made, since a new error is likely to be in what the user is still typing.
func (s *search) retrace(ctx context.Context, wiring Wiring, earlier *search) error {
	if err := s.findAgain(ctx, wiring, earlier); err != nil {
		return err
	}
	_, err := s.weighRest(ctx)
	return err
}

func (s *search) findAgain(ctx context.Context, wiring Wiring, earlier *search) error {
	switch {
	case s.Checker.View.Name() == earlier.Checker.View.Name():
		return nil
	case earlier.best.ByModel && s.best.Solved() && len(s.best.Patch) > 0:
		return s.job.Finish(ctx, s.loop, s.best)
	case earlier.best.ByModel:
		return nil
	}
	s.Agenda.Admits = earlier.Agenda.Admits
	var tiers []propose.Proposer
	for _, tier := range wiring.Tiers(ctx, s.Kit) {
		if _, paid := tier.(propose.Learner); !paid {
			tiers = append(tiers, sameFixes{tier, earlier.best})
		}
	}
	err := s.loop.Run(ctx, s.best, tiers)
	if err != nil && !isStop(err) {
		return err
	}
	// With its rivals left out, a fix would look surer than it was.
	s.best.Concerns = append(s.best.Concerns, earlier.best.Concerns...)
	s.Keep(s.best)
	return nil
}

// sameFixes is a proposer that offers only the fixes that led to an earlier state, in the files that they touched.
type sameFixes struct {
	proposer propose.Proposer
	earlier  *loop.State
}

func (f sameFixes) Propose(ctx context.Context, in propose.Input) ([]propose.Choice, error) {
	made := map[string]bool{}
	for _, title := range f.earlier.Titles {
		made[title] = true
	}
	choices, err := f.proposer.Propose(ctx, in)
	for i := range choices {
		choices[i] = slices.DeleteFunc(choices[i], func(c propose.Candidate) bool {
			for path := range c.Edits {
				if _, touched := f.earlier.Patch.Find(path); !touched {
					return true
				}
			}
			return slices.ContainsFunc(c.Titles, func(title string) bool { return !made[title] })
		})
	}
	return choices, err
}
