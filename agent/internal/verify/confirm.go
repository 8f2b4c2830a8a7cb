package verify

import (
	"context"
	"path"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/judge"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/project"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// Confirm runs the checks that the goal did not need, and asks only whether the patch makes them worse.
func (c *Checker) Confirm(ctx context.Context, s *loop.State) error {
	if s.ByModel && c.Scope().Quick && !c.Recorder.Background() {
		if err := c.runAffectedTests(ctx, s); err != nil {
			return err
		}
	}
	if s.Verdict != run.Solved {
		return nil
	}
	return c.checkDependents(ctx, s)
}

// runAffectedTests runs the tests that a model's patch can affect.
func (c *Checker) runAffectedTests(ctx context.Context, s *loop.State) error {
	scope := c.Scope()
	scope.Quick, scope.Eager, scope.Affected = false, true, s.Patch.Paths()
	if !slices.ContainsFunc(c.Project.Checks(), func(one check.Check) bool { return one.OnDemand && scope.Selects(one) }) {
		return nil
	}
	after, err := c.try(ctx, s.Patch, scope)
	if err != nil {
		return err
	}
	before, err := c.CheckIn(ctx, nil, scope)
	if err != nil {
		return err
	}
	s.Fullest = after
	s.Weigh(judge.Harm(before, after, s.Patch, c.Project.RecordedTests()))
	return nil
}

// DoubtDependents is for a state that is kept whatever the projects that build against this one say. Harm to them is a doubt.
func (c *Checker) DoubtDependents(ctx context.Context, s *loop.State) error {
	verdict := s.Verdict
	err := c.checkDependents(ctx, s)
	if s.Verdict == run.Regression {
		s.Verdict, s.Concerns = verdict, append(s.Concerns,
			policy.Reveals.Says("In a project that depends on this one, %s", s.Feedback))
	}
	return err
}

// dependents are the projects that build against the run's, with a view of them if there are any.
type dependents struct {
	project.Dependents
	view *project.View
}

// checkDependents runs the checks of the projects that build against this one, with a patch that has met the goal.
func (c *Checker) checkDependents(ctx context.Context, s *loop.State) (err error) {
	// The patch may reach into members of the workspace that the run does not check.
	if whole := c.Project.Beyond(s.Patch.Paths()); whole != nil {
		if err := c.compare(ctx, s, whole, c.View); err != nil || s.Verdict == run.Regression {
			return err
		}
	}
	if c.dependents == nil {
		c.dependents = &dependents{Dependents: c.Project.Dependents()}
	}
	d := c.dependents
	s.Concerns = append(s.Concerns, policy.Unchecked.Each(d.Skipped...)...)
	if d.All == nil {
		return nil
	}
	if d.view == nil {
		if d.view, err = d.All.Look(ctx, c.Buffers); err != nil {
			return err
		}
	}
	return c.compare(ctx, s, d.All, d.view)
}

// compare runs the checks of a wider project with a state's patch and, if some fail, without it.
func (c *Checker) compare(ctx context.Context, s *loop.State, wider *project.Project, view *project.View) error {
	prefix, _ := wider.Rel(c.Project.Root())
	moved := slices.Clone(s.Patch)
	for i := range moved {
		moved[i].Path = path.Join(prefix, moved[i].Path)
	}
	scope := c.Scope()
	scope.Eager, scope.Quick = true, scope.Quick && (!s.ByModel || c.Recorder.Background())
	pass := func(p patch.Patch) (*problem.Report, error) {
		c.Recorder.CountCheck()
		return wider.Pass(ctx, view.With(p), scope, nil)
	}
	after, err := pass(moved)
	if err != nil {
		return err
	}
	fullest := *s.Fullest
	fullest.Checks = slices.Concat(fullest.Checks, after.Checks)
	s.Fullest = &fullest
	if after.Green() {
		return nil
	}
	before, err := pass(nil)
	if err == nil {
		s.Weigh(judge.Harm(before, after, moved, wider.RecordedTests()))
	}
	return err
}
