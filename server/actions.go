package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"selfrepair/internal/problem"
	"selfrepair/server/internal/documents"
)

// A diagnostic is one from the editor, read leniently: another tool's oddity
// must not cost the user our action.
type diagnostic struct {
	Range    protocol.Range `json:"range"`
	Severity int            `json:"severity,omitempty"`
	Source   string         `json:"source,omitempty"`
	Code     string         `json:"code,omitempty"`
	Message  string         `json:"message"`
}

func (d *diagnostic) UnmarshalJSON(data []byte) error {
	type position struct{ Line, Character float64 }
	var loose struct {
		Range         struct{ Start, End position }
		Severity      int
		Source        string
		Code, Message any
	}
	_ = json.Unmarshal(data, &loose) // fields of the wrong type stay empty
	clamp := func(p position) protocol.Position {
		return protocol.Position{Line: uint32(min(max(p.Line, 0), 1<<30)), Character: uint32(min(max(p.Character, 0), 1<<30))}
	}
	text := func(value any) string {
		if object, ok := value.(map[string]any); ok {
			value = object["value"]
		}
		return fmt.Sprint(cmp.Or(value, any("")))
	}
	*d = diagnostic{protocol.Range{Start: clamp(loose.Range.Start), End: clamp(loose.Range.End)}, loose.Severity, loose.Source, text(loose.Code), text(loose.Message)}
	return nil
}

// serious reports whether it is an error or a warning. One with no severity is an error.
func (d diagnostic) serious() bool {
	return d.Severity <= int(protocol.DiagnosticSeverityWarning) && d.Message != ""
}

func (d diagnostic) isError() bool { return d.Severity <= int(protocol.DiagnosticSeverityError) }

type codeActionParams struct {
	TextDocument struct{ URI uri.URI }
	Range        protocol.Range
	Context      struct {
		Diagnostics []diagnostic
		Only        []string
	}
}

// codeAction offers one action, from memory alone: editors ask on every cursor move.
func (s *server) codeAction(_ context.Context, params *codeActionParams) (any, error) {
	actions := []protocol.CodeAction{}
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, string(protocol.CodeActionKindQuickFix)) && !slices.Contains(only, "") {
		return actions, nil
	}
	path := s.docs.Path(params.TextDocument.URI)
	s.mu.Lock()
	p := s.knownProject(path)
	var diagnostics []diagnostic
	var fix, waiting *prepared
	if p != nil {
		diagnostics = p.diagnosticsAt(path, params.Range, params.Context.Diagnostics)
		fix, waiting = p.preparedFor(path, diagnostics), p.prepared
	}
	s.mu.Unlock()
	title, arg := "Self-repair this problem", argument{URI: params.TextDocument.URI, Diagnostics: diagnostics}
	if fix == nil && waiting != nil && !slices.ContainsFunc(diagnostics, diagnostic.isError) && p.finishes(waiting, path, params.Range) {
		fix, arg.Diagnostics, arg.Scope = waiting, nil, changeScope
	}
	switch {
	case fix != nil:
		title = "Self-repair: " + escapeLinks(fix.Result.Title)
	case len(diagnostics) == 0:
		return actions, nil
	case len(diagnostics) > 1:
		title = fmt.Sprintf("Self-repair these %d problems", len(diagnostics))
	}
	data, err := json.Marshal(arg)
	command := protocol.Command{Title: title, Command: repairCommand, Arguments: []protocol.LSPAny{data}}
	if !s.editor.actionLiterals {
		return []protocol.Command{command}, err
	}
	return append(actions, protocol.CodeAction{Title: title, Kind: new(protocol.CodeActionKindQuickFix), Command: command}), err
}

// changeScope is that of the action on a changed declaration, or on a use that was mended by hand.
const changeScope = "change"

// finishes reports whether a fix follows what the user wrote in a range, and the file is still as it was then.
func (p *project) finishes(fix *prepared, path string, at protocol.Range) bool {
	return slices.ContainsFunc(fix.Result.Finishes, func(place problem.Place) bool {
		return filepath.Join(p.root, place.Path) == path && int(at.Start.Line) < place.Line && place.Line <= int(at.End.Line)+1
	}) && p.server.docs.Texts()[path] == fix.texts[path]
}

// diagnosticsAt returns the errors and warnings that an action in a range is
// about. Neovim passes only ours, and other editors none at all, so those that
// the server knows of count too. The caller holds mu.
func (p *project) diagnosticsAt(path string, at protocol.Range, passed []diagnostic) []diagnostic {
	diagnostics := slices.DeleteFunc(passed, func(d diagnostic) bool { return !d.serious() })
	if len(diagnostics) > 0 {
		return diagnostics
	}
	inRange := func(r protocol.Range) bool { return r.Start.Line <= at.End.Line && at.Start.Line <= r.End.Line }
	for _, d := range p.server.foreign[path] {
		if inRange(d.Range) {
			diagnostics = append(diagnostics, d)
		}
	}
	if len(diagnostics) > 0 {
		return diagnostics
	}
	for _, sh := range p.shown[path] {
		if inRange(sh.at) {
			diagnostics = append(diagnostics, diagnostic{Range: sh.at, Source: source, Message: sh.message()})
		}
	}
	return diagnostics
}

// problemsOf turns the editor's diagnostics of one file into the agent's problems.
// It also reports whether any of them needs a check that waits to be asked for.
func (p *project) problemsOf(path, rel string, diagnostics []diagnostic) (problems []problem.Problem, asked bool) {
	s := p.server
	text, onDisk := textOf(path, s.docs.Texts())
	mapper := documents.NewMapper(text, onDisk)
	s.mu.Lock()
	ours := p.shown[path]
	s.mu.Unlock()
	for _, d := range diagnostics {
		one := problem.Problem{Path: rel, Check: cmp.Or(d.Source, "the editor"), Code: d.Code, Message: d.Message, Severity: problem.Error}
		if !d.isError() {
			one.Severity = problem.Warning
		}
		if i := slices.IndexFunc(ours, func(sh shown) bool { return sh.message() == d.Message }); i >= 0 && d.Source == source {
			one, asked = ours[i].problem, asked || ours[i].asked
		} else if d.Source == source {
			one.Check = "" // one of ours that is no longer on show
		}
		if one.Path != "" {
			one.SetRange(text, mapper.Offset(d.Range.Start), mapper.Offset(d.Range.End))
		}
		problems = append(problems, one)
	}
	return problems, asked
}
