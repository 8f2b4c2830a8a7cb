package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
	"selfrepair/internal/problem"
)

// Fixers proposes what each of the project's formatters, generators and codemods changes.
type Fixers struct {
	Runner
	Fixers []config.Check
}

// Propose implements propose.Proposer.
func (f Fixers) Propose(ctx context.Context, in propose.Input) ([]propose.Choice, error) {
	// A file with conflict markers is no input for a tool. A missing module may be one that a generator writes.
	open := slices.DeleteFunc(slices.Clone(in.Problems), func(p problem.Problem) bool {
		return p.Category.Outside() && p.Category != problem.MissingDependency
	})
	conflicted := func(p problem.Problem) bool { return p.Category == problem.MergeConflict }
	if len(open) == 0 || slices.ContainsFunc(in.Report.Problems, conflicted) {
		return nil, nil
	}
	var choice propose.Choice
	for i, fixer := range f.Fixers {
		j := job{Check: check.Custom(fixer), ready: true, run: func(ctx context.Context, s *check.Session) error {
			return toolchain.Manage(ctx, s, check.Cmd{Shell: fixer.Command})
		}}
		j.Timeout = cmp.Or(j.Timeout, fixerTime)
		written, failure, err := f.changes(ctx, in.Tree, j)
		if err != nil {
			return nil, err
		}
		// A linter's fixer fails for what it could not fix, so its status does not decide. One that was stopped
		// may have left a file half written.
		if failure != nil && (len(written) == 0 || errors.Is(failure, context.DeadlineExceeded)) {
			f.Warn(fmt.Sprintf("the fixer %s failed: %v", fixer.Name, failure))
		} else if len(written) > 0 {
			f.Made.Add(written, false, nil)
			c := candidate("run "+fixer.Name, written, open)
			c.Cost = i // they are tried one at a time, in the project's order
			choice = append(choice, c)
		}
	}
	return []propose.Choice{choice}, nil
}
