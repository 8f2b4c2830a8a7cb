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
	after := s.docs.All()[path].Text
	s.follow(path, before[path].Text, after)
	for _, p := range s.allProjects() {
		if config.Within(p.root, path) {
			p.noteTyping(path, before[path].Text, after)
		}
	}
	return err
}

func (p *project) noteTyping(path, before, after string) {
	p.server.mu.Lock()
	if p.typedIn == nil {
		p.typedIn = map[string]bool{}
	}
	p.typed, p.typedIn[path] = time.Now(), true
	if !p.server.editor.Undos {
		p.guessUndo(path, before, after)
	}
	p.server.mu.Unlock()
	p.wake(edited)
}

func (s *server) willSave(params *protocol.WillSaveTextDocumentParams) error {
	path := s.docs.Path(params.TextDocument.URI)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.automatic[path] = params.Reason == protocol.TextDocumentSaveReasonAfterDelay ||
		params.Reason == protocol.TextDocumentSaveReasonFocusOut
	return nil
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) error {
	path := s.docs.Save(params.TextDocument.URI)
	p := s.projectOf(path)
	text, _ := textOf(path, s.docs.Texts())
	s.mu.Lock()
	if p != nil {
		p.noteSave(path, save{text, s.automatic[path]})
	}
	delete(s.automatic, path)
	s.mu.Unlock()
	p.touch(path, saved)
	return nil
}

// didClose checks again, because unsaved text may have gone with the buffer.
func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) error {
	path := s.docs.Close(params.TextDocument.URI)
	s.mu.Lock()
	delete(s.automatic, path)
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
