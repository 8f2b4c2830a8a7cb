// Package merge resolves the conflicts of a merge.
package merge

import (
	"context"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/workshop"
)

// A Proposer is what it takes to resolve a project's conflicts.
type Proposer struct{ workshop.Workshop }

// Propose implements propose.Proposer.
func (Proposer) Propose(context.Context, propose.Input) ([]propose.Choice, error) { return nil, nil }
