package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/agent/internal/triage"
	"selfrepair/internal/problem"
)

// maxRestarts is how often work starts again because files changed under it.
const maxRestarts = 5

// Buffers returns the editor's text of each open file, by absolute path. Nil means that there is no editor.
type Buffers func() map[string]string

// A CheckRequest says which checks to run, and on what.
type CheckRequest struct {
	Buffers Buffers
	// Stage is the last stage to run. Empty means all.
	Stage problem.Stage
	// Background leaves out the checks that wait to be asked for, and runs the rest at low priority.
	Background bool
	// Reuse accepts the last background report if no file has changed since.
	Reuse bool
}

// Check runs the project's checks in its shadow. Failing code is a report, not an error.
func (p *Project) Check(ctx context.Context, request CheckRequest) (report *problem.Report, err error) {
	scope := check.Scope{Stage: request.Stage, Quick: request.Background, Background: request.Background}
	for range maxRestarts {
		var snap *shadow.Snapshot
		if snap, err = p.snapshot(ctx, request.Buffers); err != nil {
			return nil, err
		}
		if report = p.recall(snap, scope); report != nil && request.Reuse {
			return report, nil
		}
		if report, err = p.pass(ctx, snap.With(nil), scope, nil); !errors.Is(err, shadow.ErrStale) {
			break
		}
	}
	return report, err
}

func (p *Project) snapshot(ctx context.Context, buffers Buffers) (*shadow.Snapshot, error) {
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

// inShadow locks the shadow and brings it to tree for the time of one job.
func (p *Project) inShadow(ctx context.Context, tree *shadow.Tree, scope check.Scope, job func(check.Session) error) error {
	mounted, err := p.sandboxed()
	if err != nil {
		return err
	}
	held, err := p.shadow.Checkout(ctx, tree)
	if err != nil {
		return err
	}
	defer held.Close()
	s := check.Session{Tree: tree, Copy: held, Scope: scope, Hidden: p.settings.Model.KeyVariables(), Classify: all.Toolchains.Classify}
	if mounted {
		s.Sandbox = p.sandboxPlan(held)
	}
	for _, t := range all.Toolchains {
		if t.Environment != nil {
			s.Env = append(s.Env, t.Environment(&s)...)
		}
	}
	if err = job(s); held.Lost() {
		return fmt.Errorf("the private copy was deleted: %w", shadow.ErrStale)
	}
	return err
}

// pass is one run of the checks. after, if set, sees the copy as they left it.
func (p *Project) pass(ctx context.Context, tree *shadow.Tree, scope check.Scope, after func(*check.Session, *problem.Report)) (report *problem.Report, err error) {
	err = p.inShadow(ctx, tree, scope, func(s check.Session) error {
		if report, err = check.Pass(ctx, p.checks, s); err != nil {
			return err
		}
		report.Warnings = slices.Concat(p.settings.Warnings, tree.Snapshot.Warnings)
		if len(tree.Patch) == 0 && !s.Copy.Lost() {
			learn(s.Copy, report, scope)
			p.remember(tree.Snapshot, report, scope)
		}
		if after != nil {
			after(&s, report)
		}
		return nil
	})
	return report, err
}

// learn keeps what a report says about the user's own version of the project.
func learn(held *shadow.Copy, report *problem.Report, scope check.Scope) {
	if len(scope.Tests) > 0 {
		return
	}
	held.RecordTests(report.Units)
	if report.Green() && !scope.Stage.Compiles() {
		held.MarkPassed(!scope.Quick && scope.Affected == nil && scope.Stage != problem.Lint)
	}
}

// remembered is a background report and the content that it is about. A repair
// that is asked for right after a failing save starts from it.
type remembered struct {
	key    shadow.Hash
	report *problem.Report
}

func reusable(scope check.Scope) bool {
	return scope.Quick && scope.Stage == "" && len(scope.Tests) == 0
}

func (p *Project) remember(snap *shadow.Snapshot, report *problem.Report, scope check.Scope) {
	// The environment can be mended without any file changing.
	passing := slices.ContainsFunc(report.Problems, func(one problem.Problem) bool { return one.Path == "" || triage.Environment(one) != "" })
	if reusable(scope) && !passing {
		p.last.Store(&remembered{snap.Key(), report})
	}
}

func (p *Project) recall(snap *shadow.Snapshot, scope check.Scope) *problem.Report {
	if last := p.last.Load(); last != nil && reusable(scope) && last.key == snap.Key() {
		return last.report
	}
	return nil
}
