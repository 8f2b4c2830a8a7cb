package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/deliver"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/journal"
	"selfrepair/internal/patch"
	"selfrepair/internal/run"
)

// ErrChanged means that a file is no longer what a patch starts from.
var ErrChanged = deliver.ErrChanged

// Write applies a patch to the files on disk: all of it, or none.
func (p *Project) Write(change patch.Patch) error { return p.target().Write(change, deliver.Receipt{}) }

// WriteIfSure returns a Deliver that writes a result's patch to disk if it is a
// success, or with accept whatever it is.
func (p *Project) WriteIfSure(accept bool) func(context.Context, run.Result) (bool, error) {
	return func(_ context.Context, result run.Result) (bool, error) {
		if !result.Success() && !accept {
			return false, nil
		}
		err := p.target().Write(result.Patch, deliver.Receipt{Run: result.RunID})
		return err == nil, err
	}
}

// current returns a reader of the files as the user has them now.
func (p *Project) current(buffers Buffers) func(path string) (string, bool) {
	open := p.inside(buffers)
	return func(path string) (string, bool) {
		if text, ok := open[path]; ok {
			return text, true
		}
		data, err := os.ReadFile(filepath.Join(p.root, path))
		return string(data), err == nil
	}
}

// Fits reports whether every file that a patch touches is still as the patch expects.
func (p *Project) Fits(change patch.Patch, buffers Buffers) bool {
	read := p.current(buffers)
	return !slices.ContainsFunc(change, func(c patch.Change) bool {
		text, exists := read(c.Path)
		return exists == c.Created || text != c.Before
	})
}

// deliver offers the best patch. Whenever the user has changed its files
// meanwhile, it first carries the patch over and verifies it again.
func (r *repair) deliver(ctx context.Context, end error) error {
	for range maxRestarts {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !r.Fits(r.best.patch, r.request.Buffers) {
			if err := r.carry(ctx); errors.Is(err, shadow.ErrStale) {
				continue
			} else if err != nil {
				return err
			}
			if r.result(ctx, end); len(r.best.patch) == 0 {
				return nil
			}
			continue
		}
		if r.request.Deliver == nil {
			return nil
		}
		r.checkpoint() // a recovery can only add that the result was applied
		applied, err := r.request.Deliver(ctx, r.record.Result)
		if !applied && err == nil && r.best.rival != nil {
			applied, err = r.offerRival(ctx, end)
		}
		if applied {
			r.applied(ctx)
		}
		if !errors.Is(err, ErrChanged) {
			return err
		}
	}
	return &stop{outcome: run.Conflict, advice: "the files kept changing, so nothing was applied"}
}

// offerRival offers the equally good patch to someone who has turned down the first.
func (r *repair) offerRival(ctx context.Context, end error) (applied bool, err error) {
	first := r.best
	r.keep(first.rival)
	r.result(ctx, end)
	if applied, err = r.request.Deliver(ctx, r.record.Result); !applied && err == nil {
		r.keep(first)
		r.result(ctx, end)
	}
	return applied, err
}

func (r *repair) carry(ctx context.Context) error {
	was := r.best
	if _, conflict := was.patch.Carry(r.current(r.request.Buffers)); conflict != "" {
		return &stop{outcome: run.Conflict, advice: "the same lines of " + conflict + " changed during the repair, so nothing was applied"}
	}
	if err := r.begin(ctx); err != nil {
		r.best = was
		return err
	}
	if r.generation() != nil && was.solved() && !r.best.solved() || len(r.best.patch) == 0 && (!r.start.report.Green() || !r.start.solved()) {
		return &stop{outcome: run.Conflict, advice: "the text changed during the repair and the patch does not verify on it, so nothing was applied"}
	}
	return nil
}

func (r *repair) applied(ctx context.Context) {
	r.record.Result.Applied, r.record.Undo = true, r.best.patch.Inverse().Seal()
	r.checkpoint()
	// An editor's next check does this by itself. It only sharpens later repairs, so it may fail.
	if r.request.Buffers == nil {
		_ = r.inShadow(ctx, r.snap.With(r.best.patch), r.scope(), func(s check.Session) error {
			learn(s.Copy, r.best.report, s.Scope)
			return nil
		})
	}
}

// Undo reverts a recorded repair through apply, or with nil on disk, unless its lines have changed since.
func (p *Project) Undo(record *journal.Record, buffers Buffers, apply func(patch.Patch) error) (patch.Patch, error) {
	switch {
	case record.Undone:
		return nil, fmt.Errorf("run %s is already undone", record.ID)
	case len(record.Undo) == 0:
		return nil, fmt.Errorf("run %s changed no file, so there is nothing to undo", record.ID)
	}
	inverse, conflict := record.Undo.Open(p.current(buffers))
	if conflict != "" {
		return nil, fmt.Errorf("nothing was undone: the repaired lines of %s have %w", conflict, ErrChanged)
	}
	if apply == nil {
		return inverse, p.target().Write(inverse, deliver.Receipt{Run: record.ID, Undoes: true})
	}
	if err := apply(inverse); err != nil {
		return nil, err
	}
	record.Undone = true
	return inverse, p.journal().Save(record)
}
