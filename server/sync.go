package server

import (
	"maps"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"selfrepair/internal/config"
)

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) error {
	path := s.docs.Open(params.TextDocument)
	s.projectOf(path).touch(path, opened)
	return nil
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) error {
	// A publication places its problems in either the old text or the new, never half of each.
	s.publishing.Lock()
	defer s.publishing.Unlock()
	before := s.docs.All()
	path, err := s.docs.Change(params)
	s.follow(path, before[path].Text, s.docs.All()[path].Text)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.projects {
		if config.Within(p.root, path) {
			p.typed = time.Now()
		}
	}
	return err
}

func (s *server) willSave(params *protocol.WillSaveTextDocumentParams) error {
	path := s.docs.Path(params.TextDocument.URI)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timed[path] = params.Reason == protocol.TextDocumentSaveReasonAfterDelay
	return nil
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) error {
	path := s.docs.Save(params.TextDocument.URI)
	p := s.projectOf(path)
	text, _ := textOf(path, s.docs.Texts())
	s.mu.Lock()
	if p != nil {
		p.noteSave(path, save{text, s.timed[path]})
	}
	delete(s.timed, path)
	s.mu.Unlock()
	p.touch(path, saved)
	return nil
}

// didClose checks again, because unsaved text may have gone with the buffer.
func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) error {
	path := s.docs.Close(params.TextDocument.URI)
	s.mu.Lock()
	delete(s.timed, path)
	s.mu.Unlock()
	p := s.projectOf(path)
	// With no workspace, only its open files tie the editor to a project.
	if p != nil && p.folder == nil && !slices.ContainsFunc(slices.Collect(maps.Keys(s.docs.All())), func(open string) bool { return config.Within(p.root, open) }) {
		s.mu.Lock()
		p.pending = none
		s.mu.Unlock()
		p.retire()
	}
	p.wake(opened)
	return nil
}

func (p *project) touch(path string, why cause) {
	if p != nil {
		p.server.mu.Lock()
		p.latest = path
		p.server.mu.Unlock()
		p.wake(why)
	}
}
