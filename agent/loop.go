package agent

import (
	"context"

	"selfrepair/internal/run"
)

// loop is one run, from the first check to the smallest patch.
//
// It keeps one best state: the user's files plus the patch that has got them
// furthest. Rules, then the model, propose steps from there. A step is kept
// only if the guard allows it and a real check shows progress; anything else is
// dropped, which is all that rolling back means. Each function called here is
// one model call or one deterministic job, and each checkpoints the record.
//
// It returns a *stop when it ends short of the goal.
func (r *repair) loop(ctx context.Context) error {
	if err := r.begin(ctx); err != nil {
		return err
	}
	if err := r.applyRules(ctx); err != nil {
		return err
	}
	r.announceStart()

	for !r.best.solved() {
		problems, err := r.triage(ctx)
		if err != nil {
			return err
		}
		if err := r.mayAttempt(); err != nil {
			return err
		}
		reply, err := r.ask(ctx, problems)
		if err != nil {
			return err
		}
		attempt, err := r.try(ctx, reply, problems)
		if err != nil {
			return err
		}
		r.conclude(attempt)
		if attempt.Verdict == run.Repeat {
			return r.giveUp(run.Repeated)
		}
	}
	// The checks do not know a requirement, so they cannot say which part of new code is needless.
	if r.generation() != nil {
		return r.probe(ctx)
	}
	return r.shrink(ctx)
}

// maxRegressions is how many harmful patches in a row end a run.
const maxRegressions = 3

// mayAttempt holds the limits on attempts. Those on tokens and time are in mayCall.
func (r *repair) mayAttempt() error {
	attempts := r.record.Attempts[r.record.Spent.Attempts:]
	regressions := 0
	for _, a := range attempts {
		if regressions++; a.Verdict != run.Regression {
			regressions = 0
		}
	}
	switch {
	case r.client == nil:
		return r.giveUp(run.NoModel)
	case len(attempts) >= r.settings.Repair.MaxAttempts:
		return r.giveUp(run.Attempts)
	case regressions >= maxRegressions:
		return r.giveUp(run.Regressions)
	}
	return nil
}
