package redact

import (
	"slices"
	"strings"
	"unicode"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/secret"
)

// maxType and maxValue are how many tokens an annotation and a value are followed for.
const (
	maxType  = 12
	maxValue = 80
)

// A source is a file's code, in any language.
type source struct {
	text   string
	tokens []lex.Token
	known  *secret.Known
}

// learnLiterals learns the strings that are bound to a telling name, and the secrets inside strings and comments.
func learnLiterals(known *secret.Known, syntax lex.Syntax, text string) {
	// After a lost tag, code is taken for the text of markup. It is therefore read as code alone, too.
	if syntax.BareText {
		plain := syntax
		plain.BareText = false
		learnLiterals(known, plain, text)
	}
	s := source{text: text, known: known}
	for _, t := range syntax.Scan(text) {
		if t.Kind == lex.String || t.Kind == lex.Comment || t.Kind == lex.Text {
			known.AddShown(strings.TrimLeft(inside(t), "/#* "))
		}
		if t.Kind != lex.Comment {
			s.tokens = append(s.tokens, t)
		}
	}
	hints := map[string]secret.Hint{}
	for i, t := range s.tokens {
		name := inside(t)
		if t.Kind != lex.Name && t.Kind != lex.String || strings.ContainsAny(name, " \n=:/") {
			continue
		}
		hint, seen := hints[name]
		if !seen {
			hint = secret.HintOf(name)
			hints[name] = hint
		}
		if hint != secret.Silent {
			s.follow(i, hint)
		}
	}
}

// inside returns a string without its quotes, and any other token as it is.
func inside(t lex.Token) string {
	if t.Kind != lex.String {
		return t.Text
	}
	text := strings.TrimRight(strings.TrimLeft(t.Text, "br#"), "#")
	return strings.Trim(text, text[:1])
}

// is reports whether there is a token at i, and it is one of some texts.
func (s source) is(i int, texts ...string) bool {
	return 0 <= i && i < len(s.tokens) && slices.Contains(texts, s.tokens[i].Text)
}

func (s source) isString(i int) bool { return i < len(s.tokens) && s.tokens[i].Kind == lex.String }

func (s source) startsLine(i int) bool {
	return strings.Contains(s.text[s.tokens[i-1].End():s.tokens[i].Start], "\n")
}

// follow finds what is bound to the name at a token.
func (s source) follow(name int, hint secret.Hint) {
	if at, ok := s.inList(name); ok {
		s.take(at, name, hint)
		return
	}
	next := name + 1
	if s.isString(name) && s.is(next, "]", ")") {
		next++ // the name is a key that is looked up
	}
	if s.is(next, "=") && s.is(next+1, "{") && s.isString(next+2) && s.is(next+3, "}") {
		next++ // an attribute of JSX
	}
	// A string has no type. What follows one, as in type="password" name="login", is another attribute.
	if assigned, ok := s.assignment(next); ok && (assigned == next+1 || !s.isString(name)) {
		s.value(assigned, name, hint)
		return
	}
	switch {
	case s.is(next, "==", "===", "!=", "!==") && s.isString(next+1):
		s.take(next+1, name, hint)
	case s.is(next, "{") && s.isString(next+1) && s.is(next+2, "}"):
		s.take(next+1, name, hint)
	case s.is(name-1, "define"):
		s.value(next, name, hint)
	case s.is(next, "(") && !s.isString(name):
		s.value(name, name, hint)
	case s.is(next, ":") && next+1 < len(s.tokens) && s.startsLine(next+1) && !s.isString(next+1):
		// The colon opens a block.
	case s.is(next, ":", "=>", "||", "?", "or"), s.is(next, ".") && s.is(next-1, ")"):
		s.value(next+1, name, hint)
	case s.is(next, ",") && s.isString(name) && s.is(name-1, "(", "{"):
		s.value(next+1, name, hint) // a lookup's default, or the other half of a pair
	}
}

// assignment returns where the value starts, if "=" follows, perhaps after a type.
func (s source) assignment(from int) (int, bool) {
	for i := from; i < min(from+maxType, len(s.tokens)) && !s.startsLine(i); i++ {
		kind := s.tokens[i].Kind
		inType := kind == lex.Name || kind == lex.Number || s.is(i, ":", "&", "'", "*", "[", "]", "<", ">", "|", "?") ||
			i > from && s.is(i, ".", "::")
		if !inType {
			return i + 1, s.is(i, "=", ":=")
		}
	}
	return 0, false
}

// inList returns the string that a name gets in a line such as: user, password = "me", "tulip".
func (s source) inList(name int) (int, bool) {
	first, last := name, name
	for first >= 2 && name-first < maxType && s.is(first-1, ",") && !s.startsLine(first) {
		first -= 2
	}
	for last-name < maxType && s.is(last+1, ",") {
		last += 2
	}
	if first == last || !s.is(last+1, "=", ":=") {
		return 0, false
	}
	for i := 0; i <= last-first; i += 2 {
		if !s.isString(last+2+i) || i > 0 && !s.is(last+1+i, ",") {
			return 0, false
		}
	}
	return last + 2 + name - first, true
}

// A bracket is one that is open in a value.
type bracket struct {
	// first and later say whether its first argument, and the others, may become the value.
	first, later bool
	pastFirst    bool
}

// consumes reports whether the present argument is used up by the call.
func (b bracket) consumes() bool { return b.pastFirst && !b.later || !b.pastFirst && !b.first }

// value takes the strings of the expression that starts at a token. One that is only an argument
// of some call, or lies in a collection, must look like a secret.
func (s source) value(from, name int, hint secret.Hint) {
	var open []bracket
	for i := from; i < min(from+maxValue, len(s.tokens)); i++ {
		nesting := lex.Nesting(s.tokens[i])
		switch {
		case len(open) == 0 && (nesting < 0 || s.is(i, ",", ";") || i > from && s.startsLine(i) && !s.continues(i)):
			return
		case nesting > 0:
			open = append(open, s.bracket(i))
		case nesting < 0:
			open = open[:len(open)-1]
		case s.is(i, ","):
			open[len(open)-1].pastFirst = true
		case s.isString(i):
			isDefault := s.is(i-1, "=") && s.is(i-2, "default")
			aside := s.is(i-1, "==", "===", "!=", "!==", "return", "in") || s.is(i+1, ".") && s.is(i+2, "join") ||
				i == from && s.startsLine(i) && strings.HasPrefix(s.tokens[i].Text, `"""`) && s.is(i-1, ":") ||
				slices.ContainsFunc(open, bracket.consumes) && !isDefault
			if aside {
				s.take(i, name, min(hint, secret.Vague))
			} else {
				s.take(i, name, hint)
			}
		}
	}
}

// continues reports whether the line that starts at a token goes on with the expression before it.
func (s source) continues(i int) bool {
	return s.is(i-1, "+", "||", "?", `\`, ".") || s.is(i, "+", "||", "?", ":", ".")
}

// bracket tells from the name before a bracket what the call does with its arguments.
func (s source) bracket(i int) bracket {
	if !s.is(i, "(") {
		return bracket{}
	}
	if i == 0 || s.tokens[i-1].Kind != lex.Name || s.is(i-1, "or") {
		return bracket{first: true}
	}
	callee := s.tokens[i-1].Text
	words := secret.Words(callee)
	has := func(some ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(some, word) })
	}
	if has("get", "getenv", "fetch", "env", "lookup", "var", "config") {
		return bracket{later: true}
	}
	converts := has("from", "byte", "some", "strdup") || callee == "Field" ||
		has("str", "string") && unicode.IsUpper(rune(callee[0]))
	return bracket{first: converts || has("or", "set", "with"), later: has("or")}
}

// take learns a string, if a name with this hint makes it a secret.
func (s source) take(i, name int, hint secret.Hint) {
	t := s.tokens[i]
	value := inside(t)
	if slices.Equal(secret.Words(value), secret.Words(inside(s.tokens[name]))) && !secret.Random(value) {
		return // it only spells the name
	}
	lead := s.text[s.tokens[i-1].Start : t.Start+strings.Index(t.Text, value)]
	lead = lead[strings.LastIndexByte(lead, '\n')+1:]
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); hint.Marks(line) {
			s.known.Add(lead, line)
		}
	}
}
