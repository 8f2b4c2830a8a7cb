// Package deliver writes a patch, or a build's outputs, to the user's files: all or none.
//
// A note of the whole delivery is on disk before the first write. One rename
// commits it, and it is removed last. Whoever finds a note that a killed process
// left takes the delivery back if it is not committed, and finishes it if it is.
package deliver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"selfrepair/internal/patch"
)

// ErrChanged means that a file is no longer what the patch starts from.
var ErrChanged = errors.New("changed in the meantime")

// A Target is a project's folder, and the state folder that holds its notes.
type Target struct {
	Root, State string
	// Record enters a written patch in its run's record. Until that has succeeded,
	// every recovery calls it again.
	Record func(Receipt, patch.Patch) error
}

// A Receipt names the run that a patch belongs to, if any, and says whether the patch undoes it.
type Receipt struct {
	Run    string `json:"run,omitempty"`
	Undoes bool   `json:"undoes,omitempty"`
	// Folders are those that the delivery makes, each before its parent. By default, those that the patch needs.
	Folders []string `json:"folders,omitempty"`
	// InEditor is set when the rest of the patch goes to an editor next. It is the undo of the run in those files.
	InEditor patch.Sealed `json:"inEditor,omitempty"`
}

// Write applies p, if every file that it touches is still as p expects.
func (t Target) Write(p patch.Patch, receipt Receipt) error {
	return t.delivering(func(root *os.Root) error {
		n := &note{Receipt: receipt}
		if n.Folders == nil {
			n.Folders = t.MissingFolders(p.Paths())
		}
		for _, c := range p {
			f := file{Path: c.Path, Before: []byte(c.Before), After: []byte(c.After), Created: c.Created, Deleted: c.Deleted}
			if !f.isOld(root) {
				return fmt.Errorf("%s has %w", c.Path, ErrChanged)
			}
			if info, err := root.Stat(f.Path); err == nil {
				if f.Mode = info.Mode().Perm(); f.Mode&0o200 == 0 {
					return fmt.Errorf("%s is read-only, so nothing was changed; make it writable and try again", c.Path)
				}
			}
			n.Files = append(n.Files, f)
		}
		if err := t.store(n); err != nil {
			return err
		}
		if err := n.writeFiles(root); err != nil {
			if _, stuck := n.takeBack(root); stuck != nil {
				return fmt.Errorf("%w, and %w", err, stuck)
			}
			return fmt.Errorf("nothing was changed: %w%s", err, cure(err))
		}
		_ = t.finish(root, n) // the patch is in place, and the note waits for a record that can be saved
		return nil
	})
}

// delivering holds the lock for one delivery, after dealing with any that was cut off before it.
func (t Target) delivering(do func(*os.Root) error) error {
	unlock, err := t.lock()
	if err != nil {
		return fmt.Errorf("nothing was changed: %w%s", err, cure(err))
	}
	defer unlock()
	if _, err := t.recoverLocked(); err != nil {
		return err
	}
	root, err := os.OpenRoot(t.Root)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return do(root)
}

func (n *note) writeFiles(root *os.Root) error {
	for _, f := range n.Files {
		if err := f.put(root, f.After, f.Deleted); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.Path, cause(err))
		}
	}
	return n.setCommitted(true)
}

// cause strips the name of the system call, and the path that the message already has.
func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

func cure(err error) string {
	switch {
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return "; make it writable and try again"
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "; make room and try again"
	}
	return ""
}
