package typo

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
)

var closerOf = map[string]string{"(": ")", "[": "]", "{": "}"}

func isCloser(text string) bool { return text == ")" || text == "]" || text == "}" }

// A layout is how a text's brackets agree with each other and with its indentation.
type layout struct {
	// unmatched counts brackets and quotes with no partner, and askew the lines
	// whose indentation contradicts the brackets around them.
	unmatched, askew int
	// idle counts the pairs of round brackets that hold nothing but another pair, or a lone operand.
	idle int
	// suspects are offsets in the lines that take part in the faults.
	suspects []int
}

type opener struct {
	lex.Token
	// indent is that of the line on which the construct began, and own that of the bracket's line.
	indent, own int
	blamed      bool
	// body is the indentation of the first line inside, plus one. It is -1 where labels make that no guide.
	body int
	// listed is set once a comma stands directly inside.
	listed bool
	// groups is set where it belongs to no call, and compound once an operator stands directly inside.
	groups, compound bool
}

// comparisons bind less tightly than any operand's own marks.
var comparisons = []string{"==", "===", "!=", "!==", "<=", ">=", "<", ">", "||", "&&"}

// loneOperand reports whether a token closes a pair that does nothing: it groups
// one operand of a comparison, such as a name or a call.
func loneOperand(tokens []lex.Token, i int, open opener) bool {
	return tokens[i].Text == ")" && open.groups && !open.compound && i+1 < len(tokens) &&
		slices.Contains(comparisons, tokens[i+1].Text)
}

// survey reads the layout of a text.
func survey(text string, tokens []lex.Token, syntax lex.Syntax) layout {
	var l layout
	var stack []opener
	// lastAt holds the last line seen at each indentation.
	lastAt := map[int]int{}
	indent, own := 0, 0
	var closed opener
	// A component's script may be indented as a whole.
	component := syntax.InComponent(text)
	for i, t := range tokens {
		previous := tokens[max(i-1, 0)]
		starts := i == 0 || strings.Contains(text[previous.End():t.Start], "\n")
		if starts {
			own = t.Start - strings.LastIndexByte(text[:t.Start], '\n') - 1
			indent = own
		}
		var top *opener
		if len(stack) > 0 {
			top = &stack[len(stack)-1]
		}
		if top != nil && starts && top.body == 0 && t.Text != "#" {
			top.body = own + 1
			// The blocks of extern "C" and of a namespace are often not indented.
			if header := text[strings.LastIndexByte(text[:top.Start], '\n')+1:]; strings.HasPrefix(header, "extern ") ||
				strings.HasPrefix(header, "namespace") {
				top.blamed = true
			}
		}
		if top != nil && starts && (t.Text == "case" || t.Text == "default") {
			top.body = -1
		}
		if top != nil && t.Text == "," {
			top.listed = true
		}
		if top != nil && (t.Kind == lex.Mark && lex.Nesting(t) == 0 && t.Text != "." && t.Text != "->" ||
			t.Kind == lex.Name && previous.Kind != lex.Mark) {
			top.compound = true
		}
		// A statement that is indented more than its block's first is in a block that was never opened.
		if starts && previous.Text == ";" && !isCloser(t.Text) &&
			(top == nil && own > 0 && !component || top != nil && top.Text == "{" && top.body > 0 && own >= top.body) {
			l.askew++
		}
		blame := func() {
			if top != nil {
				l.suspects = append(l.suspects, top.Start)
			}
			l.suspects = append(l.suspects, previous.Start, t.Start)
			if above, ok := lastAt[own]; ok && starts {
				l.suspects = append(l.suspects, above)
			}
		}
		switch {
		case t.Kind == lex.Text:
		case closerOf[t.Text] != "" && t.Kind == lex.Mark:
			groups := previous.Text == "(" || slices.Contains(comparisons, previous.Text) && previous.Text != ">"
			stack = append(stack, opener{Token: t, indent: indent, own: own, groups: groups})
		case isCloser(t.Text):
			match := len(stack) - 1
			for match >= 0 && closerOf[stack[match].Text] != t.Text {
				match--
			}
			if match < 0 || match < len(stack)-1 {
				l.unmatched++
				blame()
			} else if starts && own != top.indent && own != top.own {
				l.askew++
				blame()
			} else if previous.Text == t.Text && !starts && top.own < own && t.Text == "}" {
				l.askew++ // it closes a block that the line's indentation stays inside
				blame()
			}
			if match >= 0 && match >= len(stack)-2 {
				if t.Text == ")" && previous.Text == ")" && closed.Start == stack[match].End() && !closed.listed ||
					loneOperand(tokens, i, stack[match]) {
					l.idle++
				}
				closed = stack[match]
				indent, stack = min(indent, stack[match].indent), stack[:match]
			}
		case t.Kind == lex.Mark && (t.Text == `"` || t.Text == "`" || t.Text == "'" && syntax.Indented):
			l.unmatched++
			l.suspects = append(l.suspects, t.Start)
		case starts && top != nil && own == top.indent+1 && text[t.Start-1] == ' ':
			l.suspects = append(l.suspects, t.Start) // the space that followed a lost closer
		case starts && top != nil && !top.blamed && own <= top.indent && !outdented(tokens[i:], own == top.indent):
			l.askew++
			top.blamed = true
			blame()
		}
		if starts {
			lastAt[own] = t.Start
		}
	}
	for _, open := range slices.Backward(stack) {
		l.unmatched++
		l.suspects = append(l.suspects, open.Start, tokens[len(tokens)-1].Start)
	}
	return l
}

// outdented reports whether a line is of a kind that stands left of its block: a label, a case or a directive.
func outdented(line []lex.Token, level bool) bool {
	return line[0].Text == "#" || level && (line[0].Text == "case" || line[0].Text == "default" ||
		len(line) > 1 && line[1].Text == ":")
}
