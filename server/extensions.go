package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/run"
)

// This file has the selfrepair/* methods, which only our own clients use. docs/protocol.md describes them.

// extensions are those that the client has announced.
type extensions struct{ Preview, Events, Status, Model, QuickFixes, Undos bool }

const offeredExtensions = `{"selfrepair":{"version":1,"diagnostics":true,"options":true,"preview":true,"events":true,"status":true,` +
	`"model":true,"quickFixes":true,"undos":true,"models":true}}`

// A changedFile is one file of a patch. Only a preview has its texts.
type changedFile struct {
	URI    uri.URI `json:"uri"`
	Path   string  `json:"path"`
	Before *string `json:"before,omitempty"`
	After  *string `json:"after,omitempty"`
	Diff   string  `json:"diff,omitempty"`
}

func (p *project) filesOf(change patch.Patch, withTexts bool) []changedFile {
	files, open := []changedFile{}, p.server.docs.All()
	for _, c := range change {
		f := changedFile{URI: p.server.uriOf(filepath.Join(p.root, c.Path), open), Path: c.Path}
		if withTexts {
			f.Before, f.After = new(strings.TrimPrefix(c.Before, lines.BOM)), new(strings.TrimPrefix(c.After, lines.BOM))
			f.Diff = patch.Patch{c}.Diff()
		}
		files = append(files, f)
	}
	return files
}

type previewParams struct {
	RunID   string        `json:"runId"`
	Message string        `json:"message"`
	Outcome run.Outcome   `json:"outcome"`
	Doubts  []string      `json:"doubts"`
	Diff    string        `json:"diff"`
	Files   []changedFile `json:"files"`
}

type resultParams struct {
	Type    int           `json:"type"`
	Message string        `json:"message"`
	Result  run.Result    `json:"result"`
	Root    uri.URI       `json:"root"`
	Files   []changedFile `json:"files"`
	// Setting is the one that the message names, and Resumable is set if going on with the run may get further.
	Setting   string `json:"setting,omitempty"`
	Resumable bool   `json:"resumable,omitempty"`
}

// forward passes a run's event on. Its end goes out as selfrepair/result instead.
func (s *server) forward(runID string, e run.Event) {
	switch event := e.(type) {
	case run.Data:
		e = run.Data{Text: escapeLinks(event.Text)}
	case run.Running:
		event.Check, event.Diff = escapeLinks(event.Check), escapeLinks(event.Diff)
		e = event
	case run.Build:
		event.Message = escapeLinks(event.Message)
		e = event
	}
	if _, done := e.(run.Done); s.editor.Events && !done {
		_ = s.conn.Notify(s.ctx, "selfrepair/event", map[string]any{"runId": runID, "kind": e.Kind(), "payload": e})
	}
}

type forwardedParams struct {
	URI         uri.URI
	Diagnostics []diagnostic
}

// forwardedDiagnostics takes other tools' diagnostics for a file.
func (s *server) forwardedDiagnostics(params *forwardedParams) error {
	path := s.docs.Path(params.URI)
	diagnostics := slices.DeleteFunc(params.Diagnostics, func(d diagnostic) bool { return !d.serious() || d.Source == source })
	diagnostics = slices.Clone(diagnostics[:min(len(diagnostics), maxPerFile)]) // a mere slice would keep them all
	s.publishing.Lock()
	defer s.publishing.Unlock()
	s.mu.Lock()
	p, same := s.knownProject(path), slices.Equal(s.foreign[path], diagnostics)
	if s.foreign[path] = diagnostics; len(diagnostics) == 0 {
		delete(s.foreign, path)
	}
	// Publishing makes the editor report a change of diagnostics, which must not go round for ever.
	again := !same && p != nil && len(p.shown[path]) > 0
	s.mu.Unlock()
	if again {
		p.send(path)
	}
	return nil
}

// changeOptions replaces the initializationOptions.
func (s *server) changeOptions(params *struct{ Options json.RawMessage }) error {
	options, err := config.JSONLayer(optionsName, params.Options, false)
	if err == nil {
		s.mu.Lock()
		s.options = options
		s.mu.Unlock()
		s.wakeAll()
	}
	return err
}

type modelTextParams struct{ Stream, Text string }

func (s *server) modelText(params *modelTextParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.streams[params.Stream] <- params.Text:
	default: // the words are only for show, and the answer has them all
	}
	return nil
}

// editorModel returns the way to ask the editor's own model, or nil.
func (s *server) editorModel(project *agent.Project) func(context.Context, []agent.Message, int, func(string)) (string, error) {
	if !s.editor.Model {
		return nil
	}
	return func(ctx context.Context, messages []agent.Message, maxTokens int, text func(string)) (string, error) {
		id, words := uuid.NewString(), make(chan string, 1024)
		s.mu.Lock()
		s.streams[id] = words
		s.mu.Unlock()
		var answer struct{ Text string }
		var err error
		go func() {
			params := map[string]any{"stream": id, "model": project.Settings().Model.Name, "messages": messages, "maxTokens": maxTokens}
			err = protocol.Call(ctx, s.conn, "selfrepair/model", params, &answer)
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.streams, id)
			close(words)
		}()
		for piece := range words {
			text(piece)
		}
		if err != nil && !errors.Is(err, context.Canceled) {
			err = fmt.Errorf("the editor's model failed: %w", err)
		}
		return answer.Text, err
	}
}

// The states of a status, the most pressing last.
const (
	idle      = "idle"
	untrusted = "untrusted"
	resting   = "resting"
	paused    = "paused"
	checking  = "checking"
	repairing = "repairing"
)

type status struct {
	State    string `json:"state"`
	Problems int    `json:"problems"`
	// Prepared is the title of a fix that is ready.
	Prepared string `json:"prepared,omitempty"`
	// Unchecked lists the extensions of the source files that no check reads.
	Unchecked string `json:"unchecked,omitempty"`
}

func (p *project) setState(state string) {
	p.server.mu.Lock()
	p.state = state
	p.server.mu.Unlock()
	p.server.announce()
}

// announce tells the editor where things stand, if that has changed.
func (s *server) announce() {
	order := []string{idle, untrusted, resting, paused, checking, repairing}
	now := status{State: idle}
	raise := func(state string, holds bool) {
		if holds && slices.Index(order, state) > slices.Index(order, now.State) {
			now.State = state
		}
	}
	s.publishing.Lock()
	defer s.publishing.Unlock()
	s.mu.Lock()
	raise(paused, s.paused)
	var unchecked []string
	for _, p := range s.projects {
		unchecked = append(unchecked, p.unchecked...)
		raise(p.state, true)
		raise(repairing, len(p.asked) > 0)
		for _, all := range p.shown {
			now.Problems += len(all)
		}
		if p.prepared != nil {
			now.Prepared = max(now.Prepared, escapeLinks(p.prepared.Result.Title))
		}
	}
	slices.Sort(unchecked)
	now.Unchecked = strings.Join(slices.Compact(unchecked), ", ")
	news := now != s.status
	s.status = now
	if news && now.State != checking && now.State != repairing {
		s.slim.Reset(slimAfter)
	} else if news {
		s.slim.Stop()
	}
	s.mu.Unlock()
	if news && s.editor.Status {
		_ = s.conn.Notify(s.ctx, "selfrepair/status", now)
	}
}
