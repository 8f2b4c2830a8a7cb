// Package workshop is what the proposers that need no model have of a project: its languages, its change and its tools.
package workshop

import (
	"context"
	"slices"
	"strings"
	"time"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
)

// A Workshop serves one run.
type Workshop struct {
	Toolchains toolchain.Set
	// Change returns what the user changed since the last good version.
	Change func() baseline.Change
	// Checks are the project's. A rule's tools must see it as they do.
	Checks []check.Check
	// InShadow runs a job, which may run tools, while the shadow holds a tree.
	InShadow func(ctx context.Context, tree *shadow.Tree, job func(check.Session) error) error
}

// toolTime bounds one run of a tool that a rule asks.
const toolTime = 5 * time.Minute

// Project returns a tree as one toolchain's rules see it.
func (w Workshop) Project(t *toolchain.Toolchain, tree *shadow.Tree) *rules.Project {
	var like check.Check
	own := func(c check.Check) bool { return strings.HasPrefix(c.Group, t.Name+" ") && !c.Covered }
	if i := slices.IndexFunc(w.Checks, own); i >= 0 {
		like = w.Checks[i]
	}
	p := &rules.Project{Tree: tree, Flags: like.Settings.Flags}
	p.InShadow = func(ctx context.Context, dir string, run func(context.Context, *check.Session) error) error {
		ctx, cancel := context.WithTimeout(ctx, toolTime)
		defer cancel()
		return w.InShadow(ctx, tree, func(s check.Session) error {
			s.Check, s.Check.Dir = like, dir
			return run(ctx, &s)
		})
	}
	return p
}
