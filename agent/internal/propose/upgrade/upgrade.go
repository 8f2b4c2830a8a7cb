// Package upgrade makes code follow a dependency, or a language, that has moved on.
package upgrade

import (
	"context"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/workshop"
)

// A Proposer is what it takes to follow an upgrade.
type Proposer struct {
	workshop.Workshop
	// Editable reports whether a patch may touch a file.
	Editable func(tree *shadow.Tree, file string) bool
}

// Propose implements propose.Proposer.
func (Proposer) Propose(context.Context, propose.Input) ([]propose.Choice, error) { return nil, nil }

// Explain returns what the dependencies say that bears on the problems, the most telling first.
func (Proposer) Explain(context.Context, propose.Input) []propose.Excerpt { return nil }
