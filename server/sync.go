package server

import "go.lsp.dev/protocol"

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) error {
	s.touched(s.docs.Open(params.TextDocument), opened)
	return nil
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) error {
	_, err := s.docs.Change(params)
	return err
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) error {
	s.touched(s.docs.Path(params.TextDocument.URI), saved)
	return nil
}

// didClose checks again, because unsaved text may have gone with the buffer.
func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) error {
	s.projectOf(s.docs.Close(params.TextDocument.URI)).wake(opened)
	return nil
}

func (s *server) touched(path string, why cause) {
	if p := s.projectOf(path); p != nil {
		s.mu.Lock()
		p.latest = path
		s.mu.Unlock()
		p.wake(why)
	}
}
