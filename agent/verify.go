package agent

import (
	"context"
	"slices"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/judge"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// verify checks a step from a state and judges it.
func (r *repair) verify(ctx context.Context, from *state, p proposal) (*state, error) {
	next := &state{patch: from.patch.Then(p.step), titles: slices.Concat(from.titles, p.titles), byModel: from.byModel || p.byModel}
	rejected, err := r.failsEarly(ctx, from, next, p.step)
	if rejected || err != nil {
		return next, err
	}
	if next.report, err = r.check(ctx, next.patch, r.scope()); err != nil {
		return nil, err
	}
	j := judge.Judge(judge.Case{Goal: r.record.Task.Goal, Before: from.report, After: next.report, Open: from.open, Step: p.step, Recorded: r.shadow.RecordedTests()})
	next.fullest, next.open, next.verdict, next.feedback = next.report, j.Open, j.Verdict, j.Feedback
	next.doubts = slices.Concat(from.doubts, p.doubts, plainDoubts(j.Doubts))

	// No check can say whether another tool's problem is gone. It is enough that a step was aimed at it.
	next.unseen = slices.DeleteFunc(slices.Clone(from.unseen), func(u problem.Problem) bool {
		c, touched := p.step.Find(u.Path)
		if !p.byModel {
			return touched && lines.Text(c.Before, u.Line) != lines.Text(c.After, u.Line) && len(from.open) == 0
		}
		return touched || len(from.open) == 0
	})
	if next.verdict == run.Solved && !next.solved() {
		if next.verdict, next.feedback = run.Progress, "another tool still reports "+next.unseen[0].String(); len(from.open) == 0 && len(next.unseen) == len(from.unseen) {
			next.verdict = run.NoChange
		}
	}
	if next.improved() && next.byModel && r.scope().Quick && !r.background() {
		err = r.meetTests(ctx, next)
	}
	if err == nil && next.verdict == run.Solved {
		err = r.meetDependents(ctx, next)
	}
	return next, err
}

// meetTests runs the tests that a model's patch can affect, although the goal did not ask for them.
func (r *repair) meetTests(ctx context.Context, s *state) error {
	scope := r.scope()
	scope.Quick, scope.Eager, scope.Affected = false, true, s.patch.Paths()
	if !slices.ContainsFunc(r.checks, func(c check.Check) bool { return c.OnDemand && scope.Selects(c) }) {
		return nil
	}
	after, j, err := r.harm(r.Project, s.patch, false, func(p patch.Patch) (*problem.Report, error) { return r.check(ctx, p, scope) })
	if err == nil {
		s.fullest = after
		s.weigh(j)
	}
	return err
}

// slowTests is how long tests must take before a part of them is tried first.
var slowTests = 3 * time.Second

// failsEarly spares slow tests a patch that does not help: it runs the failing
// tests, then those that the patch can affect, and judges by them if that is enough to reject it.
func (r *repair) failsEarly(ctx context.Context, from, next *state, step patch.Patch) (bool, error) {
	var took time.Duration
	for _, c := range from.report.Checks {
		if c.Stage == problem.Test && c.Status != problem.NotRun {
			if !slices.ContainsFunc(r.checks, func(one check.Check) bool { return one.Name == c.Name && one.Selective }) {
				return false, nil
			}
			took += c.Took
		}
	}
	failing, affected := r.scope(), r.scope()
	for _, p := range from.open {
		failing.Tests = append(failing.Tests, testOf(p))
	}
	if took < slowTests || slices.ContainsFunc(from.open, func(p problem.Problem) bool { return p.Test == "" }) || len(failing.Tests) == 0 {
		return false, nil
	}
	affected.Affected = next.patch.Paths()
	for _, scope := range []check.Scope{failing, affected} {
		report, err := r.check(ctx, next.patch, scope)
		if err != nil {
			return false, err
		}
		if j, rejected := judge.Early(from.report, report, from.open, step); rejected {
			next.report, next.fullest, next.verdict, next.feedback = report, report, j.Verdict, j.Feedback
			return true, nil
		}
	}
	return false, nil
}

// harm asks only whether a patch makes anything worse, in checks that the goal
// did not need. With trustGreen, a green report needs no comparison.
func (r *repair) harm(in *Project, p patch.Patch, trustGreen bool, pass func(patch.Patch) (*problem.Report, error)) (*problem.Report, judge.Judgement, error) {
	after, err := pass(p)
	if err != nil || trustGreen && after.Green() {
		return after, judge.Judgement{}, err
	}
	before, err := pass(nil)
	if err != nil {
		return nil, judge.Judgement{}, err
	}
	return after, judge.Harm(before, after, p, in.shadow.RecordedTests()), nil
}

// weigh adds to a state what a further check found.
func (s *state) weigh(j judge.Judgement) {
	s.doubts = append(s.doubts, plainDoubts(j.Doubts)...)
	if j.Verdict == run.Regression {
		s.verdict, s.feedback = j.Verdict, j.Feedback
	}
}
