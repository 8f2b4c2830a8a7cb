package rules

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"selfrepair/internal/patch"
	"selfrepair/internal/spell"
)

// A Move is one possible correction of a slip, inside one file.
type Move struct {
	Title string
	Edits []patch.Edit
	Cost  int
	// Typed and Meant are set for a respelling.
	Typed, Meant string
	// Doubt, when set, is why a person should see the move first.
	Doubt string
}

// Respellings returns the moves that turn the word typed at an offset into one
// of the names that it may be a slip for, cheapest first.
func Respellings(typed string, offset int, names []string) []Move {
	var moves []Move
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if cost, ok := spell.Near(typed, name); ok && !renumbers(typed, name) {
			moves = append(moves, Move{
				Title: typed + " → " + name,
				Edits: []patch.Edit{{Start: offset, End: offset + len(typed), New: name}},
				Cost:  cost, Typed: typed, Meant: name,
			})
		}
	}
	slices.SortStableFunc(moves, func(a, b Move) int { return cmp.Compare(a.Cost, b.Cost) })
	return moves
}

// renumbers reports whether two names differ in their digits alone. Names such
// as step1 and step2 are siblings, and one is no misspelling of the other.
func renumbers(a, b string) bool {
	letters := func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}
	return strings.Map(letters, a) == strings.Map(letters, b)
}
