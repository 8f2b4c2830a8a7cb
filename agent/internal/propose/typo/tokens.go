package typo

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/spell"
)

const (
	// maxSuspects is how many lines are searched.
	maxSuspects = 7
	reach       = 120
	// tokenMargin is the difference in cost below which two token edits are equally good.
	tokenMargin = 3
	// The costs of what an edit leaves wrong, in the same bits as habits.
	unmatchedCost, askewCost, idleCost = 40, 12, 20
)

// A search looks for the single token edit that makes a text parse: a bracket,
// comma, colon, semicolon or quote that is missing or extra, a misspelt keyword,
// or "=" mixed up with its kin. It looks at the parser's line and at those where
// brackets and indentation disagree.
type search struct {
	text     string
	syntax   lex.Syntax
	keywords []string
	// offset is where the parser gave up, and end, if it is known, the end of what it blames.
	offset, end int
	corpus      func() *corpus

	tokens []lex.Token
	lines  []int
}

// A guess is one token edit.
type guess struct {
	patch.Edit
	// title lacks the number of the line, with which it ends.
	title   string
	cost    int
	concern policy.Concern
}

// guesses returns the edits worth trying, in no order and with no costs.
func (s *search) guesses() []guess {
	s.tokens = s.syntax.Code(s.text)
	at := min(len(lex.Between(s.tokens, 0, s.offset)), len(s.tokens)-1)
	if at < 0 {
		return nil
	}
	l := survey(s.text, s.tokens, s.syntax)
	offsets := []int{min(s.offset, s.tokens[at].Start), s.tokens[max(at-1, 0)].Start}
	if start, _ := lines.Span(s.text, lines.Of(s.text, offsets[0])); start > 0 {
		offsets = append(offsets, s.tokens[max(len(lex.Between(s.tokens, 0, start))-1, 0)].Start)
	}
	if l.unmatched > 0 {
		offsets = append(offsets, s.nearest(l.suspects)...)
	}
	offsets = append(offsets, s.openerOf(at-1))
	// A parser may blame the start of an expression that goes wrong lines later.
	for _, t := range slices.Backward(lex.Between(s.tokens, s.offset, max(s.offset, s.end))) {
		offsets = append(offsets, t.Start)
	}
	var moves []guess
	for _, offset := range offsets {
		if len(s.lines) == maxSuspects {
			break
		}
		if line := lines.Of(s.text, offset); !slices.Contains(s.lines, line) {
			s.lines = append(s.lines, line)
			moves = append(moves, s.onLine(line)...)
		}
	}
	if l.unmatched > 0 && !s.syntax.Indented {
		moves = append(moves, s.farBraces(s.nearest(l.suspects))...)
	}
	return moves
}

// openerOf returns the offset of the bracket that a token closes, or else its own.
func (s *search) openerOf(i int) int {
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
func (s *search) nearest(suspects []int) []int {
	const farLines = 300
	far, _ := lines.Span(s.text, lines.Of(s.text, s.offset)-farLines)
	first, atEnd := 0, s.offset >= len(strings.TrimSpace(s.text))-1
	for i, offset := range suspects {
		if offset < far && !atEnd {
			first = i + 1
		}
	}
	return slices.Concat(suspects[first:], suspects[:first])
}

// uneven returns the brackets that would even out the file if one were added, and if one were removed.
func (s *search) uneven() (missing, extra []string) {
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

var kin = map[string][]string{
	"=": {"==", ":=", "===", ":"}, "==": {"=", ":="}, ":=": {"=", "=="}, "===": {"="}, ";": {",", ":"},
}

func (s *search) onLine(line int) (moves []guess) {
	start, end := lines.Span(s.text, line)
	// In a very long line, only the stretch at the error is searched.
	if end-start > 2*reach {
		start, end = max(start, min(s.offset, end)-reach), min(end, max(s.offset, start)+reach)
	}
	add := func(title string, from, to int, text string) {
		moves = append(moves, guess{Edit: patch.Edit{Start: from, End: to, New: text}, title: title + " in line"})
	}
	missing, extra := s.uneven()
	tokens := lex.Between(s.tokens, start, end)
	for i, t := range tokens {
		for _, mark := range append([]string{",", ":", ";"}, missing...) {
			add("add "+mark, t.End(), t.End(), mark)
			if (t.Start > start || isCloser(mark)) && (i == 0 && mark != ";" || i > 0 && tokens[i-1].End() < t.Start) {
				add("add "+mark, t.Start, t.Start, mark)
			}
			// A mark that had a space on each side leaves both.
			if strings.HasPrefix(s.text[t.End():], "  ") && i+1 < len(tokens) && tokens[i+1].Start == t.End()+2 {
				add("add "+mark, t.End()+1, t.End()+1, mark)
			}
			// A closer that began its line leaves the space that followed it.
			if i == 0 && isCloser(mark) && t.Start > start && oddSpace(s.text, start) == t.Start-1 {
				add("add "+mark, t.Start-1, t.Start-1, mark)
			}
			// Spacing survives a lost brace, unless the editor has trimmed the line.
			if mark == "{" || mark == "}" {
				if strings.HasPrefix(s.text[t.End():], " ") {
					add("add "+mark, t.End()+1, t.End()+1, mark)
				} else {
					add("add "+mark, t.End(), t.End(), " "+mark)
				}
			}
			// Without the mark between them, two words run together.
			for cut := 1; (t.Kind == lex.Name || t.Kind == lex.Number) && cut < len(t.Text) && !isCloser(mark) &&
				mark != ";" && mark != ","; cut++ {
				if s.runTogether(t.Text[:cut], t.Text[cut:]) {
					add("add "+mark, t.Start+cut, t.Start+cut, mark)
				}
			}
		}
		if t.Kind == lex.Mark && (slices.Contains(extra, t.Text) || strings.Contains(",;:\"'`", t.Text)) {
			if len(tokens) == 1 && strings.TrimSpace(s.text[start:end]) == t.Text {
				next, _ := lines.Span(s.text, line+1)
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
		for _, keyword := range s.keywords {
			if t.Kind == lex.Name && !slices.Contains(s.keywords, t.Text) && nearKeyword(t.Text, keyword) {
				add(t.Text+" → "+keyword, t.Start, t.End(), keyword)
			}
		}
	}
	for _, mark := range missing {
		if isCloser(mark) && len(tokens) > 0 {
			moves = append(moves, s.closingLines(line, mark)...)
		}
	}
	for _, quote := range s.quotes() {
		q := string(quote)
		open := func(t lex.Token) bool { return t.Text == q || t.Kind == lex.String && t.End() > end }
		if strings.Count(unescaped(s.text[start:end]), q)%2 == 1 || slices.ContainsFunc(tokens, open) {
			if at := oddSpace(s.text, start); at >= start {
				add("add "+q, at, at, q)
			}
			for _, t := range tokens {
				if s.prefixed(t) {
					add("add "+q, t.Start+1, t.Start+1, q)
				}
			}
			for i, r := range s.text[start:end] + " " {
				if at := start + i; at > start+len(lines.Indent(s.text[start:end]))-1 &&
					(!lex.IsName(r) || at == start || !lex.IsName(rune(s.text[at-1]))) {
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

// quotes are those that a slip may add or lose. A long one counts where it is the usual one.
func (s *search) quotes() string { return strings.ReplaceAll(s.syntax.Quotes, `"`, "") + `"` }

// prefixed reports whether a word may be a string's prefix, such as f or b, and the string's first word.
func (s *search) prefixed(t lex.Token) bool {
	if !s.syntax.Indented || t.Kind != lex.Name || len(t.Text) < 2 || !strings.Contains("bfr", t.Text[:1]) ||
		s.corpus().Count(t.Text) > 1 {
		return false
	}
	if t.Text[0] == 'f' && !strings.Contains(lines.First(s.text[t.End():]), "{") {
		return false
	}
	return s.corpus().oddness(t.Text) > 0 && s.corpus().words()[strings.ToLower(t.Text[1:])] > 0 ||
		t.Text[1:2] != strings.ToLower(t.Text[1:2])
}

// joins reports whether removing a mark would run two words together into one that the project never uses.
func (s *search) joins(tokens []lex.Token, i int) bool {
	if i == 0 || i+1 == len(tokens) {
		return false
	}
	before, mark, after := tokens[i-1], tokens[i], tokens[i+1]
	word := func(t lex.Token) bool { return t.Kind == lex.Name || t.Kind == lex.Number }
	return word(before) && word(after) && before.End() == mark.Start && mark.End() == after.Start &&
		s.corpus().Count(before.Text+after.Text) == 0
}

// runTogether reports whether a word that occurs only once is two that the project knows.
func (s *search) runTogether(first, second string) bool {
	known := func(word string) bool {
		return slices.Contains(s.keywords, word) || s.corpus().Count(word) > 0 || strings.Trim(word, "0123456789") == ""
	}
	return s.corpus().Count(first+second) <= 1 && !slices.Contains(s.keywords, first+second) &&
		(known(first) || len(second) > 2 && known(second))
}

// nearKeyword is more lenient than spell.Near, since keywords are short and a parser rules out most of them.
func nearKeyword(typed, keyword string) bool {
	_, near := spell.Near(typed, keyword)
	return near || len(typed)+len(keyword) <= 7 && len(keyword) > 1 && spell.Cost(typed, keyword) < spell.Keystroke*3/2
}

// closingLines puts a closer on a line of its own after a line, at each indentation that an open bracket there has.
func (s *search) closingLines(line int, mark string) (moves []guess) {
	_, end := lines.Span(s.text, line)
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
	indent := lines.Indent(lines.Text(s.text, lines.Of(s.text, open[len(open)-1].Start)))
	edit, where := patch.Edit{Start: end, End: end, New: lines.EndAt(s.text, end) + indent + mark}, " after line"
	// Where the closer's line is still there, empty, it goes back in.
	if start, stop := lines.Span(s.text, line+1); s.text[start:stop] == indent &&
		(indent != "" || strings.TrimSpace(lines.Text(s.text, line+2)) == "") && start < len(s.text) {
		edit, where = patch.Edit{Start: stop, End: stop, New: mark}, " in line"
	}
	return []guess{{Edit: edit, title: "add " + mark + where}}
}
