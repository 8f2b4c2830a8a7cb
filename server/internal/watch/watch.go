// Package watch reports changes to the source under a folder. Its events are
// hints: whoever gets one looks at the disk for the truth.
package watch

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

// gather is how long events are collected before they are handed on together.
const gather = 30 * time.Millisecond

// scratch matches the files that editors make beside the one being saved.
var scratch = regexp.MustCompile(`^(\..*\.sw[a-px]|.*~|4913|\.?#.*|.*___jb_\w+___|\.DS_Store)$`)

// A Watcher watches one folder and the source folders under it.
type Watcher struct {
	root string
	// short is told, once, why some changes will go unheard.
	short   func(error)
	bell    chan struct{}
	running sync.WaitGroup

	mu    sync.Mutex // guards batch
	batch map[string]bool
}

// Start watches root until ctx ends. changed gets the paths that may have changed; root among them means
// anything. short is called, at most once, if the system cannot watch all. Tell can make up for that.
func Start(ctx context.Context, root string, changed func(paths []string), short func(error)) *Watcher {
	var once sync.Once
	w := &Watcher{root: root, bell: make(chan struct{}, 1), batch: map[string]bool{}}
	w.short = func(err error) { once.Do(func() { short(err) }) }
	if err := w.listen(ctx); err != nil {
		w.short(err)
	}
	w.running.Go(func() { w.run(ctx, changed) })
	return w
}

// Wait waits for the end, which follows that of the context.
func (w *Watcher) Wait() { w.running.Wait() }

// Tell takes news of a path, which need not be source or lie under the root.
func (w *Watcher) Tell(path string) {
	if !config.Within(w.root, path) || scratch.MatchString(filepath.Base(path)) {
		return
	}
	w.mu.Lock()
	w.batch[path] = true
	w.mu.Unlock()
	select {
	case w.bell <- struct{}{}:
	default:
	}
}

func (w *Watcher) run(ctx context.Context, changed func(paths []string)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.bell:
		}
		time.Sleep(gather)
		w.mu.Lock()
		batch := w.batch
		w.batch = map[string]bool{}
		w.mu.Unlock()
		if paths := slices.DeleteFunc(slices.Sorted(maps.Keys(batch)), newFilter(w.root).drops); len(paths) > 0 {
			changed(paths)
		}
	}
}

// A filter tells source from the rest, for as long as the rules stay the same.
type filter struct {
	root string
	// folders has the rules of each folder so far, or nil for one that holds no source.
	folders map[string]*ignore.Rules
}

func newFilter(root string) filter { return filter{root, map[string]*ignore.Rules{}} }

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func (f filter) drops(path string) bool {
	return path != f.root && (f.rules(filepath.Dir(path)) == nil || f.ignores(path, isFolder(path)))
}

func (f filter) ignores(path string, isDir bool) bool {
	rules := f.rules(filepath.Dir(path))
	return rules == nil || rules.Ignores(filepath.Base(path), isDir) || isDir && ignore.Classify(path) != ignore.Ordinary
}

func (f filter) rules(dir string) *ignore.Rules {
	if _, known := f.folders[dir]; !known {
		f.folders[dir] = nil
		if dir == f.root || !f.ignores(dir, true) {
			f.folders[dir] = new(ignore.At(f.root, dir))
		}
	}
	return f.folders[dir]
}
