package rules

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// Rank gives moves their costs, by the faults of layout that each leaves and by
// how unlike the project's other code its line reads, and sorts them. Of moves
// that differ only in spacing, it keeps the best.
func (s *Search) Rank(moves []Move) []Move {
	if len(moves) < 2 {
		return moves
	}
	var suspect [][2]int
	for _, line := range s.lines {
		start, end := lines.Span(s.Text, line)
		suspect = append(suspect, [2]int{start, end})
	}
	skip := func(offset int) bool {
		return slices.ContainsFunc(suspect, func(span [2]int) bool { return span[0] <= offset && offset < span[1] })
	}
	h, calls := learn(s.Corpus(), s.Keywords, skip), learnCalls(s.Corpus(), s.Keywords, skip)
	keys := map[*patch.Edit]string{}
	for i, m := range moves {
		e := m.Edits[0]
		text, _ := Splice(s.Text, e)
		tokens := s.Syntax.Code(text)
		l := survey(text, tokens, s.Syntax)
		from, _ := lines.Span(s.Text, lines.Of(s.Text, e.Start))
		_, to := lines.Span(s.Text, lines.Of(s.Text, e.End))
		surprise := h.bits(text, tokens, from, to+len(text)-len(s.Text)) - h.bits(s.Text, s.tokens, from, to)
		moves[i].Cost = int(surprise) + l.unmatched*unmatchedCost + l.askew*askewCost + l.idle*idleCost + untidy(text, e) + s.swallows(e) - healed(s.Text, e) + calls.cost(tokens, skipShifted(skip, e, len(text)-len(s.Text)))
		keys[&m.Edits[0]] = strings.Join(lex.Texts(tokens), " ")
	}
	slices.SortStableFunc(moves, func(a, b Move) int { return cmp.Compare(a.Cost, b.Cost) })
	seen := map[string]bool{}
	return slices.DeleteFunc(moves, func(m Move) bool {
		again := seen[keys[&m.Edits[0]]]
		seen[keys[&m.Edits[0]]] = true
		return again
	})
}

// swallows charges for removing a quote that is not doubled. What follows it then
// becomes part of a string, where it reads as no surprise whatever it was.
func (s *Search) swallows(e patch.Edit) int {
	quote := s.Text[e.Start:e.End]
	if e.New != "" || len(quote) != 1 || !strings.Contains(s.Syntax.Quotes, quote) ||
		strings.HasSuffix(s.Text[:e.Start], quote) || strings.HasPrefix(s.Text[e.End:], quote) {
		return 0
	}
	return unmatchedCost
}

// untidy charges for a double or trailing space that an edit leaves in its line: a lost mark leaves just that behind.
func untidy(text string, e patch.Edit) int {
	line := strings.TrimLeft(lines.Text(text, lines.Of(text, e.Start)), " \t")
	if strings.HasSuffix(line, " ") || strings.Contains(line, "  ") {
		return Margin + 1
	}
	return 0
}
