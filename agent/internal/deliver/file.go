package deliver

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"selfrepair/internal/safefile"
)

// A file is one change of a patch. It is written in place, which keeps its owner, mode and links.
type file struct {
	Path    string `json:"path"`
	Before  []byte `json:"before"`
	After   []byte `json:"after"`
	Created bool   `json:"created"`
	Deleted bool   `json:"deleted"`
	// Mode is what a deleted file comes back with.
	Mode fs.FileMode `json:"mode,omitempty"`
}

func (f file) isOld(root *os.Root) bool { return f.holds(root, f.Before, f.Created) }
func (f file) isNew(root *os.Root) bool { return f.holds(root, f.After, f.Deleted) }

func (f file) holds(root *os.Root, content []byte, absent bool) bool {
	data, err := root.ReadFile(f.Path)
	if absent {
		return errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && bytes.Equal(data, content)
}

// isTorn reports whether a file is what cut-off writes of After and of Before can
// leave over one another. A power cut can also leave zeros where a file grew.
func (f file) isTorn(root *os.Root) bool {
	data, err := root.ReadFile(f.Path)
	shorter := min(len(f.Before), len(f.After))
	if err != nil || len(data) < shorter || len(data) > max(len(f.Before), len(f.After)) {
		return false
	}
	for i, b := range data {
		if fits := i < len(f.Before) && b == f.Before[i] || i < len(f.After) && b == f.After[i] || i >= shorter && b == 0; !fits {
			return false
		}
	}
	return true
}

// put returns once the content is on the disk, so that the note may go.
func (f file) put(root *os.Root, content []byte, absent bool) error {
	if f.Created || f.Deleted {
		defer safefile.SyncFolder(filepath.Join(root.Name(), filepath.Dir(f.Path)))
	}
	if absent {
		return root.Remove(f.Path)
	}
	if err := root.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
		return err
	}
	// Truncating last keeps the file's blocks, which a full disk would not give back.
	out, err := root.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE, cmp.Or(f.Mode, 0o666))
	if err != nil {
		return err
	}
	if _, err = out.Write(content); err == nil {
		err = out.Truncate(int64(len(content)))
	}
	if err == nil {
		err = safefile.Sync(out)
	}
	return errors.Join(err, out.Close())
}
