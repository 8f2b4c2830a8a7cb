// Package documents holds the editor's open buffers, and converts positions.
package documents

import (
	"context"
	"fmt"
	"maps"
	"os"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"selfrepair/internal/config"
)

// A Document is one version of an open file.
type Document struct {
	// URI is the editor's name for it, and Path the file's own, without links.
	URI     uri.URI
	Path    string
	Version int32
	Text    string
	// saved is set while the text is the one last read from, or written to, a file.
	saved bool
}

// A Set is open documents by path.
type Set map[string]Document

// Texts returns the text of each document. One with nothing unsaved whose file
// has been deleted, as by a branch switch, is only a tab that was left open.
func (s Set) Texts() map[string]string {
	texts := make(map[string]string, len(s))
	for path, d := range s {
		if !d.saved || exists(path) {
			texts[path] = d.Text
		}
	}
	return texts
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// A Store follows the editor's documents. It is safe for concurrent use.
type Store struct {
	mu    sync.Mutex // guards what follows
	open  Set
	paths map[uri.URI]string
	// changed is closed, and replaced, whenever a document changes.
	changed chan struct{}
}

// NewStore returns an empty store.
func NewStore() *Store {
	return &Store{open: Set{}, paths: map[uri.URI]string{}, changed: make(chan struct{})}
}

// Path returns the file that a URI names, or "" if it names none.
func (s *Store) Path(u uri.URI) string {
	s.mu.Lock()
	path, open := s.paths[u]
	s.mu.Unlock()
	if open || !u.IsFile() {
		return path
	}
	return config.Canonical(u.FsPath())
}

// Open adds a document, if it is a file, and returns its path.
func (s *Store) Open(item protocol.TextDocumentItem) string {
	path := s.Path(item.URI)
	if path != "" {
		s.update(func() {
			s.paths[item.URI], s.open[path] = path, Document{item.URI, path, item.Version, item.Text, exists(path)}
		})
	}
	return path
}

// Change applies the editor's changes, and returns the document's path.
func (s *Store) Change(params *protocol.DidChangeTextDocumentParams) (path string, err error) {
	s.update(func() {
		if path = s.paths[params.TextDocument.URI]; path == "" {
			return
		}
		text := s.open[path].Text
		for _, change := range params.ContentChanges {
			switch change := change.(type) {
			case *protocol.TextDocumentContentChangeWholeDocument:
				text = change.Text
			case *protocol.TextDocumentContentChangePartial:
				m := NewMapper(text, false)
				start, end := m.Offset(change.Range.Start), m.Offset(change.Range.End)
				if end < start {
					err = fmt.Errorf("a change to %s ends before it starts", path)
					return
				}
				text = text[:start] + change.Text + text[end:]
			}
		}
		s.open[path] = Document{params.TextDocument.URI, path, params.TextDocument.Version, text, false}
	})
	return path, err
}

// Save notes that a document was written, and returns its path.
func (s *Store) Save(u uri.URI) string {
	path := s.Path(u)
	s.update(func() {
		if d, open := s.open[path]; open {
			d.saved = true
			s.open[path] = d
		}
	})
	return path
}

// Close forgets a document, and returns its path.
func (s *Store) Close(u uri.URI) (path string) {
	s.update(func() {
		path = s.paths[u]
		delete(s.paths, u)
		delete(s.open, path)
	})
	return path
}

func (s *Store) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// All returns the documents as they are now.
func (s *Store) All() Set {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.open)
}

// Texts is All().Texts().
func (s *Store) Texts() map[string]string { return s.All().Texts() }

// Await returns true as soon as holds does, and false when ctx ends first.
func (s *Store) Await(ctx context.Context, holds func() bool) bool {
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if holds() {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}
