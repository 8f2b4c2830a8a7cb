package rules

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/spell"
)

const (
	// maxSuspects is how many lines are searched.
	maxSuspects = 7
	reach       = 120
	// Margin is the difference in cost below which two token edits are equally good.
	Margin = 3
	// The costs of what an edit leaves wrong, in the same bits as habits.
	unmatchedCost, askewCost, idleCost = 40, 12, 20
)

// A Search looks for the single token edit that makes a file parse: a bracket,
// comma, colon, semicolon or quote that is missing or extra, a misspelt keyword,
// or "=" mixed up with its kin. It looks at the parser's line and at those where
// brackets and indentation disagree.
type Search struct {
	Text     string
	Syntax   lex.Syntax
	Keywords []string
	// Offset is where the parser gave up, and End, if it is known, the end of what it blames.
	Offset, End int
	// Corpus is called only if there is more than one edit to choose from.
	Corpus func() *Corpus

	tokens []lex.Token
	lines  []int
}

// Moves returns the edits worth trying, in no order and with no costs. See Rank.
func (s *Search) Moves() []Move {
	s.tokens = s.Syntax.Code(s.Text)
	at := min(len(lex.Between(s.tokens, 0, s.Offset)), len(s.tokens)-1)
	if at < 0 {
		return nil
	}
	l := survey(s.Text, s.tokens, s.Syntax)
	offsets := []int{min(s.Offset, s.tokens[at].Start), s.tokens[max(at-1, 0)].Start}
	if start, _ := lines.Span(s.Text, lines.Of(s.Text, offsets[0])); start > 0 {
		offsets = append(offsets, s.tokens[max(len(lex.Between(s.tokens, 0, start))-1, 0)].Start)
	}
	if l.unmatched > 0 {
		offsets = append(offsets, s.nearest(l.suspects)...)
	}
	offsets = append(offsets, s.openerOf(at-1))
	// A parser may blame the start of an expression that goes wrong lines later.
	for _, t := range slices.Backward(lex.Between(s.tokens, s.Offset, max(s.Offset, s.End))) {
		offsets = append(offsets, t.Start)
	}
	var moves []Move
	for _, offset := range offsets {
		if line := lines.Of(s.Text, offset); !slices.Contains(s.lines, line) && len(s.lines) < maxSuspects {
			s.lines = append(s.lines, line)
			moves = append(moves, s.onLine(line)...)
		}
	}
	if l.unmatched > 0 && !s.Syntax.Indented {
		moves = append(moves, s.farBraces(s.nearest(l.suspects))...)
	}
	return moves
}

// openerOf returns the offset of the bracket that a token closes, or else its own.
func (s *Search) openerOf(i int) int {
	for depth := 0; i > 0; i-- {
		if isCloser(s.tokens[i].Text) {
			depth++
		} else if closerOf[s.tokens[i].Text] != "" {
			depth--
		}
		if depth <= 0 {
			break
		}
	}
	return s.tokens[max(i, 0)].Start
}

// nearest puts first the suspects that are likeliest: a file may have odd
// indentation of its own, far above the error.
func (s *Search) nearest(suspects []int) []int {
	first := 0
	for i, offset := range suspects {
		if lines.Of(s.Text, s.Offset)-lines.Of(s.Text, offset) > 300 && s.Offset < len(strings.TrimSpace(s.Text))-1 {
			first = i + 1
		}
	}
	return slices.Concat(suspects[first:], suspects[:first])
}

// uneven returns the brackets that would even out the file if one were added, and if one were removed.
func (s *Search) uneven() (missing, extra []string) {
	count := map[string]int{}
	for _, t := range s.tokens {
		if t.Kind == lex.Mark {
			count[t.Text]++
		}
	}
	for _, open := range []string{"(", "[", "{"} {
		if surplus := count[open] - count[closerOf[open]]; surplus > 0 {
			missing, extra = append(missing, closerOf[open]), append(extra, open)
		} else if surplus < 0 {
			missing, extra = append(missing, open), append(extra, closerOf[open])
		}
	}
	return missing, extra
}

var kin = map[string][]string{"=": {"==", ":=", "===", ":"}, "==": {"=", ":="}, ":=": {"=", "=="}, "===": {"="}, ";": {",", ":"}}

func (s *Search) onLine(line int) (moves []Move) {
	start, end := lines.Span(s.Text, line)
	// In a very long line, only the stretch at the error is searched.
	if end-start > 2*reach {
		start, end = max(start, min(s.Offset, end)-reach), min(end, max(s.Offset, start)+reach)
	}
	add := func(title string, from, to int, text string) {
		moves = append(moves, Move{Title: fmt.Sprintf("%s in line %d", title, line), Edits: []patch.Edit{{Start: from, End: to, New: text}}})
	}
	missing, extra := s.uneven()
	tokens := lex.Between(s.tokens, start, end)
	for i, t := range tokens {
		for _, mark := range append([]string{",", ":", ";"}, missing...) {
			add("add "+mark, t.End(), t.End(), mark)
			if (t.Start > start || isCloser(mark)) && (i == 0 || tokens[i-1].End() < t.Start) {
				add("add "+mark, t.Start, t.Start, mark)
			}
			// A mark that had a space on each side leaves both.
			if strings.HasPrefix(s.Text[t.End():], "  ") && i+1 < len(tokens) && tokens[i+1].Start == t.End()+2 {
				add("add "+mark, t.End()+1, t.End()+1, mark)
			}
			// A closer that began its line leaves the space that followed it.
			if i == 0 && isCloser(mark) && t.Start > start && oddSpace(s.Text, start) == t.Start-1 {
				add("add "+mark, t.Start-1, t.Start-1, mark)
			}
			// Spacing survives a lost brace, unless the editor has trimmed the line.
			if mark == "{" || mark == "}" {
				if strings.HasPrefix(s.Text[t.End():], " ") {
					add("add "+mark, t.End()+1, t.End()+1, mark)
				} else {
					add("add "+mark, t.End(), t.End(), " "+mark)
				}
			}
			// Without the mark between them, two words run together.
			for cut := 1; (t.Kind == lex.Name || t.Kind == lex.Number) && cut < len(t.Text) && !isCloser(mark) && mark != ";" && mark != ","; cut++ {
				if s.runTogether(t.Text[:cut], t.Text[cut:]) {
					add("add "+mark, t.Start+cut, t.Start+cut, mark)
				}
			}
		}
		if t.Kind == lex.Mark && (slices.Contains(extra, t.Text) || strings.Contains(",;:\"'`", t.Text)) {
			if len(tokens) == 1 && strings.TrimSpace(s.Text[start:end]) == t.Text {
				next, _ := lines.Span(s.Text, line+1)
				add("remove "+t.Text, start, next, "")
			} else if !s.joins(tokens, i) {
				add("remove "+t.Text, t.Start, t.End(), "")
			}
		} else if t.Text == "::" {
			add("remove :", t.Start, t.Start+1, "")
		}
		for _, other := range kin[t.Text] {
			add(t.Text+" → "+other, t.Start, t.End(), other)
		}
		for _, keyword := range s.Keywords {
			if t.Kind == lex.Name && !slices.Contains(s.Keywords, t.Text) && nearKeyword(t.Text, keyword) {
				add(t.Text+" → "+keyword, t.Start, t.End(), keyword)
			}
		}
	}
	for _, mark := range missing {
		if isCloser(mark) && len(tokens) > 0 {
			moves = append(moves, s.closingLines(line, mark)...)
		}
	}
	for _, quote := range s.Syntax.Quotes {
		if q := string(quote); strings.Count(strings.ReplaceAll(strings.ReplaceAll(s.Text[start:end], `\\`, ""), `\`+q, ""), q)%2 == 1 ||
			slices.ContainsFunc(tokens, func(t lex.Token) bool { return t.Text == q || t.Kind == lex.String && t.End() > end }) {
			if at := oddSpace(s.Text, start); at >= start {
				add("add "+q, at, at, q)
			}
			for _, t := range tokens {
				if s.prefixed(t) {
					add("add "+q, t.Start+1, t.Start+1, q)
				}
			}
			for i, r := range s.Text[start:end] + " " {
				if at := start + i; at > start+len(lines.Indent(s.Text[start:end]))-1 && (!lex.IsName(r) || at == start || !lex.IsName(rune(s.Text[at-1]))) {
					add("add "+q, at, at, q)
					if r == quote {
						add("remove "+q, at, at+1, "")
					}
				}
			}
		}
	}
	return moves
}

// prefixed reports whether a word may be a string's prefix, such as f or b, and the string's first word.
func (s *Search) prefixed(t lex.Token) bool {
	if !s.Syntax.Indented || t.Kind != lex.Name || len(t.Text) < 2 || !strings.Contains("bfr", t.Text[:1]) || s.Corpus().Count(t.Text) > 1 {
		return false
	}
	if t.Text[0] == 'f' && !strings.Contains(lines.First(s.Text[t.End():]), "{") {
		return false
	}
	return s.Corpus().oddness(t.Text) > 0 && s.Corpus().words[strings.ToLower(t.Text[1:])] > 0 || t.Text[1:2] != strings.ToLower(t.Text[1:2])
}

// joins reports whether removing a mark would run two words together into one that the project never uses.
func (s *Search) joins(tokens []lex.Token, i int) bool {
	if i == 0 || i+1 == len(tokens) {
		return false
	}
	before, mark, after := tokens[i-1], tokens[i], tokens[i+1]
	word := func(t lex.Token) bool { return t.Kind == lex.Name || t.Kind == lex.Number }
	return word(before) && word(after) && before.End() == mark.Start && mark.End() == after.Start && s.Corpus().Count(before.Text+after.Text) == 0
}

// runTogether reports whether a word that occurs only once is two that the project knows.
func (s *Search) runTogether(first, second string) bool {
	known := func(word string) bool {
		return slices.Contains(s.Keywords, word) || s.Corpus().Count(word) > 0 || strings.Trim(word, "0123456789") == ""
	}
	return s.Corpus().Count(first+second) <= 1 && !slices.Contains(s.Keywords, first+second) && (known(first) || len(second) > 2 && known(second))
}

// nearKeyword is more lenient than spell.Near, since keywords are short and a parser rules out most of them.
func nearKeyword(typed, keyword string) bool {
	_, near := spell.Near(typed, keyword)
	return near || len(typed)+len(keyword) <= 7 && len(keyword) > 1 && spell.Cost(typed, keyword) < spell.Keystroke*3/2
}

// closingLines puts a closer on a line of its own after a line, at each indentation that an open bracket there has.
func (s *Search) closingLines(line int, mark string) (moves []Move) {
	_, end := lines.Span(s.Text, line)
	var open []lex.Token
	for _, t := range lex.Between(s.tokens, 0, end) {
		if closerOf[t.Text] == mark {
			open = append(open, t)
		} else if t.Text == mark && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	if len(open) == 0 {
		return nil
	}
	indent := lines.Indent(lines.Text(s.Text, lines.Of(s.Text, open[len(open)-1].Start)))
	edit := patch.Edit{Start: end, End: end, New: "\n" + indent + mark}
	// Where the closer's line is still there, empty, it goes back in.
	if start, stop := lines.Span(s.Text, line+1); s.Text[start:stop] == indent && (indent != "" || strings.TrimSpace(lines.Text(s.Text, line+2)) == "") && start < len(s.Text) {
		edit = patch.Edit{Start: stop, End: stop, New: mark}
	}
	return []Move{{Title: fmt.Sprintf("add %s after line %d", mark, line), Edits: []patch.Edit{edit}}}
}
