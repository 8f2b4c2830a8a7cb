package server

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"selfrepair/agent"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/server/internal/documents"
)

const (
	// quickFixWait is how long the editor waits for its other servers, and quickFixBudget how long a run does in all.
	quickFixWait   = 5 * time.Second
	quickFixBudget = 3 * quickFixWait
	// maxQuickFixLines is the most lines of a file that are asked about at once, and maxQuickFixes the most fixes for each.
	maxQuickFixLines = 100
	maxQuickFixes    = 20
)

// A borrowedAction is another server's code action, as that server gave it.
type borrowedAction struct {
	Line            int
	Source, Message string
	Encoding        protocol.PositionEncodingKind
	Action          struct {
		Title, Kind string
		IsPreferred bool
		Disabled    any
		Edit        struct {
			Changes         map[uri.URI][]borrowedEdit
			DocumentChanges []struct {
				// Kind is set for what creates, renames or deletes a file.
				Kind         string
				TextDocument struct{ URI uri.URI }
				Edits        []borrowedEdit
			}
		}
	}
}

type borrowedEdit struct {
	Range struct {
		Start, End struct{ Line, Character uint32 }
	}
	// A snippet has no NewText, or from some servers a format of its own.
	NewText          *string
	InsertTextFormat protocol.InsertTextFormat
}

// A borrower asks the editor's other servers for one run.
type borrower struct {
	*server
	project *agent.Project
	waited  time.Duration
}

// lender returns one run's way to the editor's other servers, or nil.
func (s *server) lender(project *agent.Project) agent.Lender {
	if !s.editor.QuickFixes {
		return nil
	}
	b := &borrower{server: s, project: project}
	return func(ctx context.Context, file string, at []int, read func(string) (string, bool)) (fixes []problem.QuickFix) {
		wanted := map[string][]int{file: at}
		if file == "" {
			wanted = b.markedLines()
		}
		for _, file := range slices.Sorted(maps.Keys(wanted)) {
			fixes = append(fixes, b.borrow(ctx, file, wanted[file], read)...)
		}
		return fixes
	}
}

// markedLines returns the lines of the project's files on which other tools report errors.
func (b *borrower) markedLines() map[string][]int {
	b.mu.Lock()
	defer b.mu.Unlock()
	marked := map[string][]int{}
	for path, diagnostics := range b.foreign {
		file, inside := b.project.Rel(path)
		for _, d := range diagnostics {
			if line := int(d.Range.Start.Line) + 1; inside && d.isError() && !slices.Contains(marked[file], line) {
				marked[file] = append(marked[file], line)
			}
		}
	}
	return marked
}

func (b *borrower) borrow(
	ctx context.Context, file string, at []int, read func(string) (string, bool),
) (fixes []problem.QuickFix) {
	document, open := b.docs.All()[filepath.Join(b.project.Root(), file)]
	if !open || b.waited >= quickFixBudget {
		return nil
	}
	before, began := b.docs.Texts(), time.Now()
	actions := b.ask(ctx, document.URI, at[:min(len(at), maxQuickFixLines)])
	b.waited += time.Since(began)
	after := b.docs.Texts()
	// The other server's positions hold only in a text that has stood still since it was checked.
	still := func(file string) (string, bool) {
		path := filepath.Join(b.project.Root(), file)
		checked, exists := read(file)
		now, _ := textOf(path, after)
		same := strings.TrimPrefix(now, lines.BOM) == strings.TrimPrefix(checked, lines.BOM)
		return checked, exists && same && before[path] == after[path]
	}
	if _, ok := still(file); !ok {
		return nil
	}
	count := map[int]int{}
	for _, a := range actions {
		if count[a.Line] >= maxQuickFixes {
			continue
		}
		if change := b.patchOf(a, still); len(change) > 0 {
			count[a.Line]++
			fixes = append(fixes, problem.QuickFix{
				Place: problem.Place{Path: file, Line: a.Line + 1}, Message: a.Message, Source: lines.Plain(a.Source),
				Title:     lines.Clip(lines.First(lines.Plain(a.Action.Title)), 200),
				Preferred: a.Action.IsPreferred, Patch: change,
			})
		}
	}
	return fixes
}

// ask returns what the editor has in time. One server's oddity costs only its own action.
func (b *borrower) ask(ctx context.Context, file uri.URI, at []int) (actions []borrowedAction) {
	ctx, cancel := context.WithTimeout(ctx, quickFixWait+2*time.Second)
	defer cancel()
	fromZero := make([]int, len(at))
	for i, line := range at {
		fromZero[i] = line - 1
	}
	var answer struct {
		Fixes []protocol.LSPAny `json:"fixes"`
	}
	params := map[string]any{"uri": file, "lines": fromZero, "waitMs": quickFixWait.Milliseconds()}
	if err := protocol.Call(ctx, b.conn, "selfrepair/quickFixes", params, &answer); err != nil {
		if ctx.Err() == nil {
			b.logOnce("the editor gave no quick fixes of its other servers: " + err.Error())
		}
		return nil
	}
	for _, data := range answer.Fixes {
		var a borrowedAction
		if json.Unmarshal(data, &a) == nil && slices.Contains(fromZero, a.Line) {
			actions = append(actions, a)
		}
	}
	return actions
}

// patchOf returns the edits of a quick fix. It returns none for any other action, and for one that
// cannot be taken whole as plain text in the project's files. An action's command is never run.
func (b *borrower) patchOf(a borrowedAction, read func(string) (string, bool)) patch.Patch {
	kind, _, _ := strings.Cut(a.Action.Kind, ".")
	if cmp.Or(kind, "quickfix") != "quickfix" || a.Action.Disabled != nil {
		return nil
	}
	changes := a.Action.Edit.Changes
	if len(a.Action.Edit.DocumentChanges) > 0 {
		changes = map[uri.URI][]borrowedEdit{}
	}
	for _, c := range a.Action.Edit.DocumentChanges {
		// A second list for a file would count from the text after the first.
		if _, again := changes[c.TextDocument.URI]; again || c.Kind != "" {
			return nil
		}
		changes[c.TextDocument.URI] = c.Edits
	}
	edits := patch.Edits{}
	for u, all := range changes {
		file, inside := b.project.Rel(b.docs.Path(u))
		if !inside {
			return nil
		}
		text, ok := read(file)
		if !ok {
			return nil
		}
		mapper := documents.NewMapper(text, true)
		for _, e := range all {
			if e.NewText == nil || e.InsertTextFormat == protocol.InsertTextFormatSnippet {
				return nil
			}
			start := mapper.OffsetIn(a.Encoding, protocol.Position(e.Range.Start))
			end := mapper.OffsetIn(a.Encoding, protocol.Position(e.Range.End))
			written := lines.WithEnd(*e.NewText, lines.EndAt(text, start))
			edits[file] = append(edits[file], patch.Edit{Start: start, End: end, New: written})
		}
	}
	change, _ := edits.Patch(read) // edits that overlap make no patch
	return change
}
