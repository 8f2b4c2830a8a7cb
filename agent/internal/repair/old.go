package repair

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// errBlocked starts a search again, with the checks that an old compile error has kept from running.
var errBlocked = errors.New("an old compile error keeps checks from running")

// weighRest finds out which of the best state's problems are old, and reports whether nothing else is wrong with it.
// A patch is then as good as one that meets the goal, so it must pass the dependents and is shrunk.
func (s *search) weighRest(ctx context.Context) (sound bool, err error) {
	best := s.best
	if !s.Agenda.Applies() || best.Solved() {
		return false, nil
	}
	patched := len(best.Patch) > 0
	exact := patched || s.Task().FindOld
	if s.old, err = s.Agenda.Find(ctx, s.loop.Snapshot.With(best.Patch), best.Report, exact); err != nil {
		return false, err
	}
	sound = !slices.ContainsFunc(best.Open, func(p problem.Problem) bool { return !s.old[p.ID()] && !p.NotRun })
	if sound && slices.ContainsFunc(best.Report.Checks, func(c problem.CheckResult) bool { return c.Blocked }) {
		return false, errBlocked
	}
	if !sound || !patched {
		return sound, nil
	}
	if err := s.job.Finish(ctx, s.loop, best); err != nil {
		return false, err
	}
	if s.best != best {
		if s.old, err = s.Agenda.Find(ctx, s.loop.Snapshot.With(s.best.Patch), s.best.Report, true); err != nil {
			return false, err
		}
	}
	for _, c := range s.best.Report.Checks {
		if c.Cut {
			s.best.Concerns = append(s.best.Concerns, policy.Unchecked.Says(
				"%s did not list all of its problems, so there may be new ones beside the old.", c.Name))
		}
	}
	err = s.Checker.DoubtDependents(ctx, s.best)
	s.Keep(s.best)
	return true, err
}

// turnToOld goes on to what was failing before, once all that the change broke is mended. stop is how that ended.
func (s *search) turnToOld(ctx context.Context, tiers []propose.Proposer, stop error) error {
	sound, err := s.weighRest(ctx)
	if err != nil || !sound || len(s.old) == 0 {
		return cmp.Or(err, stop)
	}
	if len(s.best.Patch) > 0 {
		return s.addOldTests(ctx, tiers)
	}
	isWarning := func(p problem.Problem) bool { return p.Stage == problem.Lint }
	stop = s.admit(ctx, tiers, func(p problem.Problem) bool { return !isWarning(p) })
	// A linter's fix may change what working code does, so one for an old warning is offered alone, for a person to see.
	if isStop(stop) && len(s.best.Patch) == 0 && slices.ContainsFunc(s.best.Open, isWarning) {
		if stop = s.admit(ctx, tiers, isWarning); len(s.best.Patch) > 0 {
			s.best.Concerns = append(s.best.Concerns, policy.Unasked.Says(
				"The patch is for warnings that were there at %s, in code that may work as it is.", s.History.Used()))
			s.Keep(s.best)
		}
	}
	if isStop(stop) {
		_, err = s.weighRest(ctx)
	}
	return cmp.Or(err, stop)
}

// admit gives some of the old problems their turn.
func (s *search) admit(ctx context.Context, tiers []propose.Proposer, which func(problem.Problem) bool) error {
	if !slices.ContainsFunc(s.best.Open, func(p problem.Problem) bool { return s.old[p.ID()] && which(p) }) {
		return run.GiveUp(run.Preexisting, "")
	}
	s.Agenda.Admits = which
	return s.loop.Run(ctx, s.best, tiers)
}

// addOldTests tries to mend old failing tests too, and never lets that cost the fix which the search already has.
// Other old problems stay as they are: nobody expects the fix for a change to touch them.
func (s *search) addOldTests(ctx context.Context, tiers []propose.Proposer) error {
	mended, old := s.best, s.old
	onlyOld := run.GiveUp(run.Preexisting, "")
	if !s.HasModel() {
		return onlyOld
	}
	end := s.admit(ctx, tiers, func(p problem.Problem) bool { return p.Stage == problem.Test })
	switch {
	case end == nil, ctx.Err() != nil, errors.Is(end, shadow.ErrStale):
		return end
	case !isStop(end):
		s.Warn("the tests that failed before were not worked on: " + end.Error())
		s.ForgetOldFailures()
		end = onlyOld
	case s.best != mended:
		sound, err := s.weighRest(ctx)
		if err != nil || sound && len(s.best.Doubts()) <= len(mended.Doubts()) {
			return cmp.Or(err, end)
		}
	}
	s.Keep(mended)
	s.old = old
	return end
}

func isStop(err error) bool {
	_, stopped := errors.AsType[*run.Stop](err)
	return stopped
}
