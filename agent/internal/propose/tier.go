package propose

import (
	"context"

	"selfrepair/internal/problem"
)

// A Tier is proposers that cost about the same. They are asked together, so their candidates can be joined or be rivals.
type Tier struct {
	Proposers []Proposer
	// Select returns the problems that are for them.
	Select func(context.Context, Input) ([]problem.Problem, error)
}

// Propose implements Proposer.
func (t Tier) Propose(ctx context.Context, in Input) (all []Choice, err error) {
	if in.Problems, err = t.Select(ctx, in); err != nil || len(in.Problems) == 0 {
		return nil, err
	}
	for _, p := range t.Proposers {
		choices, err := p.Propose(ctx, in)
		if err != nil {
			return nil, err
		}
		all = append(all, choices...)
	}
	return all, nil
}
