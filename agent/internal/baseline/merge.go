package baseline

import (
	"context"
	"strings"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// merged returns the change from our side of a merge, with that from their side in it.
func merged(ctx context.Context, snap *shadow.Snapshot, ours, theirs string) (Change, bool) {
	other, err := sinceRef(ctx, snap, run.Baseline{Kind: run.BaselineMerge}, theirs)
	if err != nil {
		return Change{}, false
	}
	change, err := sinceRef(ctx, snap, run.Baseline{Kind: run.BaselineMerge}, ours)
	change.otherSide = &other
	return change, err == nil
}

// toFinish returns the change that some problems are left behind by. In a merge, that is the change
// from the side which has the failing lines: all that the other side has done.
func (c Change) toFinish(tree *shadow.Tree, problems []problem.Problem) Change {
	if c.otherSide == nil {
		return c
	}
	old := func(side Change) (n int) {
		for _, p := range problems {
			text, _ := tree.Read(p.Path)
			was, changed := side.Patch.Find(p.Path)
			if p.Path != "" && (!changed || strings.Contains(was.Before, lines.Text(text, p.Line))) {
				n++
			}
		}
		return n
	}
	if old(*c.otherSide) > old(c) {
		return *c.otherSide
	}
	return c
}
