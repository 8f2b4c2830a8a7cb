// Package suggested offers the fixes that the tools themselves attach to their findings.
package suggested

import (
	"context"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rules"
)

// A Proposer needs nothing of the project: the problems carry the fixes.
type Proposer struct{}

// Propose implements propose.Proposer.
func (Proposer) Propose(_ context.Context, in propose.Input) ([]propose.Choice, error) {
	return rules.Offer(rules.Suggested(rules.Input{Tree: in.Tree, Goal: in.Problems}), in.Problems, propose.Tool), nil
}
