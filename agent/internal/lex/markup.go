package lex

import (
	"regexp"
	"slices"
	"strings"
)

// A Dialect is a way of joining code and markup.
type Dialect int

// The dialects. JSX is code that may have markup in it, and the others are markup with code in it.
const (
	JSX Dialect = iota
	Vue
	Svelte
	Astro
)

var (
	frontMatter  = regexp.MustCompile(`^[\s\x{feff}]*---[ \t]*\r?\n`)
	startsMarkup = regexp.MustCompile(`^[\s\x{feff}]*(<[\pL!/]|\{[#@]\w)`)
	vueTemplate  = regexp.MustCompile(`(?m)^\x{feff}?<template[\s>]`)
	scriptBlock  = regexp.MustCompile(`(?s)<script(?:\s(?:"[^"]*"|'[^']*'|[^>"'])*)?>(.*?)</script\s*>`)
	astroScript  = regexp.MustCompile(`(?sm)\A[\s\x{feff}]*---[ \t]*\r?\n(.*?)^---`)
	tagName      = regexp.MustCompile(`^[\pL_$][\pL\d_$.:-]*`)
	blockTag     = regexp.MustCompile(`^\{([#/])(\w+)`)
)

// DialectOf tells a dialect from the text alone, since it may be a part of a file. One that starts with
// markup and shows no sign of another is read as Svelte, whose markup differs least from theirs.
func DialectOf(text string) Dialect {
	switch {
	case frontMatter.MatchString(text):
		return Astro
	case !startsMarkup.MatchString(text):
		return JSX
	case vueTemplate.MatchString(text):
		return Vue
	}
	return Svelte
}

// InComponent reports whether a text is markup with code in it.
func (s Syntax) InComponent(text string) bool { return s.BareText && DialectOf(text) != JSX }

// Scripts returns the ranges of a text that are code alone. In JSX that is all of it.
func Scripts(text string) (ranges [][2]int) {
	blocks := scriptBlock
	if dialect := DialectOf(text); dialect == JSX {
		return [][2]int{{0, len(text)}}
	} else if dialect == Astro {
		blocks = astroScript
	}
	for _, m := range blocks.FindAllStringSubmatchIndex(text, -1) {
		ranges = append(ranges, [2]int{m[2], m[3]})
	}
	return ranges
}

// A Tag opens or closes an element. Svelte's blocks are elements too, with names such as "#if".
type Tag struct {
	Name       string
	Start, End int
	// Closes is set for a closing tag, and Empty for one that closes itself.
	Closes, Empty bool
	// Unended is set where its ">" is lost. End is then that of its last attribute.
	Unended bool
	// Valued is where its last attribute with a value ends, or else its name.
	Valued int
	// Attributes are the names of those that it has.
	Attributes []Token
	// Group is the same for the tags of one run of markup. Code within it starts others.
	Group int
}

// Tags returns those of a text's markup, in order.
func (s Syntax) Tags(text string) []Tag { return s.read(text).tags }

// component reads a file that is markup.
func (p *page) component() {
	if m := astroScript.FindStringSubmatchIndex(p.text); m != nil {
		p.more()
		p.take(Text, len("---"))
		p.within(m[3]-p.at, func() { p.code(false) })
	}
	p.children(false)
}

// children reads markup to the end of the part or, where it is an operand, to the end of its first element.
func (p *page) children(operand bool) {
	p.nesting++
	defer func() { p.nesting-- }()
	var open []string
	group, indent := p.at, p.indent()
	for p.more() {
		switch rest := p.rest(); {
		case p.has("<!--"):
			p.take(Comment, min(p.upTo("-->")+len("-->"), len(rest)))
		case p.has("</") || p.has("<>") || rest[0] == '<' && startsName(rest[1:]):
			if open = p.element(open, group); operand && len(open) == 0 && !p.goesOn(indent) {
				return
			}
		case p.has("{{") && p.dialect == Vue:
			p.plain(len("{{"))
			p.code(true)
		case rest[0] == '{' && p.dialect != Vue:
			p.expression(group)
		case operand && (rest[0] == ')' || rest[0] == '}') && p.startsLine() && p.indent() <= indent:
			return // a closing tag is lost, and the code goes on
		case rest[0] == '}':
			p.take(Mark, 1)
		default:
			p.words("<{}")
		}
	}
}

// goesOn reports whether more markup follows an operand's last tag, as it does where that was one too many.
func (p *page) goesOn(indent int) bool {
	return p.more() && (p.has("<") || p.startsLine() && p.indent() > indent && p.has("{"))
}

// lineStart looks back no further than a line that a person has written is long.
func (p *page) lineStart() int {
	from := max(p.at-500, 0)
	return from + strings.LastIndexByte(p.text[from:p.at], '\n') + 1
}

func (p *page) indent() int {
	line := p.text[p.lineStart():p.at]
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

func (p *page) startsLine() bool { return p.lineStart()+p.indent() == p.at }

// words takes text up to the end of its line, or one of some marks.
func (p *page) words(marks string) {
	rest := p.rest()
	if i := strings.IndexAny(rest[1:], marks+"\r\n"); i >= 0 {
		rest = rest[:i+1]
	}
	p.take(Text, len(strings.TrimRight(rest, " \t")))
}

// element reads a tag, and returns the elements that are open after it.
func (p *page) element(open []string, group int) []string {
	t := p.tag(group)
	switch {
	case t.Closes:
		// A tag that closes none of the nearest is taken for a slip in the name of the last.
		for i := len(open) - 1; i >= max(len(open)-maxNesting, 0); i-- {
			if open[i] == t.Name {
				return open[:i]
			}
		}
		if IsVoid(t.Name) {
			return open
		}
		return open[:max(len(open)-1, 0)]
	case t.Empty || IsVoid(t.Name):
		return open
	case t.Name == "script" && p.dialect != JSX:
		p.within(p.upTo("</script"), func() { p.code(false) })
	case t.Name == "style" && p.dialect != JSX:
		p.within(p.upTo("</style"), func() {
			for p.more() {
				p.words("")
			}
		})
	}
	return append(open, t.Name)
}

func (p *page) tag(group int) Tag {
	t, index := Tag{Start: p.at, Closes: p.has("</"), Group: group, Unended: true}, len(p.tags)
	p.tags = append(p.tags, t)
	p.take(Mark, 1)
	if t.Closes {
		p.take(Mark, 1)
	}
	t.Name = tagName.FindString(p.rest())
	p.plain(len(t.Name))
	if p.has("<") && !t.Closes && !p.has("</") && t.Name != "" && !IsElement(t.Name) {
		p.plain(angledEnd(p.rest()))
	}
	t.Valued = p.at
	for t.End = p.at; t.Unended && p.more() && p.continues(t); t.End = p.at {
		switch rest := p.rest(); {
		case rest[0] == '>':
			t.Unended = false
			p.take(Mark, 1)
		case rest[0] == '{' || rest[0] == '"' || rest[0] == '\'':
			valued := p.text[p.at-1] == '=' || p.has("{...")
			if p.value(t.Attributes); valued {
				t.Valued = p.at
			}
		case p.has("//") || p.has("/*") || strings.IndexByte("=/}`", rest[0]) >= 0:
			p.take(p.nextInScript(rest, false))
		default:
			name := rest[:1+nameEnd(rest[1:])]
			t.Attributes = append(t.Attributes, Token{Name, name, p.at})
			p.plain(len(name))
		}
	}
	t.Empty = !t.Closes && strings.HasSuffix(strings.TrimSuffix(p.text[t.Start:t.End], ">"), "/")
	p.tags[index] = t
	return t
}

// continues reports whether what comes next can be a part of a tag. Otherwise its end is lost.
func (p *page) continues(t Tag) bool {
	slashed := p.text[t.End-1] == '/' && p.tokens[len(p.tokens)-1].Kind == Mark &&
		(p.dialect == JSX || strings.ContainsAny(p.text[t.End-2:t.End-1], " \t\"'}"))
	return p.has(">") || !p.has("<") && !t.Closes && !slashed
}

// nameEnd returns the length of an attribute's name.
func nameEnd(text string) int {
	if i := strings.IndexAny(text, " \t\r\n=<>/{}\"'"); i >= 0 {
		return i
	}
	return len(text)
}

// angledEnd returns the length of the type arguments that start text, or 0 if they do not end in their line.
func angledEnd(text string) int {
	for i, depth := 0, 0; i < min(len(text), 200) && text[i] != '\n'; i++ {
		if text[i] == '<' {
			depth++
		} else if text[i] == '>' && text[i-1] != '=' {
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// plain cuts the next bytes into names and marks.
func (p *page) plain(size int) {
	p.within(size, func() {
		for p.more() {
			p.take(p.next(p.rest()))
		}
	})
}

// value reads an attribute's value. In quotes, that of one of Vue's directives is code, and Svelte's may hold some.
func (p *page) value(attributes []Token) {
	rest := p.rest()
	quote := rest[:1]
	if quote == "{" {
		p.expression(p.at)
		return
	}
	size := p.closes(rest, "="+quote, func() (int, bool) { return closing(rest, quote, false, false) })
	// No quote stands before a letter at the end of a value, so that one opens the next.
	if size == 0 || startsName(rest[size:]) && strings.HasSuffix(rest[:size], "="+quote) {
		p.take(Mark, 1)
		return
	}
	name := ""
	if len(attributes) > 0 {
		name = attributes[len(attributes)-1].Text
	}
	switch {
	case p.dialect == Vue && (strings.HasPrefix(name, "v-") || strings.IndexAny(name, ":@#") == 0):
		p.take(Text, 1)
		p.within(size-2, func() { p.code(false) })
		p.take(Text, 1)
	case p.dialect == Svelte && strings.Contains(rest[:size], "{"):
		p.take(Text, 1)
		for p.more() && !p.has(quote) {
			if p.has("{") {
				p.expression(p.at)
			} else {
				p.words("{" + quote)
			}
		}
		if p.more() {
			p.take(Text, 1)
		}
	default:
		p.take(String, size)
	}
}

// expression reads code in braces.
func (p *page) expression(group int) {
	start, index := p.at, len(p.tags)
	m := blockTag.FindStringSubmatch(p.rest()[:min(len(p.rest()), 20)])
	p.take(Mark, 1)
	block := m != nil && p.dialect == Svelte
	if block {
		p.take(Mark, 1)
		p.tags = append(p.tags, Tag{Name: "#" + m[2], Start: start, Closes: m[1] == "/", Group: group})
	}
	if p.code(true); p.has("}") {
		p.take(Mark, 1)
	}
	if block {
		p.tags[index].End = p.at
	}
}

var (
	voids    = strings.Fields("area base br col embed hr img input link meta source track wbr")
	elements = strings.Fields(`a abbr address article aside audio b bdi bdo blockquote body button canvas caption cite
		code colgroup data datalist dd del details dfn dialog div dl dt em fieldset figcaption figure footer form h1 h2
		h3 h4 h5 h6 head header hgroup html i iframe ins kbd label legend li main map mark menu meter nav noscript ol
		optgroup option output p picture pre progress q rp rt ruby s samp script search section select slot small span
		strong style sub summary sup table tbody td template textarea tfoot th thead time title tr u ul var video
		svg g path circle ellipse line polygon polyline rect defs use text tspan mask stop clipPath linearGradient`)
)

// IsVoid reports whether HTML gives an element no content, and so no closing tag.
func IsVoid(name string) bool { return slices.Contains(voids, name) }

// IsElement reports whether a name is that of an element of HTML, or a common one of SVG.
func IsElement(name string) bool { return IsVoid(name) || slices.Contains(elements, name) }
