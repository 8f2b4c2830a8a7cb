//go:build !windows

package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/fsnotify/fsnotify"

	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

// folders has a watch on each source folder, as far as a budget goes.
type folders struct {
	*Watcher
	inner *fsnotify.Watcher
	// watched holds what each watched folder costs.
	watched map[string]int
	spent   int
}

func (w *Watcher) listen(ctx context.Context) error {
	if runtime.GOOS == "linux" && os.Getenv("SELFREPAIR_INOTIFY") == "off" {
		return errors.New("SELFREPAIR_INOTIFY is off")
	}
	inner, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	f := &folders{Watcher: w, inner: inner, watched: map[string]int{}}
	f.add(w.root)
	w.running.Go(func() {
		f.follow(ctx)
		_ = inner.Close()
	})
	return nil
}

func (f *folders) follow(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.inner.Errors: // events were lost
			f.add(f.root)
			f.Tell(f.root)
		case e := <-f.inner.Events:
			if e.Op != fsnotify.Chmod {
				f.keepUp(e)
				f.Tell(e.Name)
			}
		}
	}
}

// keepUp watches the folders that an event has made source, and no longer those that it took away.
func (f *folders) keepUp(e fsnotify.Event) {
	if e.Has(fsnotify.Remove|fsnotify.Rename) && f.watched[e.Name] > 0 {
		f.drop(e.Name)
	}
	if filepath.Base(e.Name) == ".gitignore" {
		f.add(filepath.Dir(e.Name))
	} else if e.Has(fsnotify.Create) && isFolder(e.Name) {
		f.add(e.Name)
	}
}

func (f *folders) add(top string) {
	if newFilter(f.root).drops(top) {
		return
	}
	ignore.Walk(top, ignore.At(f.root, top), func(dir string, files []string) bool {
		// macOS spends a descriptor on every file in a watched folder.
		cost, limit := 1, 50_000
		if runtime.GOOS == "darwin" {
			cost, limit = 1+len(files), 8_000
		}
		if f.watched[dir] > 0 {
			return true
		}
		err := errors.New("there are too many")
		if f.spent+cost <= limit {
			err = f.inner.Add(dir)
		}
		if err == nil {
			f.watched[dir], f.spent = cost, f.spent+cost
		} else if !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrPermission) {
			f.short(err)
		}
		return err == nil
	})
}

// drop forgets a folder that is gone or renamed: its watches would report the old path.
func (f *folders) drop(top string) {
	for dir, cost := range f.watched {
		if config.Within(top, dir) {
			_ = f.inner.Remove(dir)
			delete(f.watched, dir)
			f.spent -= cost
		}
	}
}
