package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A stop is a named end of a run short of its goal. It is a result, not a fault.
type stop struct {
	outcome run.Outcome
	reason  run.Reason
	advice  string
}

func (s *stop) Error() string { return s.advice }

func (r *repair) giveUp(reason run.Reason) *stop {
	limits := r.settings.Repair
	advice := map[run.Reason]string{
		run.Attempts:    fmt.Sprintf("The model used all %d attempts (repair.max_attempts).", limits.MaxAttempts),
		run.TokenLimit:  fmt.Sprintf("Another request would go over the %d tokens that a run may spend (repair.max_tokens).", limits.MaxTokens),
		run.TimeLimit:   fmt.Sprintf("The run has had its %d seconds (repair.max_seconds).", limits.MaxSeconds),
		run.Repeated:    "The model repeated a patch.",
		run.Regressions: fmt.Sprintf("%d patches in a row made things worse.", maxRegressions),
	}[reason] + fmt.Sprintf(" To go on with a hint: selfrepair runs resume %s --intent \"…\"", r.record.ID)
	if reason == run.NoModel {
		what := "No rule fixes this"
		if r.generation() != nil {
			what = "Only a model can write new code"
		}
		advice = what + ", and no model is set up. Name one with SELFREPAIR_MODEL, plus SELFREPAIR_API_KEY for a hosted model " +
			"or SELFREPAIR_BASE_URL for a local one, or under [model] in " + r.dirs.UserFile() + "; then try `selfrepair doctor`."
		if r.record.Task.NoModel {
			advice = what + ", and the model was not to be asked."
		}
	}
	if r.refusal != "" {
		advice += " A patch was refused: " + r.refusal + "."
	}
	return &stop{run.GaveUp, reason, advice}
}

// result fills in the record's result from the best state and from how the run ended.
func (r *repair) result(ctx context.Context, end error) {
	was := r.record.Result
	res := run.Result{RunID: was.RunID, Attempts: was.Attempts, CheckRuns: was.CheckRuns, ModelCalls: was.ModelCalls, Tokens: was.Tokens,
		Warnings: was.Warnings, Checks: []problem.CheckResult{}, Doubts: []string{}, Remaining: []problem.Problem{}}
	stopped, isStop := errors.AsType[*stop](end)
	shown := r.start
	switch {
	case end != nil && !isStop && ctx.Err() != nil:
		res.Outcome, res.Summary = run.Cancelled, "cancelled; nothing was changed"
	case end != nil && !isStop:
		res.Outcome, res.Summary = run.Error, end.Error()
	case isStop && stopped.outcome == run.Conflict:
		res.Outcome, res.Summary = run.Conflict, stopped.advice
	case isStop && r.best == nil:
		res.Outcome, res.Summary = stopped.outcome, "not generated: the model gave no usable draft"
	case isStop && r.generation() != nil && r.best == r.start:
		res.Outcome, res.Summary = stopped.outcome, "not generated: the draft fails: "+describe(r.best)
	case isStop && len(r.best.patch) == 0:
		res.Outcome, res.Summary = stopped.outcome, "not repaired: "+describe(r.best)
	case len(r.best.patch) == 0:
		res.Outcome, res.Summary = run.Clean, describe(r.best)
	default:
		shown = r.best
		r.describePatch(&res)
	}
	if isStop && res.Outcome != run.Conflict {
		res.Reason, res.Advice = stopped.reason, stopped.advice
	}
	if shown != nil {
		res.Checks, res.Remaining = shown.fullest.Checks, slices.Concat([]problem.Problem{}, shown.fullest.Problems, shown.unseen)
	}
	if res.Remaining == nil {
		res.Remaining = []problem.Problem{}
	}
	res.Summary = run.SummaryPrefix + lines.Plain(res.Summary)
	r.record.Result = res
}

func (r *repair) describePatch(res *run.Result) {
	s := r.best
	res.Patch, res.Diff, res.Doubts, res.ByRules = s.patch, s.patch.Diff(), s.doubtTexts(), !s.byModel
	if r.generation() != nil {
		res.Doubts = append(res.Doubts, r.draftDoubts(s)...)
	}
	res.Title = some(slices.Compact(slices.Clone(s.titles)), "; ")
	res.Outcome, res.Summary = run.Fixed, some(s.patch.Paths(), ", ")+": "+res.Title
	switch {
	case !s.solved():
		res.Outcome = run.Partial
		res.Summary += "; still failing: " + describe(s)
	case len(r.start.unseen) > 0:
		res.Outcome = run.Unverified
		res.Summary += " (unverified: no check can see the problem)"
		res.Advice = "Nothing got worse, but no check of this project reports " + r.start.unseen[0].String() + ", so none can say that it is gone."
	}
}

// some joins the first few items, and counts the rest.
func some(items []string, separator string) string {
	if len(items) > 4 {
		items = append(items[:3:3], fmt.Sprintf("and %d more", len(items)-3))
	}
	return strings.Join(items, separator)
}

// describe says in a line where a state stands.
func describe(s *state) string {
	open := slices.Concat(s.open, s.unseen)
	switch {
	case len(open) > 1:
		return fmt.Sprintf("%s (and %d more)", lines.Clip(open[0].String(), 300), len(open)-1)
	case len(open) == 1:
		return lines.Clip(open[0].String(), 300)
	case len(s.report.Problems) > 0:
		return fmt.Sprintf("no problem of the goal remains; %d elsewhere, such as %s", len(s.report.Problems), lines.Clip(s.report.Problems[0].String(), 200))
	case problem.Names(s.report.Checks, problem.Passed) == "":
		return "no check ran"
	}
	return "passes " + problem.Names(s.report.Checks, problem.Passed)
}
