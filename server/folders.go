package server

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"selfrepair/internal/config"
	"selfrepair/server/internal/documents"
	"selfrepair/server/internal/watch"
)

// A folder is one of the editor's workspace folders.
type folder struct {
	uri  uri.URI
	path string
	// ctx ends, through close, when the editor drops the folder.
	ctx   context.Context
	close context.CancelFunc
	// ready is closed once the editor's settings for the folder are known.
	ready chan struct{}
	// reread is rung when its settings may have changed.
	reread chan struct{}
	// watcher is set while the folder is watched.
	watcher atomic.Pointer[watch.Watcher]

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
	f := &folder{uri: u, path: config.Canonical(u.FsPath()), section: s.pushed, ready: make(chan struct{}), reread: make(chan struct{}, 1)}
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
	// An editor that is asked for its settings need not tell of a change unless the server has registered for that.
	if s.editor.configuration && s.editor.configurationRegistration {
		s.spawn(func() {
			_ = s.client.RegisterCapability(s.ctx, &protocol.RegistrationParams{Registrations: []protocol.Registration{
				{ID: "selfrepair/settings", Method: protocol.MethodWorkspaceDidChangeConfiguration, RegisterOptions: protocol.LSPAny("{}")},
			}})
		})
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
		s.setSections(values[0], &f.section)
	}
}

// setSections reads the editor's settings into layers that mu guards.
func (s *server) setSections(data []byte, layers ...*config.Layer) {
	section, err := config.JSONLayer(sectionName, data, true)
	if err != nil {
		s.showOnce(protocol.MessageTypeError, err.Error())
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, layer := range layers {
		*layer = section
	}
}

func (s *server) didChangeConfiguration(params *struct{ Settings json.RawMessage }) error {
	var pushed struct{ Selfrepair json.RawMessage }
	_ = json.Unmarshal(params.Settings, &pushed) // many editors push nothing, and wait to be asked
	s.mu.Lock()
	folders := slices.Collect(maps.Values(s.folders))
	s.mu.Unlock()
	if pushed.Selfrepair != nil {
		layers := []*config.Layer{&s.pushed}
		for _, f := range folders {
			layers = append(layers, &f.section)
		}
		s.setSections(pushed.Selfrepair, layers...)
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
	s.mu.Lock()
	for _, f := range s.folders {
		f.settingsMayDiffer()
	}
	s.mu.Unlock()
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
