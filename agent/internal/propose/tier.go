package propose

import (
	"context"
	"slices"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/problem"
)

// A Tier is proposers that cost about the same. They are asked together, so their candidates can be joined or be rivals.
type Tier struct {
	Proposers []Proposer
	// Skips reports whether a problem is not for them.
	Skips func(*shadow.Tree, problem.Problem) bool
}

// Propose implements Proposer.
func (t Tier) Propose(ctx context.Context, in Input) (all []Choice, err error) {
	in.Problems = slices.DeleteFunc(slices.Clone(in.Problems), func(p problem.Problem) bool { return t.Skips(in.Tree, p) })
	if len(in.Problems) == 0 {
		return nil, nil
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
