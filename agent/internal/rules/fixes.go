package rules

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// Suggested returns the fixes that a tool attached to a problem, in its own order.
func Suggested(p problem.Problem, read func(file string) string) (moves []Move) {
	for rank, fix := range p.Fixes {
		if move, ok := ToolMove(p, fix, rank, read); ok {
			moves = append(moves, move)
		}
	}
	return moves
}

// ToolMove makes a move of a tool's fix. It reports false for one that does not fit the files.
func ToolMove(p problem.Problem, fix problem.Fix, rank int, read func(file string) string) (Move, bool) {
	move := Move{Title: fix.Title, Edits: patch.Edits{}, Cost: ToolCost + rank, Concern: fix.Concern, FromTool: true}
	var unknown string
	for file, edits := range fix.Edits {
		text := read(file)
		for _, e := range edits {
			if e.Start < 0 || e.Start > e.End || e.End > len(text) {
				return Move{}, false
			}
			if typed := text[e.Start:e.End]; p.Category.Unresolved() && names(p, typed) && plain(e.New) {
				move.Meant, unknown = e.New, typed
			}
			if gone := deleted(text, e); gone != "" && p.Category != problem.UnusedImport &&
				move.Concern.Grade() != policy.Refused {
				move.Concern = policy.Removes.Says("The fix deletes a statement from %s; make sure that nothing "+
					"needs it, and that the slip is not in it or above it: %s", file, lines.Clip(lines.First(gone), 80))
			}
		}
		move.Edits[file] = WithLineEnds(text, edits)
	}
	if !move.Concern.Sure() {
		move.Cost = DoubtedCost + rank
	}
	switch {
	case move.Meant == "":
	case !stranger(unknown, move.Meant):
		move = move.Vouched()
	case move.Concern.Grade() != policy.Refused:
		move.Cost, move.Concern = DoubtedCost+rank, policy.Guess.Says(
			"%s is only the compiler's guess for %s; make sure that it was meant.", move.Meant, unknown)
	}
	return move, len(move.Edits) > 0
}

// names reports whether a word is a problem's symbol, or a part of the path that is.
func names(p problem.Problem, word string) bool {
	return slices.Contains(strings.FieldsFunc(p.Symbol, func(r rune) bool { return !lex.IsName(r) }), word)
}

// Vouched returns a tool's move for which the rules have evidence of their own. The tool's own doubt then goes.
func (m Move) Vouched() Move {
	if m.Concern.Kind == policy.Unsure {
		m.Concern, m.Cost = policy.Concern{}, m.Cost+ToolCost-DoubtedCost
	}
	return m
}

// idle matches a statement that does nothing, or an import. Package imports says whether one of those may go.
var idle = regexp.MustCompile(`^(pass$|(use|import|from) |[;{}()\s]*$)`)

// deleted returns the statement that an edit takes away, if it puts nothing in its place.
func deleted(text string, e patch.Edit) string {
	gone := strings.TrimSpace(text[e.Start:e.End])
	if now := strings.TrimSpace(e.New); now != "" && now != "pass" || idle.MatchString(gone) {
		return ""
	}
	start := e.Start + strings.Index(text[e.Start:e.End], gone)
	before, after := text[strings.LastIndexByte(text[:start], '\n')+1:start], lines.Text(text[start+len(gone):], 1)
	after = strings.TrimLeft(after, "; \t")
	ends := after == "" || strings.HasPrefix(after, "//") || strings.HasPrefix(after, "#")
	if strings.Contains(gone, ";") || strings.TrimSpace(before) == "" && ends {
		return gone
	}
	return ""
}

func plain(name string) bool { return name != "" && strings.TrimFunc(name, lex.IsName) == "" }

// stranger reports whether a name is too far off for a slip of the fingers.
// A sibling of the name that was meant compiles just as well.
func stranger(typed, name string) bool {
	_, near := spell.Near(typed, name)
	return !near && (spell.Cost(typed, name) > spell.Keystroke*3/2 || len(typed) < 2)
}

// Reader reads each file of a tree once. One that is missing is empty.
func Reader(tree *shadow.Tree) func(file string) string {
	texts := map[string]string{}
	return func(file string) string {
		if _, read := texts[file]; !read {
			texts[file], _ = tree.Read(file)
		}
		return texts[file]
	}
}
