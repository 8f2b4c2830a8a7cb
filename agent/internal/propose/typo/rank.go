package typo

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// maxAskew is how many lines may contradict their braces while indentation is still evidence.
const maxAskew = 1

// suspect reports whether an offset lies in a line that was searched.
func (s *search) suspect() func(offset int) bool {
	var spans [][2]int
	for _, line := range s.lines {
		start, end := lines.Span(s.text, line)
		spans = append(spans, [2]int{start, end})
	}
	return func(offset int) bool {
		return slices.ContainsFunc(spans, func(span [2]int) bool { return span[0] <= offset && offset < span[1] })
	}
}

// rank adds to the costs of guesses, by the faults of layout that each leaves and by
// how unlike the project's other code its line reads, and sorts them. Of those
// that differ only in spacing, it keeps the best.
func (s *search) rank(ctx context.Context, guesses []guess, h *habits) []guess {
	suspect, seed := s.suspect(), maphash.MakeSeed()
	codes := map[patch.Edit]uint64{}
	for i, g := range guesses {
		if ctx.Err() != nil {
			return nil
		}
		text := splice(s.text, g.Edit)
		tokens, grown := s.syntax.Code(text), len(text)-len(s.text)
		l := survey(text, tokens, s.syntax)
		from, _ := lines.Span(s.text, lines.Of(s.text, g.Start))
		_, to := lines.Span(s.text, lines.Of(s.text, g.End))
		g.cost += int(h.bits(text, tokens, from, to+grown) - h.bits(s.text, s.tokens, from, to))
		g.cost += l.unmatched*unmatchedCost + l.askew*askewCost + l.idle*idleCost
		if l.askew > maxAskew && strings.ContainsAny(g.New+s.text[g.Start:g.End], "{}") && !s.doubled(g.Edit) &&
			healed(s.text, g.Edit) == 0 && g.concern.Sure() {
			g.concern = policy.Guess.Says("The indentation does not show where the brace belongs.")
		}
		g.cost += untidy(text, g.Edit) + s.swallows(g.Edit) - healed(s.text, g.Edit)
		g.cost += h.calls.cost(tokens, skipShifted(suspect, g.Edit, grown))
		var code uint64
		for _, t := range tokens {
			code = mix(code, maphash.String(seed, t.Text))
		}
		guesses[i], codes[g.Edit] = g, code
	}
	seen := map[uint64]bool{}
	guesses = slices.DeleteFunc(byCost(guesses), func(g guess) bool {
		again := seen[codes[g.Edit]]
		seen[codes[g.Edit]] = true
		return again
	})
	for i := range guesses {
		s.reweigh(&guesses[i])
	}
	return byCost(guesses)
}

func byCost(guesses []guess) []guess {
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(a.cost, b.cost) })
	return guesses
}

func splice(text string, e patch.Edit) string { return text[:e.Start] + e.New + text[e.End:] }

// swallows charges for removing a quote that is not doubled. What follows it then
// becomes part of a string, where it reads as no surprise whatever it was.
func (s *search) swallows(e patch.Edit) int {
	quote := s.text[e.Start:e.End]
	if e.New != "" || len(quote) != 1 || !strings.Contains(s.quotes(), quote) || s.doubled(e) {
		return 0
	}
	return unmatchedCost
}

// untidy charges for a double or trailing space that an edit leaves in its line: a lost mark leaves just that behind.
func untidy(text string, e patch.Edit) int {
	line := strings.TrimLeft(lineAt(text, e.Start), " \t")
	if strings.HasSuffix(line, " ") || strings.Contains(line, "  ") ||
		e.New == "," && strings.HasSuffix(text[:e.Start], " ") {
		return tokenMargin + 1
	}
	return 0
}

// lineAt returns the line of an offset, without its line end.
func lineAt(text string, offset int) string {
	return lines.Text(text[strings.LastIndexByte(text[:offset], '\n')+1:], 1)
}
