package baseline

import (
	"context"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A History finds the change behind one snapshot when it is first asked for, and only then.
type History struct {
	Snapshot *shadow.Snapshot
	Since    string
	// Hidden makes it as if nothing earlier were known.
	Hidden bool

	found map[bool]Change
	used  *run.Baseline
	// tree and problems are the run's best state, and resolved its patch when the last conflict had gone.
	tree       *shadow.Tree
	problems   []problem.Problem
	resolved   patch.Patch
	conflicted bool
}

// Reached tells it how far a run has come. In a merge, that decides which side's change there is to finish.
func (h *History) Reached(tree *shadow.Tree, problems []problem.Problem) {
	if h.conflicted {
		h.resolved = tree.Patch
	}
	if h.conflicted = problem.Conflicted(problems); len(problems) > 0 {
		h.tree, h.problems = tree, problems
	}
}

// Change is Find, done once. A query that fails gives an empty change.
func (h *History) Change(ctx context.Context, withTests bool) (Change, error) {
	withTests = withTests && h.Since == ""
	change, known := h.found[withTests]
	if h.Hidden {
		change = Change{Baseline: run.Baseline{Kind: run.BaselineNone}}
	} else if !known {
		var err error
		if change, err = Find(ctx, Query{h.Snapshot, h.Since, withTests}); err != nil {
			return Change{}, err
		}
		if h.found == nil {
			h.found = map[bool]Change{}
		}
		h.found[withTests] = change
	}
	change = change.toFinish(h.tree, h.problems)
	if len(h.resolved) > 0 && len(change.Patch) > 0 {
		change.Patch = change.Patch.Then(h.resolved)
	}
	h.used = &change.Baseline
	return change, nil
}

// Used is the baseline of the change that was last asked for, or nil.
func (h *History) Used() *run.Baseline { return h.used }
