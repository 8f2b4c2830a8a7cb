package shadow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	maxIdle    = 30 * 24 * time.Hour
	sweepEvery = 24 * time.Hour
)

// use notes that the shadow is in use, and reports whether it is new.
func (s *Shadow) use() (isNew bool) {
	mark, now := filepath.Join(s.home, "project"), time.Now()
	if isNew = os.Chtimes(mark, now, now) != nil; isNew {
		_ = os.WriteFile(mark, []byte(s.root), 0o600) // the next use tries again
	}
	return isNew
}

// sweepIfDue sweeps for a new shadow, and once a day. Removing a large copy takes
// seconds, for which no check waits. If this process ends first, the next goes on.
func (s *Shadow) sweepIfDue(isNew bool) {
	swept, unfinished := filepath.Join(filepath.Dir(s.home), "swept"), filepath.Join(filepath.Dir(s.home), "sweeping")
	_, err := os.Stat(unfinished)
	resume, now := err == nil && !s.sweeping.Load(), time.Now()
	if info, err := os.Stat(swept); isNew || resume || err != nil || now.Sub(info.ModTime()) > sweepEvery {
		s.sweeping.Store(true)
		_ = errors.Join(os.WriteFile(swept, []byte(now.Format(time.RFC3339)), 0o600), os.WriteFile(unfinished, nil, 0o600))
		s.sweeps.Go(func() {
			s.sweep(now)
			_ = os.Remove(unfinished)
		})
	}
}

// shadowName matches the folders that Open names. Nothing else is ever swept.
var shadowName = regexp.MustCompile(`^[0-9a-f]{16}$`)

// measured is a shadow's size, as of a use.
type measured struct {
	Used time.Time
	Size int64
}

// sweep empties the shadows whose project is gone or long idle, and then the
// least recently used until all fit under the cap. It never waits for one.
func (s *Shadow) sweep(now time.Time) {
	type found struct {
		*Shadow
		measured
		gone bool
	}
	var all []found
	entries, _ := os.ReadDir(filepath.Dir(s.home))
	for _, e := range entries {
		if !e.IsDir() || !shadowName.MatchString(e.Name()) {
			continue
		}
		mark := filepath.Join(filepath.Dir(s.home), e.Name(), "project")
		root, _ := os.ReadFile(mark)
		info, err := os.Stat(mark)
		if err != nil {
			continue
		}
		_, err = os.Stat(string(root))
		f := found{Shadow: &Shadow{home: filepath.Dir(mark)}, gone: errors.Is(err, fs.ErrNotExist) || now.Sub(info.ModTime()) > maxIdle}
		if load(f.cache("size"), &f.measured); !f.gone && !f.Used.Equal(info.ModTime()) {
			// The shadow that is sweeping is about to grow, so its size is not kept.
			if f.measured = (measured{info.ModTime(), sizeOf(f.home)}); f.home != s.home {
				_ = store(f.cache("size"), f.measured)
			}
		}
		all = append(all, f)
	}
	slices.SortFunc(all, func(a, b found) int { return b.Used.Compare(a.Used) })
	var total int64
	for _, f := range all {
		if !f.gone {
			total += f.Size
		}
		if f.home != s.home && (f.gone || total > s.options.CacheLimit) {
			f.empty()
		}
	}
}

// empty removes all of a shadow but its lock, for which another process may be waiting.
func (s *Shadow) empty() {
	lock := flock.New(filepath.Join(s.home, "lock"))
	if free, _ := lock.TryLock(); !free {
		return
	}
	defer func() { _ = lock.Unlock() }()
	entries, _ := os.ReadDir(s.home)
	for _, e := range entries {
		if e.Name() != "lock" && e.Name() != "project" {
			_ = remove(filepath.Join(s.home, e.Name()))
		}
	}
	_ = remove(filepath.Join(s.home, "project")) // last, since a sweep knows a shadow by it
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, e fs.DirEntry, err error) error {
		if err == nil {
			if info, err := e.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
