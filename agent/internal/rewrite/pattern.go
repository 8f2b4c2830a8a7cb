package rewrite

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
)

// A Pattern is a rewrite with holes that someone has written down: Get($id) to Get(ctx, $id).
// A hole such as $id takes one expression, and one such as $$rest any number of them.
type Pattern struct {
	before, after *Source
}

func isHole(word string) bool { return len(word) > 1 && word[0] == '$' }
func isList(word string) bool { return strings.HasPrefix(word, "$$") }

// NewPattern reads the two sides of a rewrite. An error is worded for whoever wrote them.
func NewPattern(before, after string, syntax lex.Syntax) (Pattern, error) {
	p := Pattern{NewSource("", strings.TrimSpace(before), syntax), NewSource("", strings.TrimSpace(after), syntax)}
	words := lex.Texts(p.before.Tokens)
	if !slices.ContainsFunc(words, func(word string) bool { return !isHole(word) }) {
		return p, errors.New("it has nothing but holes to look for")
	}
	for i, word := range words {
		if isHole(word) && isHole(p.before.Word(i+1)) {
			return p, fmt.Errorf("nothing stands between the holes %s and %s", word, words[i+1])
		}
	}
	return p, nil
}

// A Match is a place that a pattern fits.
type Match struct {
	Span
	holes map[string]Span
}

// Find returns the places in a file that the pattern fits, and where no comment would be lost.
func (p Pattern) Find(s *Source) (found []Match) {
	first := 0
	if isHole(p.before.Word(0)) {
		first = 1
	}
	for i, t := range s.Tokens {
		if t.Text != p.before.Word(first) || i < first {
			continue
		}
		m := Match{Span{i, i}, map[string]Span{}}
		if first == 1 {
			m.From = s.operandEndingAt(i - 1)
			m.holes[p.before.Word(0)] = Span{m.From, i}
		}
		if p.match(s, first, &m) && !s.losesComment(m.Span, slices.Collect(maps.Values(m.holes))) {
			found = append(found, m)
		}
	}
	return found
}

// operandEndingAt returns the first token of the operand whose last is given.
func (s *Source) operandEndingAt(i int) int {
	for 0 <= s.Partner(i) && s.Partner(i) < i {
		if i = s.Partner(i); i == 0 || s.Tokens[i-1].End() != s.Tokens[i].Start ||
			!s.IsName(i-1) && lex.Nesting(s.Tokens[i-1]) >= 0 {
			return i
		}
		i--
	}
	return s.Operand(i)
}

// match extends a match by the pattern's tokens from one on.
func (p Pattern) match(s *Source, from int, m *Match) bool {
	for i := from; i < len(p.before.Tokens); i++ {
		word := p.before.Word(i)
		if s.Is(m.To, ",") && lex.Nesting(p.before.Tokens[i]) < 0 {
			m.To++ // the comma after the last of a list
		}
		switch {
		case word == "," && isList(p.before.Word(i+1)) && !s.Is(m.To, ","):
		case isHole(word):
			taken := Span{m.To, s.holeEnd(m.To, p.before.Word(i+1), isList(word))}
			earlier, again := m.holes[word]
			if taken.From == taken.To && !isList(word) || again && !slices.Equal(s.Words(earlier), s.Words(taken)) {
				return false
			}
			m.holes[word], m.To = taken, taken.To
		case s.Is(m.To, word):
			m.To++
		default:
			return false
		}
	}
	return true
}

// holeEnd returns the token after what a hole takes from one on. next is the pattern's word after the hole.
func (s *Source) holeEnd(from int, next string, list bool) int {
	i := from
	for i < len(s.Tokens) && lex.Nesting(s.Tokens[i]) >= 0 && !s.Is(i, next, ";") {
		ends := s.Is(i, ",") && (!list || s.Is(i+1, next))
		if ends || next == "" && i > from && (s.StartsLine(i) && !s.Is(i, ".") || s.Is(i, "{")) {
			break
		}
		if s.Is(i, "<") {
			i = s.pastAngles(i)
		} else {
			i = s.Next(i)
		}
	}
	return i
}

// Apply rewrites a place that the pattern fits. Those inside it must have had their turn.
func (p Pattern) Apply(d *Draft, s *Source, m Match) {
	taken := map[string]string{}
	for name, part := range m.holes {
		taken[name] = d.Take(s, part)
	}
	var out strings.Builder
	done, now := 0, p.after
	write := func(end int) {
		out.WriteString(strings.ReplaceAll(now.Text[done:end], "\n", "\n"+s.Indent(m.From)))
	}
	for i, t := range now.Tokens {
		text, filled := taken[t.Text]
		switch {
		case !filled:
			continue
		case text == "" && now.Is(i-1, ","):
			write(max(done, now.Tokens[i-1].Start))
			done = t.End()
			continue
		case text == "" && now.Is(i+1, ",") && i+2 < len(now.Tokens):
			write(t.Start)
			done = now.Tokens[i+2].Start
			continue
		case now.binds(Span{i, i + 1}, Span{0, len(now.Tokens)}) && !isList(t.Text) && !s.IsOperand(m.holes[t.Text]):
			text = "(" + text + ")"
		}
		write(t.Start)
		out.WriteString(text)
		done = t.End()
	}
	write(len(now.Text))
	text := out.String()
	if s.amidOperators(m.Span) && p.loosens(NewSource("", text, s.Syntax)) {
		text = "(" + text + ")"
	}
	d.Take(s, m.Span)
	d.Replace(s, m.Span, text)
}

// amidOperators reports whether an operator, a dot or a call stands next to some tokens.
func (s *Source) amidOperators(p Span) bool {
	isOperator := func(i int) bool {
		return s.Word(i) != "" && !s.Is(i, ",", ";", ":", "=", ":=", "=>", "{", "}", ")", "]") &&
			(s.Tokens[i].Kind == lex.Mark || s.Is(i, "not", "and", "or", "in", "is", "as", "await", "typeof"))
	}
	return isOperator(p.From-1) && !s.Is(p.From-1, "(", "[", "++", "--", ".") ||
		isOperator(p.To) && (!s.StartsLine(p.To) || !s.Is(p.To, "(", "[", "*", "&", "@", "#"))
}

// loosens reports whether what takes a match's place has an operator at its top that the pattern had not.
func (p Pattern) loosens(now *Source) bool {
	whole := Span{0, len(now.Tokens)}
	if now.IsOperand(whole) || now.Find(whole, "=", ":=", ";") < whole.To {
		return false
	}
	for i := 0; i < whole.To; i = now.Next(i) {
		joins := !now.IsOperand(Span{i, i + 1}) || now.IsName(i) && now.IsName(i+1)
		if was := (Span{0, len(p.before.Tokens)}); joins && p.before.Find(was, now.Word(i)) == was.To {
			return true
		}
	}
	return false
}

// losesComment reports whether a comment stands among some tokens, and in none of their parts.
func (s *Source) losesComment(whole Span, parts []Span) bool {
	for i := whole.From + 1; i < whole.To; i++ {
		inside := slices.ContainsFunc(parts, func(p Span) bool { return p.From < i && i < p.To })
		if !inside && strings.TrimSpace(s.Text[s.Tokens[i-1].End():s.Tokens[i].Start]) != "" {
			return true
		}
	}
	return false
}

// binds reports whether a part of an expression must be one operand, to judge by its neighbours.
func (s *Source) binds(part, whole Span) bool {
	return part.From > whole.From && !s.Is(part.From-1, "(", "[", "{", ",", ":", "=", ":=", "return") ||
		part.To < whole.To && !s.Is(part.To, ")", "]", "}", ",", ";")
}
