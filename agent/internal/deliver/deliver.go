// Package deliver writes a patch to the user's files, all of it or none.
//
// Files are written in place, which keeps their owner, mode and links. A note
// of the whole patch is stored first and removed last, so that the next start
// can put back what a killed process left half done.
package deliver

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"selfrepair/internal/patch"
	"selfrepair/internal/safefile"
)

// ErrChanged means that a file is no longer what the patch starts from.
var ErrChanged = errors.New("changed in the meantime")

const noteVersion = 1

type note struct {
	Version int    `json:"version"`
	Files   []file `json:"files"`
	// Folders are those that the patch makes, each before its parent.
	Folders []string `json:"folders,omitempty"`
}

type file struct {
	Path    string `json:"path"`
	Before  []byte `json:"before"`
	After   []byte `json:"after"`
	Created bool   `json:"created"`
	Deleted bool   `json:"deleted"`
}

// A Target is a project's folder, and the state folder that holds its notes.
type Target struct{ Root, State string }

func (t Target) notePath() string {
	sum := sha256.Sum256([]byte(t.Root))
	return filepath.Join(t.State, "deliveries", fmt.Sprintf("%x.json", sum[:8]))
}

func (t Target) locked(do func(*os.Root) error) error {
	if err := os.MkdirAll(filepath.Dir(t.notePath()), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(t.notePath()), "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	root, err := os.OpenRoot(t.Root)
	if err != nil {
		return err
	}
	return errors.Join(do(root), root.Close())
}

// Write applies p, if every file that it touches is still as p expects.
func (t Target) Write(p patch.Patch) error {
	return t.locked(func(root *os.Root) error {
		n := note{Version: noteVersion}
		for _, c := range p {
			f := file{c.Path, []byte(c.Before), []byte(c.After), c.Created, c.Deleted}
			if !f.holds(root, f.Before, f.Created) {
				return fmt.Errorf("%s has %w", c.Path, ErrChanged)
			}
			if info, err := root.Stat(f.Path); err == nil && info.Mode().Perm()&0o200 == 0 {
				return fmt.Errorf("%s is read-only, so nothing was changed; make it writable and try again", c.Path)
			}
			n.Files = append(n.Files, f)
			for dir := filepath.Dir(f.Path); dir != "."; dir = filepath.Dir(dir) {
				if _, err := root.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
					n.Folders = append(n.Folders, dir)
				}
			}
		}
		data, _ := json.Marshal(n)
		if err := safefile.Write(t.notePath(), data); err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
		for _, f := range n.Files {
			if err := f.put(root, f.After, f.Deleted); err != nil {
				return errors.Join(fmt.Errorf("writing %s failed, so the patch was taken back: %w", f.Path, err), t.rollBack(root, n))
			}
		}
		return os.Remove(t.notePath())
	})
}

// Recover finishes with a delivery that was cut off: the project ends up wholly old or wholly new.
func (t Target) Recover() error {
	if _, err := os.Stat(t.notePath()); err != nil {
		return nil
	}
	return t.locked(func(root *os.Root) error {
		data, err := os.ReadFile(t.notePath())
		if errors.Is(err, fs.ErrNotExist) {
			return nil // it was a live one
		}
		var n note
		if err != nil || json.Unmarshal(data, &n) != nil || n.Version > noteVersion {
			return fmt.Errorf("cannot read %s, the note of an unfinished repair; look at the project's files, then delete it", t.notePath())
		}
		if !slices.ContainsFunc(n.Files, func(f file) bool { return !f.holds(root, f.After, f.Deleted) }) {
			return os.Remove(t.notePath())
		}
		return t.rollBack(root, n)
	})
}

// rollBack restores the files that hold all or part of the patch. One that the user has edited since is theirs.
func (t Target) rollBack(root *os.Root, n note) error {
	for _, f := range n.Files {
		if !f.holds(root, f.Before, f.Created) && (f.holds(root, f.After, f.Deleted) || f.torn(root)) {
			if err := f.put(root, f.Before, f.Created); err != nil {
				return fmt.Errorf("cannot restore %s; selfrepair tries again at its next start: %w", f.Path, err)
			}
		}
	}
	for _, dir := range n.Folders {
		if info, err := root.Lstat(dir); err == nil && info.IsDir() {
			_ = root.Remove(dir) // one that is not empty has become the user's
		}
	}
	return os.Remove(t.notePath())
}

func (f file) holds(root *os.Root, content []byte, absent bool) bool {
	data, err := root.ReadFile(f.Path)
	if absent {
		return errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && bytes.Equal(data, content)
}

// torn reports whether a file is the start of After over the rest of Before.
func (f file) torn(root *os.Root) bool {
	data, err := root.ReadFile(f.Path)
	written := 0
	for written < len(data) && written < len(f.After) && data[written] == f.After[written] {
		written++
	}
	return err == nil && bytes.Equal(data[written:], f.Before[min(written, len(f.Before)):])
}

func (f file) put(root *os.Root, content []byte, absent bool) error {
	if absent {
		return root.Remove(f.Path)
	}
	if err := root.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
		return err
	}
	// Truncating last keeps the file's blocks, which a full disk would not give back.
	out, err := root.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if _, err = out.Write(content); err == nil {
		err = out.Truncate(int64(len(content)))
	}
	return errors.Join(err, out.Close())
}
