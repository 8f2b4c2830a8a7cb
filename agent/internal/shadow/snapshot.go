package shadow

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"selfrepair/internal/patch"
)

// MaxTextSize is the largest file that is read as source. Larger ones are only copied.
const MaxTextSize = 16 << 20

// ErrStale means that a file no longer is what a snapshot recorded. The cure is a new snapshot.
var ErrStale = errors.New("a file changed while it was being checked")

// A Hash names a file's content.
type Hash [sha256.Size]byte

func hashOf(text string) Hash { return sha256.Sum256([]byte(text)) }

// A File is one entry of a snapshot.
type File struct {
	Hash Hash
	Size int64
	// Time is the modification time, and Stamp a mark that changes with any write.
	Time, Stamp int64
	Mode        fs.FileMode
	// Link is the target of a symbolic link.
	Link string
	// Ignored is set for a file that git ignores. Checks see it; nothing edits it.
	Ignored bool
}

// A Snapshot is a project at one moment: its files, with unsaved buffers over them.
type Snapshot struct {
	Root string
	// Warnings name what was left out.
	Warnings []string

	files   map[string]File
	buffers map[string]string
	// folders holds every folder, so that empty ones reach the copy too.
	folders map[string]bool
	// dependencies are the folders that are made reachable instead of copied.
	dependencies []string
	// repositories are the folders that have a .git: the root, and submodules.
	repositories []string

	mu     sync.Mutex // guards what follows
	texts  map[string]string
	cached int
	stale  bool
}

// Key is equal for snapshots of equal content.
func (s *Snapshot) Key() Hash {
	var key Hash
	for path, f := range s.files {
		one := sha256.Sum256(fmt.Append(f.Hash[:], path, f.Mode))
		for i := range key {
			key[i] ^= one[i]
		}
	}
	return key
}

// Read returns a file's text. It fails with ErrStale if the disk has moved on
// since the snapshot, and with fs.ErrNotExist if the snapshot has no such file.
func (s *Snapshot) Read(path string) (string, error) {
	if text, ok := s.buffers[path]; ok {
		return text, nil
	}
	f, ok := s.files[path]
	if !ok || f.Link != "" {
		return "", fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	if f.Size > MaxTextSize {
		return "", fmt.Errorf("%s is larger than %d MB", path, MaxTextSize>>20)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if text, ok := s.texts[path]; ok {
		return text, nil
	}
	data, err := os.ReadFile(filepath.Join(s.Root, path))
	if err != nil || sha256.Sum256(data) != f.Hash {
		s.stale = s.stale || !f.Ignored
		return "", fmt.Errorf("%s: %w", path, ErrStale)
	}
	// Searching reads every file, and must not keep them all.
	if s.cached += len(data); s.cached > 2*MaxTextSize {
		s.texts, s.cached = map[string]string{}, len(data)
	}
	s.texts[path] = string(data)
	return s.texts[path], nil
}

// Stale reports whether a read has failed because the disk has moved on.
func (s *Snapshot) Stale() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stale
}

// With returns the snapshot as it would be after a patch.
func (s *Snapshot) With(p patch.Patch) *Tree { return &Tree{Snapshot: s, Patch: p} }

// A Tree is a snapshot with a patch over it.
type Tree struct {
	Snapshot *Snapshot
	Patch    patch.Patch
}

// Root is the project's folder.
func (t *Tree) Root() string { return t.Snapshot.Root }

// Read returns the text of a file, if the tree has one that can still be read.
func (t *Tree) Read(path string) (string, bool) {
	if c, ok := t.Patch.Find(path); ok {
		return c.After, !c.Deleted
	}
	text, err := t.Snapshot.Read(path)
	return text, err == nil
}

// Stat describes a file. Of a patched one it tells only the mode and whether it is ignored.
func (t *Tree) Stat(path string) (File, bool) {
	f, ok := t.Snapshot.files[path]
	if c, patched := t.Patch.Find(path); patched {
		if !ok {
			f.Mode = 0o644
		}
		return f, !c.Deleted
	}
	return f, ok
}

// Hash identifies the content of a file, patched or not.
func (t *Tree) Hash(path string) Hash {
	if c, patched := t.Patch.Find(path); patched {
		return hashOf(c.After)
	}
	return t.Snapshot.files[path].Hash
}

// Ignored lists, in order, the files that the copy has although git ignores them.
func (t *Tree) Ignored() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Snapshot.files)), func(path string) bool { return !t.Snapshot.files[path].Ignored })
}

// Has reports whether the tree has a file or a folder at path.
func (t *Tree) Has(path string) bool {
	_, ok := t.Stat(path)
	return ok || t.Snapshot.folders[path] || slices.Contains(t.Snapshot.dependencies, path)
}

// Paths lists the source files in order: no links, and nothing that git ignores.
func (t *Tree) Paths() []string {
	all := slices.AppendSeq(t.Patch.Paths(), maps.Keys(t.Snapshot.files))
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(path string) bool {
		f, ok := t.Stat(path)
		return !ok || f.Ignored || f.Link != ""
	})
}

// Then returns the tree after one more patch.
func (t *Tree) Then(next patch.Patch) *Tree { return t.Snapshot.With(t.Patch.Then(next)) }

// written returns the files whose text is not on the user's disk.
func (t *Tree) written() map[string]string {
	texts := map[string]string{}
	maps.Copy(texts, t.Snapshot.buffers)
	for _, c := range t.Patch {
		if texts[c.Path] = c.After; c.Deleted {
			delete(texts, c.Path)
		}
	}
	return texts
}

// entries returns every file of the tree, with the hashes that the patch gives them.
func (t *Tree) entries() map[string]File {
	if len(t.Patch) == 0 {
		return t.Snapshot.files
	}
	files := maps.Clone(t.Snapshot.files)
	for _, c := range t.Patch {
		f, _ := t.Stat(c.Path)
		f.Hash, f.Size = hashOf(c.After), int64(len(c.After))
		if files[c.Path] = f; c.Deleted {
			delete(files, c.Path)
		}
	}
	return files
}

// Creatable reports whether a new file at path would be new on disk too, and
// not lie in something that the snapshot left out.
func (t *Tree) Creatable(name string) bool {
	for !t.Snapshot.folders[path.Dir(name)] {
		name = path.Dir(name)
	}
	_, err := os.Lstat(filepath.Join(t.Root(), name))
	return err != nil
}
