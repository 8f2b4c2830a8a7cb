package project

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/problem"
)

// MaxRestarts is how often work starts again because files changed under it.
const MaxRestarts = 5

// Buffers returns the editor's text of each open file, by absolute path. Nil means that there is no editor.
type Buffers func() map[string]string

// Check runs the checks on the files as they are now. Failing code is a report, not an error.
// With reuse, the last background report will do if no file has changed since.
func (p *Project) Check(ctx context.Context, buffers Buffers, scope check.Scope, reuse bool) (*problem.Report, error) {
	for try := 1; ; try++ {
		snap, err := p.Snapshot(ctx, buffers)
		if err != nil {
			return nil, err
		}
		if report := p.Recall(snap, scope); report != nil && reuse {
			return report, nil
		}
		report, err := p.Pass(ctx, snap.With(nil), scope, nil)
		if !errors.Is(err, shadow.ErrStale) || try == MaxRestarts {
			return report, err
		}
	}
}

// Snapshot records the project as it is now, with the editor's buffers over it.
func (p *Project) Snapshot(ctx context.Context, buffers Buffers) (*shadow.Snapshot, error) {
	return p.shadow.Snapshot(ctx, p.inside(buffers))
}

// inside returns the buffers of this project, by relative path.
func (p *Project) inside(buffers Buffers) map[string]string {
	texts := map[string]string{}
	if buffers != nil {
		for path, text := range buffers() {
			if rel, ok := p.Rel(path); ok {
				texts[rel] = text
			}
		}
	}
	return texts
}

// InShadow locks the shadow and brings it to tree for the time of one job.
func (p *Project) InShadow(
	ctx context.Context, tree *shadow.Tree, scope check.Scope, job func(check.Session) error,
) error {
	mounted, err := p.sandboxed()
	if err != nil {
		return err
	}
	held, err := p.shadow.Checkout(ctx, tree)
	if err != nil {
		return err
	}
	defer held.Close()
	s := check.Session{Tree: tree, Copy: held, Scope: scope,
		Hidden: p.settings.Model.KeyVariables(), Classify: p.Toolchains.Classify}
	s.IsCache = func(path string) bool { return p.isCache(held, path) }
	if mounted {
		s.Sandbox = p.sandboxPlan(held)
	} else if p.means.barrier != "" {
		s.Barrier = p.barrier(held)
		defer s.Barrier.Close()
		s.Env = append(s.Env, "TMPDIR="+s.Barrier.Temp)
	}
	for _, t := range p.Toolchains {
		if t.Environment != nil {
			s.Env = append(s.Env, t.Environment(&s)...)
		}
	}
	err = job(s)
	if held.Lost() {
		return fmt.Errorf("the private copy was deleted: %w", shadow.ErrStale)
	}
	return err
}

// untilSound is InShadow for a job that is run again if the copy lacked something that it reached for.
func (p *Project) untilSound(
	ctx context.Context, tree *shadow.Tree, scope check.Scope, job func(check.Session) error,
) error {
	for {
		sound := true
		err := p.InShadow(ctx, tree, scope, func(s check.Session) error {
			err := job(s)
			sound = s.Copy.Sound()
			return err
		})
		if sound {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// Pass is one run of the checks. after, if set, sees the copy as they left it.
func (p *Project) Pass(
	ctx context.Context, tree *shadow.Tree, scope check.Scope, after func(*check.Session, *problem.Report),
) (report *problem.Report, err error) {
	err = p.untilSound(ctx, tree, scope, func(s check.Session) error {
		if report, err = p.install(ctx, &s); report != nil || err != nil {
			return err
		}
		report, err = p.runChecks(ctx, s)
		if err != nil || !s.Copy.Sound() {
			return err
		}
		report.Warnings = slices.Concat(p.settings.Warnings, tree.Snapshot.Warnings)
		p.noteUnchecked(tree, report)
		if len(tree.Patch) == 0 && !s.Copy.Lost() && !tree.Snapshot.Glanced() {
			p.learn(s.Copy, report, scope)
			p.remember(tree.Snapshot, report, scope)
		}
		if after != nil {
			after(&s, report)
		}
		return nil
	})
	return report, err
}

// Adopt notes that a tree, on which the checks gave this report, has become the user's own version.
func (p *Project) Adopt(ctx context.Context, tree *shadow.Tree, report *problem.Report, scope check.Scope) error {
	return p.InShadow(ctx, tree, scope, func(s check.Session) error {
		p.learn(s.Copy, report, scope)
		return nil
	})
}

// RecordedTests returns the last known result of each test on the user's own code.
func (p *Project) RecordedTests() problem.Units { return p.shadow.RecordedTests() }

// learn keeps what a report says about the user's own version of the project.
func (p *Project) learn(held *shadow.Copy, report *problem.Report, scope check.Scope) {
	if len(scope.Tests) > 0 {
		return
	}
	held.RecordTests(report.Units)
	// A part of a workspace says nothing of the rest.
	if report.Green() && !scope.Stage.Compiles() && p.focus == nil {
		held.MarkPassed(!scope.Quick && scope.Affected == nil && scope.Stage != problem.Lint)
	}
}

// remembered is a background report and the content that it is about. A repair
// that is asked for right after a failing save starts from it.
type remembered struct {
	key    shadow.Hash
	report *problem.Report
}

func (p *Project) remember(snap *shadow.Snapshot, report *problem.Report, scope check.Scope) {
	// The environment can be mended without any file changing.
	transient := func(one problem.Problem) bool { return one.Path == "" || one.Category.Outside() }
	whole := scope.Stage == "" && len(scope.Tests) == 0 && !scope.Unblocked
	if scope.Quick && whole && !slices.ContainsFunc(report.Problems, transient) {
		p.last.Store(&remembered{snap.Key(), report})
	}
}

// Recall returns the last background report, if it is what a pass over the snapshot would give, or else nil.
func (p *Project) Recall(snap *shadow.Snapshot, scope check.Scope) *problem.Report {
	last := p.last.Load()
	if last == nil || scope.Stage != "" || len(scope.Tests) > 0 || scope.Unblocked || last.key != snap.Key() {
		return nil
	}
	if !check.NoFurther(p.checks, scope, last.report) {
		return nil
	}
	return last.report
}
