package rules

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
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
		}
		move.Edits[file] = WithLineEnds(text, edits)
	}
	if move.Concern.Sure() && move.Meant != "" && stranger(unknown, move.Meant) {
		move.Concern = policy.Guess.Says(
			"%s is only the compiler's guess for %s; make sure that it was meant.", move.Meant, unknown)
	}
	if !move.Concern.Sure() {
		move.Cost = DoubtedCost + rank
	}
	return move, len(move.Edits) > 0
}

// names reports whether a word is a problem's symbol, or a part of the path that is.
func names(p problem.Problem, word string) bool {
	return slices.Contains(strings.FieldsFunc(p.Symbol, func(r rune) bool { return !lex.IsName(r) }), word)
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
