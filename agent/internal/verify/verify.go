// Package verify runs the checks for a run: those that its goal needs, fewer to reject a patch early,
// and more before a patch is kept.
package verify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/judge"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/project"
	"selfrepair/agent/internal/recorder"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A Checker checks patches over one view of a project. It is the loop's Checker.
type Checker struct {
	// Project is replaced by one with more checks when new files call for them.
	Project  *project.Project
	View     *project.View
	Buffers  project.Buffers
	Recorder *recorder.Recorder
	// Stash is nil unless the run wants the checks' artifacts.
	Stash *Stash
	// Unblocked is set once the code that does not compile is known to be there to stay.
	Unblocked bool
	// Unverified is the patch that was being checked when the run was cancelled.
	Unverified patch.Patch
	// Notice is told of each patch before it is checked, with an empty report, and then with its own. Optional.
	Notice func(patch.Patch, *problem.Report)

	// dependents are found when the first patch meets the goal.
	dependents *dependents
}

// Scope selects the checks that the goal needs.
func (c *Checker) Scope() check.Scope {
	task := c.Recorder.Task()
	return check.Scope{Stage: task.Stage, Quick: task.Goal.Quick, Unblocked: c.Unblocked,
		Eager: !task.Goal.Everything() || c.Unblocked, Background: c.Recorder.Background()}
}

// Installs implements loop.Installer.
func (c *Checker) Installs() bool {
	return c.Project.Settings().Repair.Install && !c.Recorder.Background() && !c.Recorder.Task().NoRules
}

// Start checks a patch, which may be empty, and returns the state that a search begins at.
func (c *Checker) Start(ctx context.Context, p patch.Patch) (*loop.State, error) {
	report, err := c.Check(ctx, p)
	if err != nil {
		return nil, err
	}
	goal, tree := c.Recorder.Task().Goal, c.View.With(nil)
	s := loop.Start(goal, p, report, tree.Paths)
	inTest := func(one problem.Problem) bool { return c.Project.Toolchains.IsTest(one.Path) }
	if goal.Quick && !c.Recorder.Background() && slices.ContainsFunc(s.Unseen, inTest) {
		c.Recorder.WantTests() // it may be a test runner's diagnostic
		return c.Start(ctx, p)
	}
	for i, one := range s.Unseen {
		if text, _ := tree.Read(one.Path); one.Path != "" {
			s.Unseen[i].SetPosition(text, one.Line, one.Column)
		}
		c.Project.Toolchains.Classify(&s.Unseen[i], tree.Read) // no reader of ours has seen it
	}
	for _, warning := range report.Warnings {
		c.Recorder.Warn(warning)
	}
	return s, nil
}

// Check runs the checks that the goal needs.
func (c *Checker) Check(ctx context.Context, p patch.Patch) (*problem.Report, error) {
	return c.try(ctx, p, c.Scope())
}

// CheckIn runs the checks of a scope.
func (c *Checker) CheckIn(ctx context.Context, p patch.Patch, scope check.Scope) (*problem.Report, error) {
	if len(p) == 0 {
		if report := c.Project.Recall(c.View.Snapshot, scope); report != nil {
			c.notice(p, report)
			return report, nil
		}
	}
	c.Recorder.CountCheck()
	c.notice(p, &problem.Report{})
	report, err := c.Project.Pass(ctx, c.View.With(p), scope, c.stashArtifacts)
	if err == nil {
		c.notice(p, report)
		for _, warning := range report.Warnings {
			c.Recorder.Warn(warning)
		}
	}
	return report, err
}

func (c *Checker) notice(p patch.Patch, report *problem.Report) {
	if c.Notice != nil {
		c.Notice(p, report)
	}
}

// CheckBaseline runs the quick checks on the baseline, which a patch leads back to. A server's next run gets the same report.
func (c *Checker) CheckBaseline(ctx context.Context, back patch.Patch, scope check.Scope) (*problem.Report, error) {
	name := fmt.Sprint(c.View.NameWith(back), scope.Stage, scope.Unblocked)
	return c.Project.Once(name, func() (*problem.Report, error) {
		return c.CheckIn(ctx, back, scope)
	})
}

// slowTests is how long tests must take before a part of them is tried first.
const slowTests = 3 * time.Second

// Screen spares slow tests a step that does not help. It runs the failing tests, then those
// that the patch can affect, and returns a report only if that is enough to reject the step.
func (c *Checker) Screen(
	ctx context.Context, from *loop.State, step patch.Patch,
) (*problem.Report, judge.Judgement, error) {
	onlyTestsFail := len(from.Open) > 0 &&
		!slices.ContainsFunc(from.Open, func(p problem.Problem) bool { return p.Test == "" })
	if !onlyTestsFail || !c.worthNarrowing(from.Report) {
		return nil, judge.Judgement{}, nil
	}
	whole := from.Patch.Then(step)
	failing, affected := c.Scope(), c.Scope()
	for _, p := range from.Open {
		failing.Tests = append(failing.Tests, p.TestUnit())
	}
	affected.Affected = whole.Paths()
	for _, scope := range []check.Scope{failing, affected} {
		report, err := c.try(ctx, whole, scope)
		if err != nil {
			return nil, judge.Judgement{}, err
		}
		if j, rejected := judge.Early(from.Report, report, from.Open, step); rejected {
			return report, j, nil
		}
	}
	return nil, judge.Judgement{}, nil
}

// worthNarrowing reports whether the tests in a report were slow, and can all be run in part.
func (c *Checker) worthNarrowing(report *problem.Report) bool {
	var took time.Duration
	for _, result := range report.Checks {
		if result.Stage != problem.Test || result.Status == problem.NotRun {
			continue
		}
		selective := func(one check.Check) bool { return one.Name == result.Name && one.Selective }
		if !slices.ContainsFunc(c.Project.Checks(), selective) {
			return false
		}
		took += result.Took
	}
	return took >= slowTests
}

// Drift reports how far what the checks have read has changed since.
func (c *Checker) Drift(ctx context.Context) (project.Drift, error) {
	drift, err := c.View.Drift(ctx, c.Buffers)
	if err != nil || c.dependents == nil || c.dependents.view == nil {
		return drift, err
	}
	theirs, err := c.dependents.view.Drift(ctx, c.Buffers)
	return max(drift, theirs), err
}
