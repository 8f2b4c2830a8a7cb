package server

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/uri"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// This file tells a fix that the user took back, which no save may apply again, from a mistake that they made anew.

// undoMemory is how long a fix that the user has taken back stays off limits.
const undoMemory = 10 * time.Minute

type appliedFix struct {
	patch patch.Patch
	at    time.Time
	// undone is set once an undo has brought its lines back.
	undone bool
}

// guessUndo is for an editor that does not tell of an undo. It takes for one a change
// that leads from the very text that a fix left to the one that it found. The caller holds mu.
func (p *project) guessUndo(path, before, after string) {
	for i, fix := range p.applied {
		p.applied[i].undone = fix.undone || slices.ContainsFunc(fix.patch, func(c patch.Change) bool {
			return filepath.Join(p.root, c.Path) == path &&
				strings.TrimPrefix(c.After, lines.BOM) == before && strings.TrimPrefix(c.Before, lines.BOM) == after
		})
	}
}

// undone takes the editor's word that the last change of a document was an undo.
func (s *server) undone(params *struct{ URI uri.URI }) error {
	path := s.docs.Path(params.URI)
	s.mu.Lock()
	p := s.knownProject(path)
	s.mu.Unlock()
	if p != nil {
		p.noteUndo()
	}
	return nil
}

func (p *project) noteUndo() {
	texts := p.server.docs.Texts()
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	for i, fix := range p.applied {
		p.applied[i].undone = fix.undone || p.isBack(fix, texts)
	}
}

// standsUndone reports whether a recent fix was taken back, and forgets those whose lines have changed since.
func (p *project) standsUndone(texts map[string]string) bool {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.applied = slices.DeleteFunc(p.applied, func(fix appliedFix) bool {
		return time.Since(fix.at) > undoMemory || fix.undone && !p.isBack(fix, texts)
	})
	return slices.ContainsFunc(p.applied, func(fix appliedFix) bool { return fix.undone })
}

// isBack reports whether the lines that a fix changed in any open file are as they were before it.
func (p *project) isBack(fix appliedFix, texts map[string]string) bool {
	return slices.ContainsFunc(fix.patch, func(c patch.Change) bool {
		text, open := texts[filepath.Join(p.root, c.Path)]
		if !open || c.Created {
			return false
		}
		_, fits := c.Carry(text)
		return fits
	})
}
