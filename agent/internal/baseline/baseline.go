// Package baseline finds the last good version of a project, and what the user has changed since.
package baseline

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/git"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/run"
)

// A Change is what the user has done to the project's text files. Its texts are
// as they stand, secrets and all.
type Change struct {
	Baseline run.Baseline
	// Patch leads from the baseline to the snapshot. A moved file is deleted and created in it.
	Patch patch.Patch
	// Moved maps a file's new path to its old one.
	Moved map[string]string
	// Tested is set if the baseline is known to have passed the tests.
	Tested bool

	// otherSide is set in a merge. It is the change from the side that is not the baseline.
	otherSide *Change
}

// A Query asks for the change that led to a snapshot which fails its checks.
type Query struct {
	Snapshot *shadow.Snapshot
	// Since names the commit to compare with, if the user did.
	Since string
	// WithTests asks for a version that passed the tests too, and not only the quick checks.
	WithTests bool
}

// Find returns the change. It fails only if Since cannot be used or ctx ends:
// where nothing earlier is known, the baseline's kind is none.
func Find(ctx context.Context, q Query) (Change, error) {
	if q.Since != "" {
		return sinceRef(ctx, q.Snapshot, run.Baseline{Kind: run.BaselineSince, Ref: q.Since}, q.Since)
	}
	none := Change{Baseline: run.Baseline{Kind: run.BaselineNone}}
	if incoming := git.Incoming(q.Snapshot.Root); incoming != "" {
		if change, ok := merged(ctx, q.Snapshot, "HEAD", incoming); ok {
			return change, ctx.Err()
		}
		return none, ctx.Err()
	}
	change, ok := sincePassed(ctx, q.Snapshot, q.WithTests)
	if !ok {
		change, ok = sinceCommit(ctx, q.Snapshot)
	}
	if !ok && q.WithTests {
		change, ok = sincePassed(ctx, q.Snapshot, false)
	}
	if !ok {
		change = none
	}
	return change, ctx.Err()
}

// sincePassed compares with the last version that passed, unless git has brought in other work since.
func sincePassed(ctx context.Context, snap *shadow.Snapshot, withTests bool) (Change, bool) {
	version, ok := snap.LastPassed(withTests)
	if !ok {
		return Change{}, false
	}
	for dir, head := range snap.Heads {
		if !head.Follows(ctx, filepath.Join(snap.Root, dir), version.Heads[dir]) {
			return Change{}, false
		}
	}
	change := assemble(ctx, snap, run.Baseline{Kind: run.BaselinePassed}, version.Changes(ctx))
	change.Tested = withTests
	// If the same files fail now, it was other checks that they passed.
	return change, len(change.Patch) > 0
}

// sinceCommit compares with HEAD. If nothing differs then HEAD fails too, and its parent is the best guess.
func sinceCommit(ctx context.Context, snap *shadow.Snapshot) (Change, bool) {
	change, err := sinceRef(ctx, snap, run.Baseline{Kind: run.BaselineHead}, "HEAD")
	if err == nil && len(change.Patch) == 0 {
		if change, ok := merged(ctx, snap, "HEAD^1", "HEAD^2"); ok {
			return change, true
		}
		change, err = sinceRef(ctx, snap, run.Baseline{Kind: run.BaselineParent}, change.Baseline.Revision+"^")
	}
	return change, err == nil
}

func sinceRef(ctx context.Context, snap *shadow.Snapshot, from run.Baseline, ref string) (_ Change, err error) {
	if from.Revision, err = git.Resolve(ctx, snap.Root, ref); err != nil {
		return Change{}, err
	}
	changes, err := compare(ctx, snap, from.Revision)
	if err != nil {
		return Change{}, fmt.Errorf("cannot compare with %q: %w", ref, err)
	}
	return assemble(ctx, snap, from, changes), ctx.Err()
}

// assemble keeps the changes that are to the project's own text, and pairs the moved files.
func assemble(ctx context.Context, snap *shadow.Snapshot, from run.Baseline, changes []patch.Change) Change {
	for i, c := range changes {
		changes[i].Before = withLineEndsOf(c.After, c.Before)
	}
	p := patch.Of(changes...)
	if len(p) == 0 {
		return Change{Baseline: from}
	}
	ignored := git.Ignored(ctx, snap.Root, p.Paths())
	p = slices.DeleteFunc(p, func(c patch.Change) bool {
		return ignored[c.Path] || strings.Contains(c.Before, "\x00") || strings.Contains(c.After, "\x00")
	})
	return Change{Baseline: from, Patch: p, Moved: moves(p)}
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// withLineEndsOf gives an earlier text the line ends that its file has now, since git converts them at any checkout.
func withLineEndsOf(now, earlier string) string {
	switch {
	case withLF(earlier) == withLF(now):
		return now
	case !strings.Contains(earlier, "\r\n") && 2*strings.Count(now, "\r\n") > strings.Count(now, "\n"):
		return strings.ReplaceAll(earlier, "\n", "\r\n")
	}
	return earlier
}
