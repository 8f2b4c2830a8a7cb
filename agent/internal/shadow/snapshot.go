package shadow

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"selfrepair/agent/internal/git"
	"selfrepair/internal/patch"
	"selfrepair/internal/safefile"
)

// MaxTextSize is the largest file that is read as source. Larger ones are only copied.
const MaxTextSize = safefile.MaxText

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
	// A file that is unsaved, or was written a moment ago, has no Stamp.
	Time, Stamp int64
	Mode        fs.FileMode
	// Link is the target of a symbolic link.
	Link string
	// Ignored is set for a file that git ignores. Checks see it; nothing edits it.
	Ignored bool
}

func (f File) source() bool { return !f.Ignored && f.Link == "" }

// A Snapshot is a project at one moment: its files, with unsaved buffers over them.
type Snapshot struct {
	Root string
	// Warnings name what was left out.
	Warnings []string
	// Heads has what git had checked out for the root, ".", and for each repository under it.
	Heads map[string]git.Head

	shadow  *Shadow
	folders folders
	buffers map[string]string
	taken   time.Time
	size    int64
	glanced bool
	// dependencies are the folders that are made reachable instead of copied.
	dependencies []string
	// repositories are the folders that have a .git: the root, and submodules.
	repositories []string

	stale atomic.Bool

	mu     sync.Mutex // guards what follows
	texts  map[string]string
	cached int
}

// Snapshot records the project as it is now, with buffers (text by relative
// path) over it. It reads only the folders that may have changed since the last
// one, and hashes only the files that have.
func (s *Shadow) Snapshot(ctx context.Context, buffers map[string]string) (*Snapshot, error) {
	return s.snapshot(ctx, buffers, false)
}

func (s *Shadow) snapshot(ctx context.Context, buffers map[string]string, glance bool) (*Snapshot, error) {
	// The head is read first, so that files from before a pull are never taken for those after it.
	heads := map[string]git.Head{".": git.ReadHead(s.root)}
	taken := time.Now()
	disk, err := s.scan(ctx, glance)
	if err != nil {
		return nil, err
	}
	snap := &Snapshot{Root: s.root, Heads: heads, shadow: s, buffers: map[string]string{}, texts: map[string]string{}}
	snap.taken, snap.glanced = taken, glance
	unsaved := map[string]*File{}
	for name, text := range buffers {
		f, onDisk := disk.file(name)
		if f.Link != "" || disk[path.Dir(name)] == nil || disk[name] != nil {
			continue
		}
		if !onDisk {
			f.Mode = 0o644
		}
		if hash := hashOf(text); hash != f.Hash {
			f.Hash, f.Size, f.Stamp = hash, int64(len(text)), 0
			unsaved[name] = &f
		}
		snap.buffers[name] = text
	}
	snap.folders = disk.with(unsaved)
	for dir, f := range disk {
		snap.dependencies, snap.Warnings = append(snap.dependencies, f.dependencies...), append(snap.Warnings, f.warnings...)
		if snap.size += f.size; f.repository {
			snap.repositories = append(snap.repositories, dir)
		}
		if f.repository && !f.ignored && dir != "." {
			heads[dir] = git.ReadHead(filepath.Join(s.root, dir))
		}
	}
	for _, list := range [][]string{snap.dependencies, snap.repositories, snap.Warnings} {
		slices.Sort(list)
	}
	snap.Warnings = snap.Warnings[:min(len(snap.Warnings), maxWarnings)]
	return snap, nil
}

// Key is equal for snapshots of equal content.
func (s *Snapshot) Key() Hash { return s.folders.key() }

// Read returns a file's text. It fails with ErrStale if the disk has moved on
// since the snapshot, and with fs.ErrNotExist if the snapshot has no such file.
func (s *Snapshot) Read(path string) (string, error) {
	text, err := s.read(path)
	if f, _ := s.folders.file(path); errors.Is(err, ErrStale) && !f.Ignored {
		s.stale.Store(true)
	}
	return text, err
}

func (s *Snapshot) read(path string) (string, error) {
	if text, ok := s.buffers[path]; ok {
		return text, nil
	}
	f, ok := s.folders.file(path)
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
	data, err := safefile.Read(filepath.Join(s.Root, path))
	if err != nil || sha256.Sum256(data) != f.Hash {
		if !f.Ignored {
			s.shadow.Hint(path)
		}
		return "", fmt.Errorf("%s: %w", path, ErrStale)
	}
	// Searching reads every file, and must not keep them all.
	if s.cached += len(data); s.cached > 2*MaxTextSize {
		s.texts, s.cached = map[string]string{}, len(data)
	}
	s.texts[path] = string(data)
	return s.texts[path], nil
}

// ChangeTo returns the snapshot's side of a change to a file: its text, or that it is deleted.
// It reports false for a file that is not source, or that the snapshot left out.
func (s *Snapshot) ChangeTo(name string) (patch.Change, bool) {
	f, exists := s.folders.file(name)
	if !exists {
		return patch.Change{Path: name, Deleted: true}, s.folders[name] != nil || s.With(nil).Creatable(name)
	}
	if !f.source() {
		return patch.Change{}, false
	}
	// A log that is being written is part of no change, and no reason to start again.
	text, err := s.read(name)
	return patch.Change{Path: name, After: text}, err == nil
}

// Stale reports whether a read has failed because the disk has moved on.
func (s *Snapshot) Stale() bool { return s.stale.Load() }

// listing is the last list of source files that was made. Most snapshots have the same one.
type listing struct {
	names Hash
	paths []string
}

// sources lists the source files in order. The result is shared.
func (s *Snapshot) sources() []string {
	now := &listing{}
	for _, f := range s.folders {
		now.names.mix(f.names)
	}
	if last := s.shadow.listing.Load(); last != nil && last.names == now.names {
		return last.paths
	}
	for name, f := range s.folders.files() {
		if f.source() {
			now.paths = append(now.paths, name)
		}
	}
	slices.Sort(now.paths)
	s.shadow.listing.Store(now)
	return now.paths
}

// Dependencies lists the folders of installed packages, which the snapshot does not look into.
func (s *Snapshot) Dependencies() []string { return s.dependencies }
