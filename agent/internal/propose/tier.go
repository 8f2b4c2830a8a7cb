package propose

import (
	"context"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A Tier is proposers that cost about the same. They are asked together, so their candidates can be joined or be rivals.
type Tier struct {
	Proposers []Proposer
	// Select returns the problems that are for them.
	Select func(context.Context, Input) ([]problem.Problem, error)
	// Complete returns what adds to a candidate's edits all that must go with them. It may be nil.
	Complete func(*shadow.Tree) func(patch.Edits) patch.Edits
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
	if t.Complete == nil {
		return all, nil
	}
	complete := t.Complete(in.Tree)
	for _, choice := range all {
		for i := range choice {
			choice[i].Edits = complete(choice[i].Edits)
		}
	}
	return all, nil
}
