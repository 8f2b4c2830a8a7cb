// Package typo offers fixes for everyday slips, with no model.
package typo

import (
	"context"
	"slices"
	"strings"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
)

// A Proposer is what the rules need of a project.
type Proposer struct {
	Toolchains toolchain.Set
	// Change returns what the user changed since the last good version. It is called only when needed.
	Change func() patch.Patch
	// Checks are the project's. A rule's tools must see it as they do.
	Checks []check.Check
	// InShadow runs a job, which may run tools, while the shadow holds a tree.
	InShadow func(ctx context.Context, tree *shadow.Tree, job func(check.Session) error) error
}

// Propose implements propose.Proposer.
func (p Proposer) Propose(ctx context.Context, in propose.Input) ([]propose.Choice, error) {
	input := rules.Input{Tree: in.Tree, Goal: in.Problems, Everything: in.Everything, Recent: p.Change}
	var choices []rules.Choice
	for _, t := range p.Toolchains {
		if t.Rules == nil {
			continue
		}
		var like check.Check
		own := func(c check.Check) bool { return strings.HasPrefix(c.Group, t.Name+" ") && !c.Covered }
		if i := slices.IndexFunc(p.Checks, own); i >= 0 {
			like = p.Checks[i]
		}
		input.Flags = like.Settings.Flags
		input.InShadow = func(ctx context.Context, dir string, job func(context.Context, *check.Session) error) error {
			ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
			defer cancel()
			return p.InShadow(ctx, in.Tree, func(s check.Session) error {
				s.Check, s.Check.Dir = like, dir
				return job(ctx, &s)
			})
		}
		choices = append(choices, t.Rules(ctx, input)...)
	}
	return rules.Offer(rules.Arrange(choices), in.Problems, propose.Rule), ctx.Err()
}
