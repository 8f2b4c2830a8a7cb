// Package watch reports changes to the source under a folder. Its events are
// hints: whoever gets one looks at the disk for the truth.
package watch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

// gather is how long events are collected before they are handed on together.
const gather = 30 * time.Millisecond

// scratch matches the files that editors make beside the one being saved.
var scratch = regexp.MustCompile(`^(\..*\.sw[a-px]|.*~|4913|\.?#.*|.*___jb_\w+___|\.DS_Store)$`)

// A watcher watches one folder and the source folders under it.
type watcher struct {
	root    string
	inner   *fsnotify.Watcher
	changed func(paths []string)
	warn    func(string)

	// watched holds what each watched folder costs.
	watched map[string]int
	spent   int
	warned  bool
}

// Start watches root until ctx ends. changed gets the paths that may have
// changed; root among them means anything. The returned function waits for the end.
func Start(ctx context.Context, root string, changed func(paths []string), warn func(string)) (wait func(), err error) {
	inner, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &watcher{root: root, inner: inner, changed: changed, warn: warn, watched: map[string]int{}}
	w.add(root)
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.run(ctx)
		_ = inner.Close()
	}()
	return func() { <-done }, nil
}

func (w *watcher) add(top string) {
	ignore.Walk(top, ignore.At(w.root, top), func(dir string, files []string) bool {
		// macOS spends a descriptor on every file in a watched folder.
		cost, limit := 1, 50_000
		if runtime.GOOS == "darwin" {
			cost, limit = 1+len(files), 8_000
		}
		if w.watched[dir] > 0 {
			return true
		}
		err := errors.New("there are too many")
		if w.spent+cost <= limit {
			err = w.inner.Add(dir)
		}
		if err == nil {
			w.watched[dir], w.spent = cost, w.spent+cost
		} else if !w.warned && !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrPermission) {
			w.warned = true
			w.warn(fmt.Sprintf("cannot watch every folder of %s (%v); changes made outside the editor are seen at the next save", w.root, err))
		}
		return err == nil
	})
}

// drop forgets a folder that is gone or renamed: its watches would report the old path.
func (w *watcher) drop(top string) {
	for dir, cost := range w.watched {
		if config.Within(top, dir) {
			_ = w.inner.Remove(dir)
			delete(w.watched, dir)
			w.spent -= cost
		}
	}
}

func (w *watcher) run(ctx context.Context) {
	batch := map[string]bool{}
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.inner.Errors:
			batch[w.root] = true // events were lost
		case e := <-w.inner.Events:
			if e.Has(fsnotify.Remove|fsnotify.Rename) && w.watched[e.Name] > 0 {
				w.drop(e.Name)
			}
			if e.Op != fsnotify.Chmod && !scratch.MatchString(filepath.Base(e.Name)) {
				batch[e.Name] = true
			}
		case <-due:
			if paths := w.source(batch); len(paths) > 0 {
				w.changed(paths)
			}
			batch, due = map[string]bool{}, nil
		}
		if due == nil && len(batch) > 0 {
			due = time.After(gather)
		}
	}
}

// source keeps the paths that are not ignored, and watches the new folders among them.
func (w *watcher) source(batch map[string]bool) []string {
	rules := map[string]ignore.Rules{}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(batch)), func(path string) bool {
		dir := filepath.Dir(path)
		if _, known := rules[dir]; !known && path != w.root {
			rules[dir] = ignore.At(w.root, dir)
		}
		info, err := os.Lstat(path)
		isDir := err == nil && info.IsDir()
		if path != w.root && (rules[dir].Ignores(filepath.Base(path), isDir) || isDir && ignore.Classify(path) != ignore.Ordinary) {
			return true
		}
		if isDir {
			w.add(path)
		} else if filepath.Base(path) == ".gitignore" {
			w.add(dir)
		}
		return false
	})
}
