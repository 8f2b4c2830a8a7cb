// Package spell measures how likely one word is a slip of the hand for another.
package spell

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Keystroke is the cost of one missing, extra or swapped letter. A wrong letter
// costs a little more, since it is also how two different names differ, and a
// wrong case much less.
const Keystroke = 10

const (
	doubled      = 9
	besideLetter = 11
	wrongLetter  = 13
	wrongCase    = 3
)

// Cost is the cheapest way to edit typed into meant.
func Cost(typed, meant string) int {
	a, b := []rune(strings.ToLower(typed)), []rune(strings.ToLower(meant))
	asTyped, asMeant := []rune(typed), []rune(meant)
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = (i + j) * Keystroke
				continue
			}
			change := 0
			if a[i-1] != b[j-1] {
				if change = wrongLetter; beside(a[i-1], b[j-1]) {
					change = besideLetter
				}
			} else if asTyped[i-1] != asMeant[j-1] {
				change = wrongCase
			}
			extra := Keystroke
			if i > 1 && a[i-1] == a[i-2] {
				extra = doubled
			}
			d[i][j] = min(d[i-1][j]+extra, d[i][j-1]+Keystroke, d[i-1][j-1]+change)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+Keystroke)
			}
		}
	}
	return d[len(a)][len(b)]
}

// beside reports whether two letters are neighbours in a row of the commonest keyboard.
func beside(a, b rune) bool {
	const rows = "qwertyuiop asdfghjkl zxcvbnm"
	i, j := strings.IndexRune(rows, a), strings.IndexRune(rows, b)
	return i >= 0 && j >= 0 && (i == j+1 || j == i+1)
}

// Near reports whether typed is close enough to be a slip for meant, and at
// what cost. Short words get little slack: "x" is no slip for "y".
func Near(typed, meant string) (cost int, ok bool) {
	n, m := utf8.RuneCountInString(typed), utf8.RuneCountInString(meant)
	// Most names are ruled out here, which is what makes it quick to try all of a project's.
	if n-m > 2 || m-n > 2 || bits.OnesCount64(letters(typed)^letters(meant)) > 4 || typed == meant {
		return 0, false
	}
	if strings.EqualFold(typed, meant) {
		return min(Cost(typed, meant), doubled-1), true
	}
	cost = Cost(typed, meant)
	switch longest := max(n, m); {
	case longest < 3:
		return cost, cost <= Keystroke && len(meant) == 2 && len(typed) == 2
	case longest == 3:
		return cost, cost <= besideLetter
	case longest < 8:
		return cost, cost <= wrongLetter+wrongCase
	default:
		return cost, cost <= 2*Keystroke
	}
}

// letters is the set of a word's letters, whatever their case. A keystroke changes two of them at most.
func letters(word string) (set uint64) {
	for _, r := range word {
		set |= 1 << (unicode.ToLower(r) % 64)
	}
	return set
}

// Nearest returns the choice that is cheapest to reach from typed.
func Nearest(typed string, choices []string) string {
	best, lowest := "", 0
	for _, choice := range choices {
		if cost := Cost(typed, choice); best == "" || cost < lowest {
			best, lowest = choice, cost
		}
	}
	return best
}
