package deliver

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"selfrepair/internal/patch"
	"selfrepair/internal/safefile"
)

// Recover deals with the deliveries that were cut off, in every project if there
// is no Root. Each ends up wholly old or wholly new. It returns what the user should hear.
func (t Target) Recover() (news []string, err error) {
	if len(t.notes()) == 0 {
		return nil, nil
	}
	unlock, err := t.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	return t.recoverLocked()
}

func (t Target) recoverLocked() (news []string, err error) {
	safefile.RemoveLitter(t.notesFolder())
	for _, path := range t.notes() {
		told, failure := t.recoverNote(path)
		if err = errors.Join(err, failure); told != "" {
			news = append(news, told)
		}
	}
	return news, err
}

func (t Target) recoverNote(path string) (news string, err error) {
	n, err := readNote(path)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(cmp.Or(n.Root, t.Root))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil // its disk may come back
	} else if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	if len(n.Files) > 0 && !n.isCommitted() && !slices.ContainsFunc(n.Files, func(f file) bool { return !f.isNew(root) }) {
		if err := n.setCommitted(true); err != nil {
			return "", err
		}
	}
	if n.isCommitted() {
		n.spareRebuilt(root)
		// The project is whole either way, so a failure must not keep it from being used.
		if err := t.finish(root, n); err != nil {
			return fmt.Sprintf("cannot finish an interrupted change to %s: %v", root.Name(), err), nil
		}
		return "finished an interrupted change to " + root.Name(), nil
	}
	kept, err := t.keepTorn(root, n)
	var edited []string
	if err == nil {
		edited, err = n.takeBack(root)
	}
	if err != nil {
		return "", fmt.Errorf("a change to %s was interrupted, and %w", root.Name(), err)
	}
	news = "took back an interrupted change to " + root.Name()
	if len(edited) > 0 {
		news += ", except in what has been edited since: " + strings.Join(edited, ", ")
	}
	return news + kept, nil
}

// keepTorn saves the files that look half written, and says where: a small edit of the user's can look the same.
func (t Target) keepTorn(root *os.Root, n *note) (told string, err error) {
	t.pruneTorn() // first, so that all of which the user is about to hear stays
	for _, f := range n.Files {
		if f.isOld(root) || f.isNew(root) || !f.isTorn(root) {
			continue
		}
		data, err := root.ReadFile(f.Path)
		kept := filepath.Join(t.tornFolder(), fmt.Sprintf("%d-%s", time.Now().UnixNano(), filepath.Base(f.Path)))
		if err == nil {
			err = safefile.WriteSynced(kept, data)
		}
		if err != nil {
			return "", fmt.Errorf("%s, which looks half written, cannot be set aside: %w", f.Path, err)
		}
		told += fmt.Sprintf("; %s looked half written, and what it held is in %s", f.Path, kept)
	}
	return told, nil
}

func (t Target) tornFolder() string { return filepath.Join(t.State, "half-written") }

// The most that is kept of what earlier recoveries set aside.
const (
	maxTornFiles = 200
	maxTornBytes = 100 << 20
)

// pruneTorn removes the oldest of the files that were set aside. Their names sort by time.
func (t Target) pruneTorn() {
	entries, _ := os.ReadDir(t.tornFolder())
	slices.Reverse(entries)
	var size int64
	for i, e := range entries {
		if info, err := e.Info(); err == nil {
			size += info.Size()
		}
		if i >= maxTornFiles || i > 0 && size > maxTornBytes {
			_ = os.Remove(filepath.Join(t.tornFolder(), e.Name())) // the next recovery tries again
		}
	}
}

// spareRebuilt drops the outputs that the user has built anew since the delivery was cut off.
func (n *note) spareRebuilt(root *os.Root) {
	written, err := os.Stat(n.path)
	for _, o := range n.Outputs {
		if info, statErr := root.Lstat(string(o)); err == nil && statErr == nil && info.ModTime().After(written.ModTime()) {
			_ = root.RemoveAll(o.fresh()) // what stays is swapped in, and is only a build's output
		}
	}
}

// finish does what remains of a committed delivery.
func (t Target) finish(root *os.Root, n *note) error {
	if err := n.swapOutputs(root); err != nil {
		return err
	}
	if n.Run != "" {
		var p patch.Patch
		for _, f := range n.Files {
			p = append(p, patch.Change{Path: f.Path, Before: string(f.Before), After: string(f.After), Created: f.Created, Deleted: f.Deleted})
		}
		if err := t.Record(n.Receipt, p); err != nil {
			return err
		}
	}
	return os.Remove(n.path)
}

// takeBack removes all of a delivery that is not committed. A file that the user has edited since is theirs.
func (n *note) takeBack(root *os.Root) (edited []string, err error) {
	// Last first: on a full disk, a later file may have taken the room that an earlier one gave up.
	for _, f := range slices.Backward(n.Files) {
		switch {
		case f.isOld(root):
		case !f.isNew(root) && !f.isTorn(root):
			edited = append(edited, f.Path)
		default:
			if failure := f.put(root, f.Before, f.Created); failure != nil {
				err = fmt.Errorf("%s cannot be restored: %w; selfrepair tries again at its next start, from %s", f.Path, cause(failure), n.path)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	for _, o := range n.Outputs {
		_ = root.RemoveAll(o.fresh()) // the next copy tries again
	}
	RemoveFolders(root.Name(), n.Folders)
	return edited, os.Remove(n.path)
}
