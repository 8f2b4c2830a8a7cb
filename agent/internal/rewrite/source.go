// Package rewrite edits the uses of a declaration, on tokens and in no one language. It holds the words in
// which a toolchain says how its language's uses look, and it learns a rewrite from one that was mended.
package rewrite

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
)

// A Span is the tokens from one index up to another.
type Span struct{ From, To int }

// A Source is a file whose brackets are paired. The code inside its strings has tokens too.
type Source struct {
	*rules.File
	Syntax lex.Syntax
	// partner has the other bracket of each pair, and parent the opening one around each token. None is -1.
	partner, parent []int
}

// NewSource reads a text.
func NewSource(path, text string, syntax lex.Syntax) *Source {
	s := &Source{File: &rules.File{Path: path, Text: text}, Syntax: syntax}
	for _, t := range syntax.Code(text) {
		s.add(t)
	}
	s.partner, s.parent = slices.Repeat([]int{-1}, len(s.Tokens)), make([]int, len(s.Tokens))
	open := -1
	for i, t := range s.Tokens {
		if lex.Nesting(t) < 0 && open >= 0 {
			s.partner[i], s.partner[open], open = open, i, s.parent[open]
		}
		if s.parent[i] = open; lex.Nesting(t) > 0 {
			open = i
		}
	}
	return s
}

// add appends a token, or the pieces of a template or an f-string.
func (s *Source) add(t lex.Token) {
	opener, n := "", len(s.Tokens)
	switch {
	case t.Kind != lex.String:
	case t.Text[0] == '`' && s.Syntax.RawQuotes == "":
		opener = "${"
	case s.Syntax.Indented && n > 0 && s.Tokens[n-1].End() == t.Start && len(s.Word(n-1)) <= 2 &&
		strings.ContainsAny(s.Word(n-1), "fF") && !strings.Contains(t.Text, "{{"):
		opener = "{"
	}
	for opener != "" {
		at := strings.Index(t.Text, opener) + len(opener) - 1
		if at < len(opener) {
			break
		}
		end, depth := at+1, 1
		for ; end < len(t.Text) && depth > 0; end++ {
			depth += strings.Count(t.Text[end:end+1], "{") - strings.Count(t.Text[end:end+1], "}")
		}
		if depth > 0 {
			break
		}
		s.Tokens = append(s.Tokens, lex.Token{Kind: lex.String, Text: t.Text[:at], Start: t.Start})
		for _, inner := range s.Syntax.Code(t.Text[at:end]) {
			inner.Start += t.Start + at
			s.Tokens = append(s.Tokens, inner)
		}
		t.Text, t.Start = t.Text[end:], t.Start+end
	}
	s.Tokens = append(s.Tokens, t)
}

// Word is the text of a token, or "" beyond the file.
func (s *Source) Word(i int) string {
	if i < 0 || i >= len(s.Tokens) {
		return ""
	}
	return s.Tokens[i].Text
}

// Is reports whether a token is one of some words.
func (s *Source) Is(i int, words ...string) bool { return slices.Contains(words, s.Word(i)) }

// IsName reports whether a token is a name or a keyword.
func (s *Source) IsName(i int) bool { return s.Word(i) != "" && s.Tokens[i].Kind == lex.Name }

// Partner returns the other bracket of a pair, or -1.
func (s *Source) Partner(i int) int {
	if s.Word(i) == "" {
		return -1
	}
	return s.partner[i]
}

// Parent returns the opening bracket around a token, or -1.
func (s *Source) Parent(i int) int { return s.parent[i] }

// Next returns the token after one, or after all that it opens.
func (s *Source) Next(i int) int { return max(i, s.Partner(i)) + 1 }

// TokenAt returns the token that holds an offset, or -1.
func (s *Source) TokenAt(offset int) int {
	if i := s.Index(offset+1) - 1; i >= 0 && offset < s.Tokens[i].End() {
		return i
	}
	return -1
}

// Bytes returns the range of a span that is not empty.
func (s *Source) Bytes(p Span) (start, end int) {
	return s.Tokens[p.From].Start, s.Tokens[p.To-1].End()
}

// Of returns the text of a span.
func (s *Source) Of(p Span) string {
	if p.To <= p.From {
		return ""
	}
	start, end := s.Bytes(p)
	return s.Text[start:end]
}

// Words returns the tokens of a span.
func (s *Source) Words(p Span) []string { return lex.Texts(s.Tokens[p.From:p.To]) }

// StartsLine reports whether a token is the first of its line. The end of the file counts as one.
func (s *Source) StartsLine(i int) bool {
	return i <= 0 || i >= len(s.Tokens) || strings.Contains(s.Text[s.Tokens[i-1].End():s.Tokens[i].Start], "\n")
}

// LineStart returns the offset of a token's line.
func (s *Source) LineStart(i int) int {
	start := strings.LastIndexByte(s.Text[:s.Tokens[i].Start], '\n') + 1
	if start == 0 && strings.HasPrefix(s.Text, lines.BOM) {
		return len(lines.BOM)
	}
	return start
}

// LineEnd returns the offset after a token's line.
func (s *Source) LineEnd(i int) int {
	rest, _, ended := strings.Cut(s.Text[s.Tokens[i].End():], "\n")
	if ended {
		rest += "\n"
	}
	return s.Tokens[i].End() + len(rest)
}

// Indent returns that of a token's line.
func (s *Source) Indent(i int) string { return lines.Indent(s.Text[s.LineStart(i):s.Tokens[i].Start]) }

// Guard returns what must stand before a bracket in a token's place, lest that go on with the line above.
func (s *Source) Guard(i int) string {
	opensBody := s.Is(i-1, ")") && s.Is(s.Partner(i-1)-1, "if", "for", "while")
	if !s.Syntax.BareText || i == 0 || !s.StartsLine(i) || opensBody || s.Is(i-1, "else", "do") ||
		s.Tokens[i-1].Kind == lex.Mark && !s.Is(i-1, ")", "]", "}", "++", "--", "!") {
		return ""
	}
	return ";"
}

// Selected reports whether a token is a member of what stands before it.
func (s *Source) Selected(i int) bool {
	return rules.Selected(s.Tokens, i) && (s.Word(i-1) != "->" || !s.Syntax.Indented && !s.Syntax.Lifetimes)
}

// Operand returns the first token of what a name is selected from, or the name itself.
func (s *Source) Operand(i int) int {
	for s.Selected(i) && i > 1 {
		for i -= 2; s.Is(i, "?", "!") && i > 0; {
			i--
		}
		// Brackets belong to what they follow without a space.
		for 0 <= s.Partner(i) && s.Partner(i) < i {
			i = s.Partner(i)
			if i == 0 || s.Tokens[i-1].End() != s.Tokens[i].Start || !s.IsName(i-1) && lex.Nesting(s.Tokens[i-1]) >= 0 {
				return i
			}
			i--
		}
	}
	if s.Word(i-1) == "new" && s.Syntax.BareText {
		return i - 1
	}
	return i
}

// Receiver returns what a name is selected from. It is empty for a bare name.
func (s *Source) Receiver(i int) Span {
	if !s.Selected(i) {
		return Span{i, i}
	}
	return Span{s.Operand(i), i - 1}
}

// Call returns the opening bracket of the arguments that follow a name, or -1.
func (s *Source) Call(name int) int {
	i := name + 1
	switch {
	case s.Is(i, "?") && s.Is(i+1, "."):
		i += 2
	case s.Is(i, "::") && s.Is(i+1, "<"):
		i = s.pastAngles(i + 1)
	case s.Is(i, "<"):
		i = s.pastAngles(i)
	case s.Is(i, "[") && s.Syntax.RawQuotes != "":
		i = s.Next(i)
	}
	if s.Word(i) != "(" || s.Partner(i) < 0 {
		return -1
	}
	return i
}

// Use returns a name with what it is selected from and its arguments.
func (s *Source) Use(name int) Span {
	return Span{s.Operand(name), max(name, s.Partner(s.Call(name))) + 1}
}

// maxAngles is the most tokens and brackets that a list of types may have.
const maxAngles = 200

// pastAngles returns the token after a list of types, or the next one if the "<" is a comparison.
func (s *Source) pastAngles(open int) int {
	if open > 0 && s.Tokens[open-1].End() != s.Tokens[open].Start && !s.Is(open-1, "=", ":", "async") {
		return open + 1
	}
	for i, depth, n := open, 0, 0; i < len(s.Tokens) && n < maxAngles; i, n = s.Next(i), n+1 {
		switch {
		case s.Is(i, "<"):
			depth++
		case s.Is(i, ">") && depth == 1:
			return i + 1
		case s.Is(i, ">"):
			depth--
		case s.Is(i, ")", "]", "}", ";", "&&", "||"):
			return open + 1
		}
	}
	return open + 1
}

// Items returns what commas separate inside a bracket.
func (s *Source) Items(open int) []Span { return s.Split(Span{open + 1, s.Partner(open)}) }

// Split returns what commas separate in a span.
func (s *Source) Split(p Span) (items []Span) {
	first, until := p.From, ""
	for i := p.From; i < p.To; {
		next := s.Next(i)
		switch word := s.Word(i); {
		case until != "":
			if word == until {
				until = ""
			}
		case word == "<" && s.Syntax.RawQuotes == "":
			next = s.pastAngles(i)
		case word == "lambda" && s.Syntax.Indented:
			until = ":"
		case word == "|" && (i == first || s.Is(i-1, "move")) && s.Syntax.Lifetimes:
			until = "|"
		case word == "," && i > first:
			items, first = append(items, Span{first, i}), next
		case word == ",":
			first = next
		}
		i = next
	}
	if first < p.To {
		items = append(items, Span{first, p.To})
	}
	return items
}

// Find returns the first token of a span, outside its brackets, that is one of some words. Without one it is the end.
func (s *Source) Find(p Span, words ...string) int {
	i := p.From
	for i < p.To && !s.Is(i, words...) {
		if s.Is(i, "<") {
			i = s.pastAngles(i)
		} else {
			i = s.Next(i)
		}
	}
	return min(i, p.To)
}
