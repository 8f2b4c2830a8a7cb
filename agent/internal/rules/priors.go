package rules

import (
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

const (
	// swallowedCost is what a quote costs more for each mark that it takes into a string.
	swallowedCost = 6
	// doubledGain is what it costs less to remove a mark that was struck twice.
	doubledGain = 8
	// strayCost is for removing any other mark. Habits favour that unduly, since less code is less surprising.
	strayCost = 12
	// cutCallCost is for a closer that parts a name from its arguments, as in f(g)(x).
	cutCallCost = 12
	// runGain is for a closer that lengthens a run of them, which is where people lose count.
	runGain = 4
	// alignedGain is for a mark that takes the place of one odd space of indentation.
	alignedGain = 20
	// prefixGain is for a quote that parts a string's prefix from a word, which together make no word.
	prefixGain = 32
)

// reweigh adds what habits cannot see: which slips people make, and that a quote
// which hides much code leaves nothing to find odd.
func (g Grammar) reweigh(text string, moves []Move) []Move {
	marks := func(line string) (n int) {
		for _, t := range g.Syntax.Code(line) {
			if t.Kind == lex.Mark {
				n++
			}
		}
		return n
	}
	for i, m := range moves {
		e := m.Edits[0]
		if e.New == "" && e.End == e.Start+1 {
			if mark := text[e.Start:e.End]; strings.HasPrefix(text[e.End:], mark) || strings.HasSuffix(text[:e.Start], mark) {
				// Groups within groups begin with two brackets on purpose.
				if before := strings.TrimRight(text[:e.Start], "("); mark == "(" && before != "" && !lex.IsName(rune(before[len(before)-1])) {
					moves[i].Cost += doubledGain
				} else {
					moves[i].Cost -= doubledGain
				}
			} else {
				moves[i].Cost += strayCost
				if closerOf[mark] != "" {
					moves[i].Doubt = "The patch removes a " + mark + " whose partner may be what is missing."
				}
			}
		}
		if rest := text[e.End:]; e.New == "," && len(rest) > 2 && rest[:2] == "  " && lex.IsName(rune(rest[2])) {
			moves[i].Doubt = "The gap where the patch adds a comma may have held an operator."
		}
		line := lines.Of(text, e.Start)
		if start, _ := lines.Span(text, line); len(e.New) == 1 && e.Start == oddSpace(text, start) {
			moves[i].Cost -= alignedGain
		}
		moves[i].Cost += closerCost(text, e)
		if len(e.New) == 1 && strings.Contains(g.Syntax.Quotes, e.New) {
			if e.Start > 0 && lex.IsName(rune(text[e.Start-1])) && e.Start < len(text) && lex.IsName(rune(text[e.Start])) {
				moves[i].Cost -= prefixGain
			}
			after, _ := Splice(text, m.Edits...)
			moves[i].Cost += swallowedCost * (marks(lines.Text(text, line)) - marks(lines.Text(after, line)))
		}
	}
	return moves
}

// oddSpace returns the offset of the last space of a line's indentation, if that
// is odd and the line above is not indented alike, or else -1.
func oddSpace(text string, start int) int {
	line := lines.Of(text, start)
	indent := lines.Indent(lines.Text(text, line))
	if (len(indent)-len(strings.TrimRight(indent, " ")))%2 == 0 || line > 1 && lines.Indent(lines.Text(text, line-1)) == indent {
		return -1
	}
	return start + len(indent) - 1
}

// closerCost weighs where an edit adds a closing bracket.
func closerCost(text string, e patch.Edit) int {
	if e.New != ")" && e.New != "]" || e.Start == 0 || e.Start != e.End {
		return 0
	}
	before, after := text[:e.Start], text[e.End:]
	switch named := lex.IsName(rune(before[len(before)-1])); {
	case strings.HasSuffix(before, e.New) || strings.HasPrefix(after, e.New):
		return -runGain
	case named && e.New == ")" && strings.HasPrefix(after, "("):
		return cutCallCost
	}
	return 0
}
