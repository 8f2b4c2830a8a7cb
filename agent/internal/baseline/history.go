package baseline

import (
	"context"

	"selfrepair/agent/internal/shadow"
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
	h.used = &change.Baseline
	return change, nil
}

// Used is the baseline of the change that was last asked for, or nil.
func (h *History) Used() *run.Baseline { return h.used }
