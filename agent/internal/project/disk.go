package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	case !record.Undoable():
		return nil, fmt.Errorf("run %s changed no file, so there is nothing to undo", runID)
	}
	inverse, conflict := record.Undo.Open(p.Current(buffers))
	if conflict != "" {
		return nil, fmt.Errorf("nothing was undone: the repaired lines of %s have %w", conflict, deliver.ErrChanged)
	}
	// A file that the editor's part never reached has nothing to undo.
	for _, file := range record.Unconfirmed {
		reached, _ := patch.Sealed{file}.Open(p.Current(buffers))
		inverse = inverse.Then(reached)
	}
	// Measured from the repaired version, the undo would pass for a change that the user wants finished.
	p.shadow.ForgetPassed()
	if apply == nil {
		return inverse, p.Disk().Write(inverse, deliver.Receipt{Run: runID, Undoes: true})
	}
	if err := apply(inverse); err != nil {
		// If all of the repair is still there, a later undo must again be all or nothing.
		if p.Fits(inverse, buffers) {
			_ = p.Journal().Save(record)
		}
		return nil, err
	}
	deliver.RemoveFolders(p.root, record.Folders)
	record.Undone = true
	return inverse, p.Journal().Save(record)
}

// WriteInParts writes one part of a run's patch, or with undoes of its undo, to disk, and then has send give the
// other to an editor. After a kill at any moment, the run's record can undo whatever of the repair is in the files.
func (p *Project) WriteInParts(runID string, undoes bool, onDisk, inEditor patch.Patch, send func() error) error {
	receipt := deliver.Receipt{Run: runID, Undoes: undoes, InEditor: inEditor.Inverse().Seal(),
		Folders: p.Disk().MissingFolders(slices.Concat(onDisk.Paths(), inEditor.Paths()))}
	back := deliver.Receipt{Run: runID, Undoes: !undoes}
	if undoes {
		receipt.InEditor = inEditor.Seal()
		back.InEditor = receipt.InEditor
	}
	if len(onDisk) == 0 && len(inEditor) > 0 {
		_ = recordDelivery(p.Journal(), receipt, nil) // a run that cannot be recorded says so
		return send()
	}
	// The disk comes first, since only that can be taken back.
	if err := p.Disk().Write(onDisk, receipt); err != nil || len(inEditor) == 0 {
		return err
	}
	err := send()
	if err == nil {
		return nil
	}
	if stuck := p.Disk().Write(onDisk.Inverse(), back); stuck != nil {
		files := strings.Join(onDisk.Paths(), ", ")
		return fmt.Errorf("only %s got the change (%s): %s", files, err.Error(), stuck.Error())
	}
	return err
}
