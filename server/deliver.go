package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"selfrepair/agent"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/run"
	"selfrepair/server/internal/documents"
)

// echo is how long the editor gets to send the text that results from an edit.
const echo = time.Second

// deliver applies a result's patch.
func (p *project) deliver(ctx context.Context, project *agent.Project, result run.Result) error {
	err := p.server.apply(ctx, project, result.RunID, false, "Self-repair: "+result.Title, result.Patch)
	if err == nil {
		p.noteApplied(result.Patch)
	}
	return err
}

// apply sends a run's patch, or its undo, as one workspace edit. It returns agent.ErrChanged if the
// text is no longer what the patch starts from.
func (s *server) apply(
	ctx context.Context, project *agent.Project, runID string, undoes bool, label string, p patch.Patch,
) error {
	// An editor that takes no versions would apply two edits of the same text, both.
	select {
	case s.editing <- struct{}{}:
		defer func() { <-s.editing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	open := s.docs.All()
	if !project.Fits(p, open.Texts) {
		return agent.ErrChanged
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	inEditor, onDisk, err := s.divide(project.Root(), p, open)
	if err != nil {
		return err
	}
	return project.WriteInParts(runID, undoes, onDisk, inEditor, func() error {
		return s.sendEdit(project, label, inEditor, open)
	})
}

// divide says which changes go through the editor, and which it cannot be trusted with.
func (s *server) divide(root string, p patch.Patch, open documents.Set) (inEditor, onDisk patch.Patch, err error) {
	for _, c := range p {
		document, isOpen := open[filepath.Join(root, c.Path)]
		switch {
		case isOpen && !s.editor.applyEdit:
			return nil, nil, fmt.Errorf("this editor takes no edits from a server; save and close %s, so that it can be changed on disk", c.Path)
		case isOpen && !c.Deleted && document.Misread():
			return nil, nil, fmt.Errorf("%s is not UTF-8, and saving it as the editor has read it would lose characters; close it, or reopen it in its own encoding", c.Path)
		case !s.editor.applyEdit, (c.Created || c.Deleted) && !s.editor.fileOperations, !isOpen && !documents.SurvivesOpening(c.Before):
			onDisk = append(onDisk, c)
		default:
			inEditor = append(inEditor, c)
		}
	}
	return inEditor, onDisk, nil
}

func (s *server) sendEdit(project *agent.Project, label string, p patch.Patch, open documents.Set) error {
	// Once the edit is out it cannot be cancelled, so the answer is awaited either way.
	asked, cancel := context.WithTimeout(s.ctx, time.Minute)
	defer cancel()
	answer, err := s.client.ApplyEdit(asked, &protocol.ApplyWorkspaceEditParams{Label: new(escapeLinks(label)), Edit: s.workspaceEdit(project.Root(), p, open)})
	if err != nil {
		return fmt.Errorf("the editor did not take the edit: %w", err)
	}
	if err := s.confirmEdit(project, p, open, answer); err != nil {
		return err
	}
	closed := slices.DeleteFunc(slices.Clone(p), func(c patch.Change) bool {
		_, isOpen := open[filepath.Join(project.Root(), c.Path)]
		return isOpen || c.Deleted
	})
	// Our own clients can see what is unsaved, and say so themselves.
	if len(closed) > 0 && !s.editor.Events {
		s.show(protocol.MessageTypeInfo, "changed files that were closed, and may be unsaved: "+lines.Some(closed.Paths(), ", "))
	}
	return nil
}

// confirmEdit goes by the text that results, not by the answer alone: Neovim
// says "applied" of a stale edit that it skipped, and VS Code gives no reason
// for refusing one.
func (s *server) confirmEdit(project *agent.Project, p patch.Patch, before documents.Set, answer *protocol.ApplyWorkspaceEditResult) error {
	ctx, cancel := context.WithTimeout(s.ctx, echo)
	defer cancel()
	moved := func() bool { return !project.Fits(p, s.docs.Texts) }
	if answer == nil || !answer.Applied {
		if s.docs.Await(ctx, moved) {
			return agent.ErrChanged
		}
		if answer != nil && answer.FailureReason != nil {
			return errors.New("the editor refused the edit: " + *answer.FailureReason)
		}
		return errors.New("the editor refused the edit")
	}
	var watched patch.Patch
	for _, c := range p {
		if _, open := before[filepath.Join(project.Root(), c.Path)]; open && !c.Deleted {
			watched = append(watched, c)
		}
	}
	arrived := func() bool {
		now := s.docs.Texts()
		_, missing := watched.Inverse().Carry(func(path string) (string, bool) {
			text, open := now[filepath.Join(project.Root(), path)]
			return text, open
		})
		return missing == ""
	}
	// With no newer text at all, the edit cannot have been stale.
	if !s.docs.Await(ctx, arrived) && !project.Fits(watched, s.docs.Texts) {
		return agent.ErrChanged
	}
	// A file that the editor opened for the edit comes with its old text first, which no check should see.
	s.docs.Await(ctx, func() bool {
		now := s.docs.All()
		return !slices.ContainsFunc(p, func(c patch.Change) bool {
			d, open := now[filepath.Join(project.Root(), c.Path)]
			return open && !c.Deleted && d.Text == strings.TrimPrefix(c.Before, lines.BOM)
		})
	})
	return nil
}

func (s *server) workspaceEdit(root string, p patch.Patch, open documents.Set) (edit protocol.WorkspaceEdit) {
	for _, c := range p {
		path := filepath.Join(root, c.Path)
		u := s.uriOf(path, open)
		switch {
		case c.Deleted:
			edit.DocumentChanges = append(edit.DocumentChanges, &protocol.DeleteFile{Kind: "delete", URI: u})
			continue
		case c.Created:
			edit.DocumentChanges = append(edit.DocumentChanges, &protocol.CreateFile{Kind: "create", URI: u})
		}
		document, isOpen := open[path]
		mapper := documents.NewMapper(c.Before, !isOpen)
		versioned := &protocol.TextDocumentEdit{}
		if versioned.TextDocument.URI = u; isOpen {
			versioned.TextDocument.Version = &document.Version
		}
		var plain []protocol.TextEdit
		for _, e := range c.Edits() {
			one := protocol.TextEdit{Range: mapper.Range(e.Start, e.End), NewText: strings.ToValidUTF8(e.New, "\ufffd")}
			plain, versioned.Edits = append(plain, one), append(versioned.Edits, &one)
		}
		if s.editor.documentChanges {
			edit.DocumentChanges = append(edit.DocumentChanges, versioned)
			continue
		}
		if edit.Changes == nil {
			edit.Changes = map[uri.URI][]protocol.TextEdit{}
		}
		edit.Changes[u] = plain
	}
	return edit
}
