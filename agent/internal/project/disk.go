package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"selfrepair/agent/internal/deliver"
	"selfrepair/internal/patch"
)

// Disk writes to the user's own files.
func (p *Project) Disk() deliver.Target { return targetAt(p.root, p.dirs) }

// Current returns a reader of the files as the user has them now.
func (p *Project) Current(buffers Buffers) func(path string) (string, bool) {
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
	read := p.Current(buffers)
	return !slices.ContainsFunc(change, func(c patch.Change) bool {
		text, exists := read(c.Path)
		return exists == c.Created || text != c.Before
	})
}

// Undo reverts a recorded repair through apply, or with nil on disk, unless its lines have changed since.
func (p *Project) Undo(runID string, buffers Buffers, apply func(patch.Patch) error) (patch.Patch, error) {
	record, err := p.Journal().Read(runID)
	switch {
	case err != nil:
		return nil, err
	case record.Undone:
		return nil, fmt.Errorf("run %s is already undone", runID)
	case len(record.Undo) == 0:
		return nil, fmt.Errorf("run %s changed no file, so there is nothing to undo", runID)
	}
	inverse, conflict := record.Undo.Open(p.Current(buffers))
	if conflict != "" {
		return nil, fmt.Errorf("nothing was undone: the repaired lines of %s have %w", conflict, deliver.ErrChanged)
	}
	if apply == nil {
		return inverse, p.Disk().Write(inverse, deliver.Receipt{Run: runID, Undoes: true})
	}
	if err := apply(inverse); err != nil {
		return nil, err
	}
	record.Undone = true
	return inverse, p.Journal().Save(record)
}
