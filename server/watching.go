package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"go.lsp.dev/protocol"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/server/internal/watch"
)

// fewProjects is how many projects are taken up unasked at one time. In a folder
// with more, a project is checked once one of its files is opened.
const fewProjects = 4

// lateNews is the longest that the watcher takes to tell of a write.
const lateNews = 2 * time.Second

// serveFolder reads a folder's settings, and watches it for as long as they say so.
func (s *server) serveFolder(f *folder) {
	s.pullSection(f)
	ready := sync.OnceFunc(func() { close(f.ready) })
	defer ready()
	var stop func()
	for first := true; f.ctx.Err() == nil; first = false {
		wanted := s.wantsWatching(f)
		begins := wanted && stop == nil
		if begins {
			stop = s.watchFolder(f)
		} else if !wanted && stop != nil {
			stop()
			stop = nil
		}
		ready()
		if first || begins {
			s.takeUp(f)
		}
		select {
		case <-f.reread:
		case <-f.ctx.Done():
		}
	}
	if stop != nil {
		stop()
	}
}

// takeUp asks for a check of a folder's projects, if they are few.
func (s *server) takeUp(f *folder) {
	if roots := agent.Projects(f.path); len(roots) <= fewProjects {
		for _, root := range roots {
			s.projectAt(root, f).wake(opened)
		}
	}
}

// settingsMayDiffer makes the folder decide again whether it is watched. f may be nil.
func (f *folder) settingsMayDiffer() {
	if f != nil {
		select {
		case f.reread <- struct{}{}:
		default:
		}
	}
}

// wantsWatching is also true for settings that cannot be read, so that their mending is seen.
func (s *server) wantsWatching(f *folder) bool {
	if settings, err := s.folderSettings(f); err != nil || settings.Repair.Watch {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.projects {
		if p.folder == f && p.agent != nil && p.agent.Settings().Repair.Watch {
			return true
		}
	}
	return false
}

func (s *server) folderSettings(f *folder) (config.Settings, error) {
	return config.Load(s.dirs, filepath.Join(f.path, config.ProjectFile), s.agentOptions(f).Editor, config.Layer{})
}

func (s *server) watchFolder(f *folder) (stop func()) {
	ctx, cancel := context.WithCancel(f.ctx)
	w := watch.Start(ctx, f.path, func(paths []string) { s.survive(func() { s.changedOnDisk(f, paths) }) },
		func(why error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.spawn(func() { s.borrowWatcher(ctx, f, why) })
		})
	f.watcher.Store(w)
	return func() {
		f.watcher.Store(nil)
		cancel()
		w.Wait()
	}
}

// borrowWatcher has the editor tell of changes until ctx ends, where our own watcher falls short.
// On macOS an editor can use FSEvents, which has no budget.
func (s *server) borrowWatcher(ctx context.Context, f *folder, why error) {
	id, method := uuid.NewString(), protocol.MethodWorkspaceDidChangeWatchedFiles
	all := protocol.Registration{ID: id, Method: method, RegisterOptions: protocol.LSPAny(`{"watchers":[{"globPattern":"**/*"}]}`)}
	request := &protocol.RegistrationParams{Registrations: []protocol.Registration{all}}
	if !s.editor.watchesFiles || s.client.RegisterCapability(s.ctx, request) != nil {
		s.showOnce(protocol.MessageTypeWarning, fmt.Sprintf(
			"cannot watch every folder of %s (%v); changes made outside the editor are seen at the next save", f.path, why))
		return
	}
	<-ctx.Done()
	if s.ctx.Err() == nil {
		_ = s.client.UnregisterCapability(s.ctx,
			&protocol.UnregistrationParams{Unregisterations: []protocol.Unregistration{{ID: id, Method: method}}})
	}
}

func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) error {
	for _, change := range params.Changes {
		path := s.docs.Path(change.URI)
		s.mu.Lock()
		f := s.folderOf(path)
		s.mu.Unlock()
		if f == nil {
			continue
		}
		if w := f.watcher.Load(); w != nil {
			w.Tell(path)
		}
	}
	return nil
}

func (s *server) changedOnDisk(f *folder, paths []string) {
	touched, seen := map[string]bool{}, map[string]bool{}
	at := changeTime(paths)
	for _, path := range paths {
		if dir := filepath.Dir(path); !seen[dir] {
			seen[dir] = true
			if root, ok := agent.Locate(path, f.path); ok {
				touched[root] = true
			}
		}
	}
	for _, p := range s.allProjects() {
		// Its manifest or a folder above it may have gone, or settings above it changed.
		around := func(path string) bool {
			dir := filepath.Dir(path)
			return dir == p.root || config.Within(path, p.root) || filepath.Base(path) == config.ProjectFile && config.Within(dir, p.root)
		}
		if touched[p.root] || slices.ContainsFunc(paths, around) {
			p.hint(paths)
			p.wakeSince(changed, at)
			delete(touched, p.root)
		} else if slices.ContainsFunc(paths, func(path string) bool { return config.Within(filepath.Dir(path), p.root) }) {
			p.wake(opened) // a manifest above it may have taken it over
		}
	}
	if len(touched) <= fewProjects {
		for root := range touched {
			s.projectAt(root, f).wake(changed)
		}
	}
}

// hint tells the next check where to look first.
func (p *project) hint(paths []string) {
	p.server.mu.Lock()
	opened := p.agent
	p.server.mu.Unlock()
	if opened != nil {
		opened.Hint(paths)
	}
}

// changeTime is when the last of some files changed. News of a save can come after
// a command that has seen it. A file that was moved or deleted tells no time.
func changeTime(paths []string) (last time.Time) {
	now := time.Now()
	for _, path := range paths {
		info, err := os.Lstat(path)
		if err != nil || now.Sub(info.ModTime()) > lateNews || info.ModTime().After(now) {
			return now
		}
		if info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
