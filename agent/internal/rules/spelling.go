package rules

import (
	"cmp"
	"slices"

	"selfrepair/internal/spell"
)

// Respell is the move that puts a name in the place of the word typed at an offset.
func (f *File) Respell(typed string, offset int, meant string) Move {
	move := f.Replace(typed+" → "+meant, offset, offset+len(typed), meant)
	move.Meant = meant
	move.Cost, _ = spell.Near(typed, meant)
	return move
}

// Respellings turns the word typed at an offset into each of the names that it may be a slip for.
func (f *File) Respellings(typed string, offset int, names []string) (moves []Move) {
	for _, name := range Likes(typed, names) {
		moves = append(moves, f.Respell(typed, offset, name))
	}
	return moves
}

// Likes returns the names that typed may be a slip for, the likeliest first.
func Likes(typed string, names []string) (likes []string) {
	costs := map[string]int{}
	for _, name := range names {
		if cost, near := spell.Near(typed, name); near && !spell.Renumbers(typed, name) {
			likes, costs[name] = append(likes, name), cost
		}
	}
	slices.SortFunc(likes, func(a, b string) int { return cmp.Or(cmp.Compare(costs[a], costs[b]), cmp.Compare(a, b)) })
	return slices.Compact(likes)
}
