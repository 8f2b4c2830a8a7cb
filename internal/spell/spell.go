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
	asTyped, asMeant := []rune(typed), []rune(meant)
	a, b := []rune(strings.ToLower(typed)), []rune(strings.ToLower(meant))
	// row holds the cost of each start of meant, for the start of typed so far. last and before are earlier rows.
	width := len(b) + 1
	rows := make([]int, 3*width)
	before, last, row := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range row {
		row[j] = j * Keystroke
	}
	for i := range a {
		before, last, row = last, row, before
		row[0] = (i + 1) * Keystroke
		extra := Keystroke
		if i > 0 && a[i] == a[i-1] {
			extra = doubled
		}
		for j := range b {
			row[j+1] = min(last[j+1]+extra, row[j]+Keystroke)
			switch {
			case asTyped[i] == asMeant[j]:
				row[j+1] = min(row[j+1], last[j])
			case a[i] == b[j]:
				row[j+1] = min(row[j+1], last[j]+wrongCase)
			case last[j]+besideLetter < row[j+1] && beside(a[i], b[j]):
				row[j+1] = last[j] + besideLetter
			default:
				row[j+1] = min(row[j+1], last[j]+wrongLetter)
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+Keystroke)
			}
		}
	}
	return row[len(b)]
}

// beside reports whether two letters are neighbours in a row of the commonest keyboard.
func beside(a, b rune) bool {
	const rows = "qwertyuiop asdfghjkl zxcvbnm"
	i, j := strings.IndexRune(rows, a), strings.IndexRune(rows, b)
	return i >= 0 && j >= 0 && (i == j+1 || j == i+1)
}

// longWord is the length from which a word may have two slips.
const longWord = 8

// Near reports whether typed is close enough to be a slip for meant, and at
// what cost. Short words get little slack: "x" is no slip for "y".
func Near(typed, meant string) (cost int, ok bool) {
	n, m := utf8.RuneCountInString(typed), utf8.RuneCountInString(meant)
	// Most names are ruled out here, which is what makes it quick to try all of a project's.
	slips := 1 + min(max(n, m)/longWord, 1)
	if n-m > 2 || m-n > 2 || bits.OnesCount64(letters(typed)^letters(meant)) > 2*slips || typed == meant {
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
	case longest < longWord:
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
