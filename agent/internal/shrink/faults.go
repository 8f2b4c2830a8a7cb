package shrink

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// Faults remembers what the checks have found fault with, in any state of a run. The zero value is ready.
type Faults struct {
	// lines has those of each file by their text, which stays as the lines above them shift.
	lines   map[string]map[string]bool
	symbols map[string]bool
}

// Add notes the problems of one state.
func (f *Faults) Add(problems []problem.Problem, read func(path string) (string, bool)) {
	if f.lines == nil {
		f.lines, f.symbols = map[string]map[string]bool{}, map[string]bool{}
	}
	for _, p := range problems {
		text, _ := read(p.Path)
		if f.lines[p.Path] == nil {
			f.lines[p.Path] = map[string]bool{}
		}
		f.lines[p.Path][strings.TrimSpace(lines.Text(text, p.Line))] = p.Line > 0
		if cause, shared := p.Cause(); shared {
			f.symbols[cause.Symbol[strings.LastIndexByte(cause.Symbol, '.')+1:]] = true
		}
	}
}

// In reports whether a file has had a problem.
func (f *Faults) In(path string) bool { return f.lines[path] != nil }

// OnLines reports whether any of some lines of a file has had one.
func (f *Faults) OnLines(path, text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && f.lines[path][line] {
			return true
		}
	}
	return false
}

// Explain reports whether a hunk changes a line that had a problem, or another use of the name that one was about.
func (f *Faults) Explain(c patch.Change, hunk patch.Edit) bool {
	before := c.Before[hunk.Start:hunk.End]
	names := strings.FieldsFunc(before, func(r rune) bool { return !lex.IsName(r) })
	return f.OnLines(c.Path, before) ||
		!c.Deleted && slices.ContainsFunc(names, func(name string) bool { return f.symbols[name] })
}
