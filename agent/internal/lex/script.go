package lex

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxNesting is how deep markup, code and templates are followed into each other.
const maxNesting = 200

// A page is a text of JavaScript or TypeScript, or a component that has such code in its markup. What a character
// means there depends on what came before: "/" may start a regular expression, and "<" an element.
type page struct {
	scanner
	text    string
	dialect Dialect
	// at is where the next token is looked for, and end where the part that is being read stops.
	at, end int
	nesting int
	tokens  []Token
	tags    []Tag
	// closed has the names of the text's closing tags, once they have been asked for.
	closed map[string]bool
}

func (s Syntax) read(text string) *page {
	p := &page{scanner: scanner{Syntax: s}, text: text, dialect: DialectOf(text), end: len(text)}
	p.tokens = make([]Token, 0, len(text)/4)
	if p.dialect == JSX {
		p.code(false)
	} else {
		p.component()
	}
	return p
}

func (p *page) rest() string { return p.text[p.at:p.end] }

func (p *page) has(prefix string) bool { return strings.HasPrefix(p.rest(), prefix) }

// more passes over white space, and reports whether anything follows it.
func (p *page) more() bool {
	p.at = p.end - len(strings.TrimLeftFunc(p.rest(), func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }))
	return p.at < p.end
}

func (p *page) take(kind Kind, size int) {
	p.tokens = append(p.tokens, Token{kind, p.text[p.at : p.at+size], p.at})
	p.at += size
}

// within reads the next bytes as a part of their own, which nothing in them can outlast.
func (p *page) within(size int, read func()) {
	end, unclosed := p.end, p.unclosed
	p.end, p.unclosed = p.at+size, nil
	read()
	p.end, p.unclosed = end, unclosed
}

// upTo returns how far off a text is, or how much is left if it never comes.
func (p *page) upTo(text string) int {
	before, _, _ := strings.Cut(p.rest(), text)
	return len(before)
}

var (
	// operandWords are the keywords that an operand follows.
	operandWords = strings.Fields("await case default delete do else in instanceof new of return throw typeof void yield")
	operandEnds  = strings.Fields(") ] } ++ -- <")
)

// code reads code to the end of the part. If it is embedded in markup, it stops at the brace that closes it or,
// where that is lost, at a closing tag.
func (p *page) code(embedded bool) {
	for depth, operand := 0, true; p.more(); {
		if embedded && (depth == 0 && p.has("}") || p.has("</>") || p.has("</") && startsName(p.rest()[2:])) {
			return
		}
		if p.has("</") && strayTag.MatchString(p.rest()[:min(len(p.rest()), 100)]) {
			p.tag(p.at)
			continue
		}
		if operand && p.startsElement() {
			p.children(true)
			operand = false
			continue
		}
		kind, size := p.nextInScript(p.rest(), operand)
		p.take(kind, size)
		switch t := p.tokens[len(p.tokens)-1]; {
		case kind == Comment, t.Text == "!": // after an operand, "!" says that it is not null
		case kind == Mark:
			operand = !slices.Contains(operandEnds, t.Text)
			depth += strings.Count(t.Text, "{") - strings.Count(t.Text, "}")
		default:
			operand = slices.Contains(operandWords, t.Text)
		}
	}
}

func (p *page) nextInScript(rest string, operand bool) (Kind, int) {
	n := 0
	if rest[0] == '`' {
		n = p.closes(rest, "${", func() (int, bool) { return templateEnd(rest, 0) })
	} else if operand && rest[0] == '/' && !strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "/*") {
		n = p.closes(rest, "/", func() (int, bool) { return regexpEnd(rest) })
	}
	if n > 0 {
		return String, n
	}
	return p.next(rest)
}

// regexpEnd returns the length of the regular expression that starts text or, if it never ends, of its line.
func regexpEnd(text string) (n int, closed bool) {
	inClass := false
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			return i, false
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return len(text) - len(strings.TrimLeft(text[i+1:], "dgimsuvy")), true
		}
	}
	return len(text), false
}

// templateEnd returns the length of the template that starts text, whose fields may hold other templates.
func templateEnd(text string, nesting int) (n int, closed bool) {
	for i, depth := 1, 0; i < len(text) && nesting < maxNesting; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '`' && depth == 0:
			return i + 1, true
		case c == '`':
			inner, closed := templateEnd(text[i:], nesting+1)
			if !closed {
				return len(text), false
			}
			i += inner - 1
		case c == '{' && (depth > 0 || text[i-1] == '$' && text[i-2] != '\\'):
			depth++
		case c == '}' && depth > 0:
			depth--
		}
	}
	return len(text), false
}

var (
	// typeArguments matches the start of a list of types, in a generic function or an assertion.
	typeArguments = regexp.MustCompile(`^<\s*(const\s|[\pL_$][\pL\d_$.]*\s*([,=\[|&]|extends\s+[^=>]|<[^<>]*>+[^\s/]))`)
	bareTag       = regexp.MustCompile(`^<([\pL_$][\pL\d_$.]*)>[^\s<]`)
	strayTag      = regexp.MustCompile(`^</[\pL\d_$.:-]*>`)
	closesInText  = regexp.MustCompile("^[^'\"`]*</\\w+>")
	closingTag    = regexp.MustCompile(`</([\pL\d_$.:-]*)\s*>|/>`)
)

// startsElement reports whether what stands in an operand's place is markup. In TypeScript it may be a list of types.
func (p *page) startsElement() bool {
	if !p.has("<") || !p.has("<>") && !startsName(p.rest()[1:]) || p.nesting >= maxNesting {
		return false
	}
	if p.closed == nil {
		p.closed = map[string]bool{}
		for _, m := range closingTag.FindAllStringSubmatch(p.text, -1) {
			p.closed[m[1]] = true
		}
	}
	head := p.rest()[:min(len(p.rest()), 200)]
	if m := bareTag.FindStringSubmatch(head); m != nil && !p.closed[m[1]] {
		// Markup with a slip in its closing tag has a name that no type has, or text before another.
		line, _, _ := strings.Cut(head, "\n")
		return IsElement(m[1]) || closesInText.MatchString(line)
	}
	name := tagName.FindString(head[1:])
	return !typeArguments.MatchString(head) &&
		(len(p.closed) > 0 || IsElement(name) || name == "" || strings.IndexAny(head[1+len(name):], " \r\n") == 0)
}

func startsName(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(r) || r == '_' || r == '$'
}
