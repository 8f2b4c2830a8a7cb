package deliver

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"selfrepair/internal/safefile"
)

const noteVersion = 1

// The ends of a note's name. A rename commits a note because that needs no room on a full disk.
const (
	underWay  = ".json"
	committed = ".done"
)

// A note describes one delivery, which has either Files or Outputs.
type note struct {
	Version int    `json:"version"`
	Root    string `json:"root"`
	Receipt
	Files   []file   `json:"files,omitempty"`
	Outputs []output `json:"outputs,omitempty"`

	path string
}

func (t Target) notesFolder() string { return filepath.Join(t.State, "deliveries") }

// prefix starts the names of the project's notes, so that even a damaged one has an owner.
func (t Target) prefix() string {
	sum := sha256.Sum256([]byte(t.Root))
	return fmt.Sprintf("%x", sum[:8])
}

// lock is one for all projects, since one may lie inside another.
func (t Target) lock() (unlock func(), err error) {
	if err := os.MkdirAll(t.notesFolder(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(t.notesFolder(), "lock"))
	return func() { _ = lock.Unlock() }, lock.Lock()
}

// store syncs the note: files are overwritten in place, so after a power cut it may hold the only whole copy.
func (t Target) store(n *note) error {
	n.Version, n.Root = noteVersion, t.Root
	n.path = filepath.Join(t.notesFolder(), fmt.Sprintf("%s-%d%s", t.prefix(), time.Now().UnixNano(), underWay))
	data, _ := json.Marshal(n)
	if err := safefile.WriteSynced(n.path, data); err != nil {
		return fmt.Errorf("nothing was changed: cannot write to %s: %w%s", t.notesFolder(), cause(err), cure(err))
	}
	return nil
}

// notes lists the project's notes, oldest first, or with no Root those of all projects.
func (t Target) notes() (paths []string) {
	entries, _ := os.ReadDir(t.notesFolder())
	for _, e := range entries {
		if ext := filepath.Ext(e.Name()); (ext == underWay || ext == committed) && (t.Root == "" || strings.HasPrefix(e.Name(), t.prefix())) {
			paths = append(paths, filepath.Join(t.notesFolder(), e.Name()))
		}
	}
	return paths
}

func readNote(path string) (*note, error) {
	n := &note{path: path}
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, n) != nil || n.Version > noteVersion {
		return nil, fmt.Errorf("cannot read %s, the note of an unfinished repair; look at the project's files, then delete it", path)
	}
	return n, nil
}

func (n *note) isCommitted() bool { return filepath.Ext(n.path) == committed }

func (n *note) setCommitted(is bool) error {
	path := strings.TrimSuffix(n.path, filepath.Ext(n.path)) + underWay
	if is {
		path = strings.TrimSuffix(path, underWay) + committed
	}
	if err := os.Rename(n.path, path); err != nil {
		return err
	}
	n.path = path
	safefile.SyncFolder(filepath.Dir(path))
	return nil
}
