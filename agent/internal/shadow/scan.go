package shadow

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"selfrepair/internal/ignore"
)

const (
	maxFiles = 500_000
	// Many small files cost as much to keep in step as a few large ones.
	bytesPerIgnoredFile = 10 << 10
	// A file this young may be written again without its times changing, so its hash is not reused.
	settleTime = 2 * time.Second
)

// Snapshot records the project as it is now, with buffers (text by relative
// path) over it. It hashes only the files that changed since the last one.
func (s *Shadow) Snapshot(ctx context.Context, buffers map[string]string) (*Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.load("hashes", &s.known)
	}
	snap := &Snapshot{Root: s.root, files: make(map[string]File, len(s.known)), folders: map[string]bool{".": true},
		buffers: map[string]string{}, texts: map[string]string{}}
	sc := scanner{ctx: ctx, snap: snap, known: s.known, skip: s.options.Skip, ignoredLimit: s.options.IgnoredLimit, now: time.Now()}
	if err := sc.folder(".", ignore.At(s.root, s.root), false); err != nil {
		return nil, err
	}
	if sc.hashed > 0 || len(s.known) != len(snap.files) {
		s.known = maps.Clone(snap.files)
		_ = s.store("hashes", s.known) // only a cache
	}
	for name, text := range buffers {
		f, onDisk := snap.files[name]
		if f.Link != "" || !onDisk && !snap.folders[path.Dir(name)] {
			continue
		}
		if !onDisk {
			f.Mode = 0o644
		}
		if hash := hashOf(text); hash != f.Hash {
			f.Hash, f.Size = hash, int64(len(text))
			snap.files[name] = f
		}
		snap.buffers[name] = text
	}
	return snap, nil
}

type scanner struct {
	ctx          context.Context
	snap         *Snapshot
	known        map[string]File
	skip         []string
	ignoredLimit int64
	now          time.Time
	hashed       int
}

func (sc *scanner) folder(dir string, rules ignore.Rules, ignored bool) error {
	if err := sc.ctx.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(sc.snap.Root, dir))
	if err != nil {
		if dir == "." {
			return err
		}
		sc.leaveOut(dir, err)
		return nil
	}
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		abs := filepath.Join(sc.snap.Root, name)
		kind := ignore.Ordinary
		if e.IsDir() || e.Name() == ".git" || e.Name() == "node_modules" {
			kind = ignore.Classify(abs)
		}
		if e.Name() == ".git" {
			sc.snap.repositories = append(sc.snap.repositories, dir)
		} else if kind == ignore.Dependencies {
			sc.snap.dependencies = append(sc.snap.dependencies, name)
		}
		if kind != ignore.Ordinary || slices.Contains(sc.skip, abs) {
			continue
		}
		isIgnored := ignored || rules.Ignores(e.Name(), e.IsDir())
		if isIgnored && !ignored && tooLarge(abs, sc.ignoredLimit) {
			sc.snap.Warnings = append(sc.snap.Warnings, fmt.Sprintf(
				"%s is ignored by git and has more than %d MB or %d files, so checks do not see it; raise repair.max_ignored_mb if they need it",
				name, sc.ignoredLimit>>20, sc.ignoredLimit/bytesPerIgnoredFile))
			continue
		}
		if !e.IsDir() {
			sc.leaveOut(name, sc.file(name, e, isIgnored))
			continue
		}
		sc.snap.folders[name] = true
		if err := sc.folder(name, rules.Enter(abs), isIgnored); err != nil {
			return err
		}
	}
	if len(sc.snap.files) > maxFiles {
		return fmt.Errorf("%s has more than %d files; name a smaller folder, or have git ignore what is not source", sc.snap.Root, maxFiles)
	}
	return nil
}

// leaveOut notes an unreadable entry. One that vanished meanwhile is simply not there.
func (sc *scanner) leaveOut(name string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && len(sc.snap.Warnings) < 10 {
		sc.snap.Warnings = append(sc.snap.Warnings, fmt.Sprintf("checks do not see %s: %v", name, err))
	}
}

func (sc *scanner) file(name string, e fs.DirEntry, ignored bool) error {
	info, err := e.Info()
	if err != nil {
		return err
	}
	abs := filepath.Join(sc.snap.Root, name)
	f := File{Size: info.Size(), Time: info.ModTime().UnixNano(), Stamp: stamp(info), Mode: info.Mode().Perm(), Ignored: ignored}
	old, known := sc.known[name]
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		if f.Link, err = os.Readlink(abs); err != nil {
			return err
		}
		f.Hash = hashOf("link to " + f.Link)
	case !info.Mode().IsRegular():
		return nil
	case known && old.Size == f.Size && old.Time == f.Time && old.Stamp == f.Stamp:
		f.Hash = old.Hash
	default:
		if f.Hash, err = hashFile(abs, io.Discard); err != nil {
			return err
		}
		sc.hashed++
		if sc.now.UnixNano()-f.Stamp < int64(settleTime) {
			f.Stamp = 0
		}
	}
	sc.snap.files[name] = f
	return nil
}

// hashFile hashes a file while it copies it to w.
func hashFile(path string, w io.Writer) (Hash, error) {
	f, err := os.Open(path)
	if err != nil {
		return Hash{}, err
	}
	defer func() { _ = f.Close() }()
	h := sha256.New()
	buffer := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buffer)
	_, err = io.CopyBuffer(io.MultiWriter(h, w), struct{ io.Reader }{f}, buffer[:])
	return Hash(h.Sum(nil)), err
}

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// tooLarge measures an ignored file or folder, and stops at the limit.
func tooLarge(root string, limit int64) bool {
	var total int64
	_ = filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			if err == nil && ignore.Classify(path) != ignore.Ordinary {
				return fs.SkipDir
			}
			return nil
		}
		if info, err := e.Info(); err == nil {
			total += max(info.Size(), bytesPerIgnoredFile)
		}
		if total > limit {
			return fs.SkipAll
		}
		return nil
	})
	return total > limit
}
