package server

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/server/internal/documents"
	"selfrepair/server/internal/watch"
)

// fewProjects is how many projects are taken up unasked at one time. In a folder
// with more, a project is checked once one of its files is opened.
const fewProjects = 4

// lateNews is the longest that the watcher takes to tell of a write.
const lateNews = 2 * time.Second

// A folder is one of the editor's workspace folders.
type folder struct {
	uri  uri.URI
	path string
	// ctx ends, through close, when the editor drops the folder.
	ctx   context.Context
	close context.CancelFunc
	// ready is closed once the editor's settings for the folder are known.
	ready chan struct{}

	// server.mu guards these. section is the editor's `selfrepair` settings.
	started bool
	section config.Layer
}

// The names of the editor's two layers of settings.
const (
	optionsName = "your editor settings"
	sectionName = "the workspace settings"
)

// addFolder registers a folder. The caller holds mu.
func (s *server) addFolder(u uri.URI) *folder {
	if !u.IsFile() {
		return nil
	}
	f := &folder{uri: u, path: config.Canonical(u.FsPath()), ready: make(chan struct{})}
	if s.folders[f.path] != nil {
		return nil
	}
	f.ctx, f.close = context.WithCancel(s.ctx)
	s.folders[f.path] = f
	return f
}

// folderOf returns the innermost folder that holds a path, or nil. The caller holds mu.
func (s *server) folderOf(path string) *folder {
	var found *folder
	for _, f := range s.folders {
		if config.Within(f.path, path) && (found == nil || len(f.path) > len(found.path)) {
			found = f
		}
	}
	return found
}

func (s *server) initialized(*struct{}) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.folders {
		s.startFolder(f)
	}
	return nil
}

// startFolder begins to serve a folder, once. The caller holds mu.
func (s *server) startFolder(f *folder) {
	if f != nil && !f.started {
		f.started = true
		s.spawn(func() { s.serveFolder(f) })
	}
}

// serveFolder reads a folder's settings, takes up its projects and watches it.
func (s *server) serveFolder(f *folder) {
	s.pullSection(f)
	wait, err := watch.Start(f.ctx, f.path, func(paths []string) { s.changedOnDisk(f, paths) },
		func(text string) { s.showOnce(protocol.MessageTypeWarning, text) })
	close(f.ready)
	if roots := agent.Projects(f.path); len(roots) <= fewProjects {
		for _, root := range roots {
			s.projectAt(root, f).wake(opened)
		}
	}
	if err != nil {
		s.showOnce(protocol.MessageTypeWarning, "cannot watch "+f.path+" ("+err.Error()+"); changes made outside the editor are seen at the next save")
		return
	}
	wait()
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

func (s *server) didChangeFolders(params *protocol.DidChangeWorkspaceFoldersParams) error {
	s.mu.Lock()
	for _, removed := range params.Event.Removed {
		if f := s.folders[s.docs.Path(removed.URI)]; f != nil {
			f.close()
			delete(s.folders, f.path)
			maps.DeleteFunc(s.projects, func(_ string, p *project) bool { return p.folder == f })
		}
	}
	for _, added := range params.Event.Added {
		s.startFolder(s.addFolder(added.URI))
	}
	s.mu.Unlock()
	for path := range s.docs.All() {
		s.projectOf(path).wake(opened)
	}
	return nil
}

// pullSection asks the editor for a folder's settings.
func (s *server) pullSection(f *folder) {
	if !s.editor.configuration {
		return
	}
	ctx, cancel := context.WithTimeout(f.ctx, 5*time.Second)
	defer cancel()
	values, err := s.client.Configuration(ctx, &protocol.ConfigurationParams{
		Items: []protocol.ConfigurationItem{{ScopeURI: &f.uri, Section: new("selfrepair")}},
	})
	if err == nil && len(values) == 1 {
		s.setSection(f, values[0])
	}
}

func (s *server) setSection(f *folder, data []byte) {
	section, err := config.JSONLayer(sectionName, data, true)
	if err != nil {
		s.showOnce(protocol.MessageTypeError, err.Error())
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f.section = section
}

func (s *server) didChangeConfiguration(params *struct{ Settings json.RawMessage }) error {
	var pushed struct{ Selfrepair json.RawMessage }
	_ = json.Unmarshal(params.Settings, &pushed) // many editors push nothing, and wait to be asked
	s.mu.Lock()
	folders := slices.Collect(maps.Values(s.folders))
	s.mu.Unlock()
	for _, f := range folders {
		if pushed.Selfrepair != nil {
			s.setSection(f, pushed.Selfrepair)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spawn(func() {
		for _, f := range folders {
			if pushed.Selfrepair == nil {
				s.pullSection(f)
			}
		}
		s.wakeAll()
	})
	return nil
}

func (s *server) wakeAll() {
	for _, p := range s.allProjects() {
		p.wake(opened)
	}
}

// uriOf names a file as the editor does, also in a folder that it opened through a link.
func (s *server) uriOf(path string, open documents.Set) uri.URI {
	if d, ok := open[path]; ok {
		return d.URI
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if f := s.folderOf(path); f != nil {
		rel, _ := filepath.Rel(f.path, path)
		path = filepath.Join(f.uri.FsPath(), rel)
	}
	return uri.File(path)
}
