package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"selfrepair/agent/internal/loop"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// conclude sets the run's result from the best state and from how the run ended.
func (r *Run) conclude(ctx context.Context, end error) {
	r.Recorder.End(func(res *run.Result) {
		res.Checks, res.Doubts, res.Remaining = []problem.CheckResult{}, []string{}, []problem.Problem{}
		res.Advice, res.Install = "", nil
		s := r.search
		var shown *loop.State
		if s != nil {
			shown, res.Baseline = s.start, s.baseline(ctx)
		}
		stop, stopped := errors.AsType[*run.Stop](end)
		switch {
		case end != nil && !stopped && ctx.Err() != nil:
			res.Outcome, res.Summary = run.Cancelled, "cancelled; nothing was changed"
			s.describeUnverified(res)
		case end != nil && !stopped:
			res.Outcome, res.Summary = run.Error, end.Error()
		case stopped && stop.Outcome == run.Conflict:
			res.Outcome, res.Summary = run.Conflict, stop.Advice
		case stopped && s.best == s.start:
			res.Outcome, res.Summary = stop.Outcome, s.job.Failure(s.start)
		case len(s.best.Patch) == 0:
			res.Outcome, res.Summary = run.Clean, s.best.String()
		default:
			shown = s.best
			s.describePatch(res)
		}
		if shown != nil {
			res.Checks, res.Unchecked = shown.Fullest.Checks, shown.Report.Unchecked
			res.Remaining = append(append(res.Remaining, shown.Fullest.Problems...), shown.Unseen...)
		}
		for i, p := range res.Remaining {
			res.Remaining[i].Preexisting = s.old[p.ID()]
		}
		if stopped && res.Outcome != run.Conflict {
			res.Reason, res.Advice = stop.Reason, r.advice(stop, res)
		}
		if shown != nil && (end == nil || stopped) && res.Outcome != run.Conflict {
			s.adviseCommands(res, shown)
		}
		res.Summary = run.SummaryPrefix + lines.Plain(res.Summary)
	})
}

// describeUnverified shows the patch that a cancelled search, which may be nil, had got to. It is not one to apply.
func (s *search) describeUnverified(res *run.Result) {
	if s == nil {
		return
	}
	p := s.Checker.Unverified
	if p == nil && s.best != nil {
		p = s.best.Patch
	}
	if len(p) > 0 {
		res.Diff, res.Doubts = p.Diff(), []string{"The patch is not verified: the run was cancelled first."}
		if !s.inEditor {
			res.Advice = "To verify it and go on: selfrepair runs resume " + res.RunID
		}
	}
}

func (s *search) describePatch(res *run.Result) {
	best := s.best
	res.Patch, res.Diff, res.ByRules = best.Patch, best.Patch.Diff(), !best.ByModel
	res.Finishes = best.Finishes
	res.Doubts = append(best.Doubts(), policy.Doubts(s.job.Concerns(best), best.Patch)...)
	res.Title = lines.Some(slices.Compact(slices.Clone(best.Titles)), "; ")
	res.Outcome, res.Summary = run.Fixed, lines.Some(best.Patch.Paths(), ", ")+": "+res.Title
	switch {
	case !best.Solved():
		res.Outcome = run.Partial
		res.Summary += "; still failing: " + best.String()
	case len(s.best.Aimed) > 0:
		res.Outcome = run.Unverified
		res.Summary += " (unverified: no check can see the problem)"
		res.Advice = fmt.Sprintf("Nothing got worse, but no check of this project reports %s, so none can say that it is gone.",
			s.best.Aimed[0])
	}
}
