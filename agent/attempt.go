package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"selfrepair/agent/internal/model"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/shrink"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// try turns a reply into a patch, has the guard review it and the checks judge
// it, and keeps it if it helps.
func (r *repair) try(ctx context.Context, reply model.Reply, problems []problem.Problem) (run.Attempt, error) {
	a := run.Attempt{Number: len(r.record.Attempts) + 1, Diagnosis: reply.Diagnosis}
	p := proposal{titles: []string{cmp.Or(reply.Diagnosis.Summary, reply.Diagnosis.Suggestion, "fix "+lines.Clip(lines.First(problems[0].Message), 80))}, byModel: true}
	var rejected error
	if p.step, rejected = r.edits(reply, problems); rejected == nil {
		a.Diff, a.Key = p.step.Diff(), r.best.patch.Then(p.step).Key()
		if p.doubts, rejected = r.guard(r.best).Review(p.step); rejected != nil {
			rejected = model.Refusal{Reason: rejected}
		}
	} else {
		a.Key = reply.Key()
	}
	_, refused := errors.AsType[model.Refusal](rejected)
	// A person who resumes a run may have changed what it allows, or the tests, so only its own attempts count.
	repeat := a.Key != "" && slices.ContainsFunc(r.record.Attempts[r.record.Spent.Attempts:], func(earlier run.Attempt) bool {
		return earlier.Key == a.Key && (refused || earlier.Verdict != run.Refused)
	})
	switch {
	case r.snap.Stale():
		return a, shadow.ErrStale
	case repeat:
		a.Verdict, a.Feedback = run.Repeat, "the same patch as before"
	case refused:
		a.Verdict, a.Feedback, r.refusal = run.Refused, "refused: "+rejected.Error(), rejected.Error()
	case rejected != nil:
		a.Verdict, a.Feedback = run.Unusable, rejected.Error()
	case len(p.step) == 0:
		a.Verdict, a.Feedback = run.Unusable, "it changes nothing: the source already reads like that"
	default:
		r.enter(run.Verifying, a.Number)
		next, err := r.verifyTidied(ctx, p)
		if err != nil {
			return a, err
		}
		a.Verdict, a.Feedback, a.Log = next.verdict, next.feedback, r.failedLogs(next.fullest)
		if r.abandoned = []patch.Patch{r.best.patch.Then(p.step)}; next.improved() {
			r.abandoned = []patch.Patch{r.best.patch}
			r.keep(next)
		}
	}
	return a, nil
}

// edits reads a reply as a step from the best state. Models often write against
// the text as it was before their last patch was kept, or after one that was
// rolled back, so those are tried next.
func (r *repair) edits(reply model.Reply, problems []problem.Problem) (patch.Patch, error) {
	source := r.source(r.guard(r.best))
	step, err := reply.Patch(source, problems)
	for _, other := range r.abandoned {
		if _, refused := errors.AsType[model.Refusal](err); err != nil && !refused {
			source.Guard.Tree = r.snap.With(other)
			if from, otherErr := reply.Patch(source, problems); otherErr == nil {
				return other.Then(from).Since(r.best.patch), nil
			}
		}
	}
	return step, err
}

// verifyTidied checks a proposal without its churn in white space and comments
// first, so that a patch which passes that way costs no second check.
func (r *repair) verifyTidied(ctx context.Context, p proposal) (*state, error) {
	tidied := p
	tidied.step = shrink.Tidy(p.step, all.Toolchains)
	// No check could tell whether a problem that it cannot see needed the comment.
	if len(r.best.unseen) > 0 || len(tidied.step) == 0 || tidied.step.Key() == p.step.Key() {
		return r.verify(ctx, r.best, p)
	}
	small, err := r.verify(ctx, r.best, tidied)
	if err != nil || small.verdict == run.Solved {
		return small, err
	}
	// A formatter's check, or a directive in a comment, may have needed it.
	whole, err := r.verify(ctx, r.best, p)
	if err == nil && small.improved() && (!whole.improved() || len(whole.open) >= len(small.open)) {
		return small, nil
	}
	return whole, err
}

// conclude records an attempt and announces how it ended.
func (r *repair) conclude(a run.Attempt) {
	a.Diff, a.Feedback = r.redact(a.Diff), r.redact(a.Feedback)
	r.record.Attempts, r.record.Replies = append(r.record.Attempts, a), nil
	r.record.Result.Attempts = len(r.record.Attempts)
	r.checkpoint()
	r.emit(run.Build{Success: a.Verdict == run.Solved, Attempt: a.Number, Message: lines.First(a.Feedback)})
}

// shrink drops the hunks of the model's part of the patch that the checks can do without.
func (r *repair) shrink(ctx context.Context) error {
	// For a problem that no check can see, the checks can do without all of it.
	if !r.best.byModel || len(r.start.unseen) > 0 {
		return nil
	}
	entered := false
	whole := r.best
	return shrink.Hunks(whole.patch.Since(r.ruled.patch), func(step patch.Patch) (bool, error) {
		if !entered {
			entered = true
			r.enter(run.Shrinking, len(r.record.Attempts))
		}
		// A part of a patch can be a cheat that the whole was not, such as half of a move.
		if _, refusal := r.guard(r.ruled).Review(step); refusal != nil {
			return false, nil
		}
		next, err := r.verify(ctx, r.ruled, proposal{step: step, byModel: true})
		if err != nil || next.verdict != run.Solved || len(next.fullest.Problems) > len(whole.fullest.Problems) {
			return false, err
		}
		next.titles, next.doubts = whole.titles, append(next.doubts, whole.doubts...)
		r.note("%d changed lines are enough", next.patch.Size())
		r.keep(next)
		return true, nil
	})
}
