package symbols

import (
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
)

// A source is a file's tokens, with what is needed to cut them into statements. Brackets
// decide where they pair up. Where one is lost indentation does, so the damage stays in one declaration.
type source struct {
	*toolchain.Language
	path   string
	tokens []lex.Token
	// indent is that of each token that starts a line, and -1 for the others.
	indent []int
	// closer has the index of the bracket that closes each, or 0.
	closer []int
	// unpaired has the kinds of closing bracket of which the file has too few or too many.
	unpaired map[string]bool
}

func newSource(l *toolchain.Language, path, text string) *source {
	s := &source{Language: l, path: path, tokens: l.Syntax.Code(text), unpaired: map[string]bool{}}
	s.indent, s.closer = make([]int, len(s.tokens)), make([]int, len(s.tokens))
	open, end := map[string][]int{}, 0
	for i, t := range s.tokens {
		gap := text[end:t.Start]
		line := strings.LastIndexByte(gap, '\n') + 1
		s.indent[i], end = len(gap[line:])-len(strings.TrimLeft(gap[line:], " \t")), t.End()
		if i > 0 && (line == 0 || s.tokens[i-1].Text == `\`) {
			s.indent[i] = -1
		}
		switch stack := open[t.Text]; {
		case lex.Nesting(t) > 0:
			open[closers[t.Text]] = append(open[closers[t.Text]], i)
		case len(stack) > 0:
			s.closer[stack[len(stack)-1]], open[t.Text] = i, stack[:len(stack)-1]
		case lex.Nesting(t) < 0:
			s.unpaired[t.Text] = true
		}
	}
	for closer, left := range open {
		s.unpaired[closer] = s.unpaired[closer] || len(left) > 0
	}
	return s
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// A span is the tokens from one index up to another.
type span struct{ from, to int }

// A part is one token of a statement, or a bracket with all that it holds.
type part struct {
	span
	text   string
	inside span
}

// part returns the part that starts at rest, in a statement of some indentation.
func (s *source) part(rest span, indent int) part {
	at, closer := rest.from, s.closer[rest.from]
	p := part{span: span{at, at + 1}, text: s.tokens[at].Text}
	if lex.Nesting(s.tokens[at]) <= 0 {
		return p
	}
	if closer == 0 || closer >= rest.to || s.unpaired[closers[p.text]] {
		// The bracket holds the lines that are indented under it, unless it plainly closes before they end.
		end, plain := at+1, true
		for ; end < rest.to && !s.outdents(end, indent); end++ {
			plain = plain && (s.indent[end] < 0 || p.text != "{")
			if end == closer && plain || p.text == "(" && s.opensBlock(end) {
				break
			}
		}
		if end == rest.to || lex.Nesting(s.tokens[end]) >= 0 {
			return part{span{at, end}, p.text, span{at + 1, end}}
		}
		closer = end
	}
	return part{span{at, closer + 1}, p.text, span{at + 1, closer}}
}

// opensBlock reports whether a token is the colon before an indented block.
func (s *source) opensBlock(i int) bool {
	return s.Syntax.Indented && s.tokens[i].Text == ":" && i+1 < len(s.tokens) && s.indent[i+1] >= 0
}

// outdents reports whether a token starts a line that is no deeper than indent.
// Directives and labels stand at the margin wherever they belong.
func (s *source) outdents(i, indent int) bool {
	label := i+2 < len(s.tokens) && s.tokens[i+1].Text == ":" && s.indent[i+2] >= 0
	return 0 <= s.indent[i] && s.indent[i] <= indent && !s.directive(i) && !label
}

func (s *source) directive(i int) bool { return s.Declares.Directives && s.tokens[i].Text == "#" }

// statement returns the parts of the first statement of rest.
func (s *source) statement(rest span, commas bool, indent int) (parts []part) {
	directive := s.directive(rest.from)
	for i := rest.from + 1; directive && i < rest.to; i++ {
		if s.indent[i] >= 0 {
			rest.to = i
		}
	}
	lead, angles := 0, 0
	for rest.from < rest.to {
		t := s.tokens[rest.from]
		switch at := s.indent[rest.from]; {
		case at < 0 || len(parts) == 0:
		case lead >= 0 && !s.directive(rest.from) && s.afterLead(s.outline(parts[lead:])) == "":
			lead, indent = len(parts), at
		case at <= indent && t.Text != "{" && t.Text != "where" && lex.Nesting(t) >= 0:
			return parts
		default:
			lead = -1
		}
		if commas && t.Text == "," && angles <= 0 {
			return append(parts, s.part(rest, indent))
		}
		parts = append(parts, s.part(rest, indent))
		rest.from = parts[len(parts)-1].to
		switch {
		case t.Text == ";" && !s.Syntax.Indented && !directive:
			return parts
		case t.Text == "<":
			angles++
		case t.Text == ">":
			angles--
		case t.Text == "=":
			angles = -len(s.tokens) // in a value they compare or shift
		}
	}
	return parts
}

// maxOutline is the most parts of a statement that are looked at to tell what it declares.
const maxOutline = 100

// outline renders a statement as forms read it.
func (s *source) outline(parts []part) string {
	var out strings.Builder
	write := func(t lex.Token) {
		if t.Literal() {
			t.Text = "0"
		}
		out.WriteString(t.Text + " ")
	}
	for _, p := range parts[:min(len(parts), maxOutline)] {
		write(s.tokens[p.from])
		for i := p.inside.from; i < p.inside.to && p.text != "{"; i = max(i, s.closer[i]) + 1 {
			if lex.Nesting(s.tokens[i]) == 0 {
				write(s.tokens[i])
			}
		}
		if closer, ok := closers[p.text]; ok {
			out.WriteString(closer + " ")
		}
	}
	return out.String()
}

func (s *source) afterLead(outline string) string {
	if s.Declares.Lead == nil {
		return outline
	}
	return outline[len(s.Declares.Lead.FindString(outline)):]
}
