package typo

import (
	"slices"
	"sort"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

// An excerpt is a file without the statements that lie away from an error and whose brackets
// pair up. Weighing a token edit then costs what the slip's surroundings do, however long the file.
type excerpt struct {
	text  string
	parts []part
}

// A part is a stretch of an excerpt, by where it starts there and in the file.
type part struct{ at, origin int }

// A codeLine is one that a token begins.
type codeLine struct{ token, start, indent int }

const (
	// maxWhole is how many lines a statement may have before it is itself cut down.
	maxWhole = 200
	maxDepth = 6
)

// excerptOf keeps what lies between two offsets. Of the statements
// away from them it keeps those with an odd brace and, if wide, any other odd bracket or quote.
func excerptOf(f *rules.File, syntax lex.Syntax, from, to int, wide bool) excerpt {
	if syntax.InComponent(f.Text) {
		return excerpt{f.Text, []part{{}}} // a part of a component would be read as something else
	}
	c := cutter{File: f, from: from, to: to, wide: wide}
	for i, t := range f.Tokens {
		// After a lost quote of a string that may span lines, text is read as code.
		if t.Kind == lex.Mark && slices.Contains(syntax.LongQuotes, t.Text) {
			return excerpt{f.Text, []part{{}}}
		}
		if i == 0 || strings.Contains(f.Text[f.Tokens[i-1].End():t.Start], "\n") {
			start := strings.LastIndexByte(f.Text[:t.Start], '\n') + 1
			// A line that a comment runs into cannot be cut from the one before.
			if strings.TrimSpace(f.Text[start:t.Start]) == "" || i == 0 {
				c.lines = append(c.lines, codeLine{i, start, t.Start - start})
			}
		}
	}
	c.lines = append(c.lines, codeLine{len(f.Tokens), len(f.Text), 0})
	c.cut(0, len(c.lines)-1, 0)
	c.drop(len(f.Text), len(f.Text))
	return excerpt{c.kept.String(), c.parts}
}

type cutter struct {
	*rules.File
	from, to int
	wide     bool
	lines    []codeLine
	kept     strings.Builder
	parts    []part
	done     int
}

// cut goes through the statements in a range of lines. The first and the last hold a block together.
func (c *cutter) cut(first, end, depth int) {
	for i, next := first, 0; i < end; i = next {
		next = c.after(i, end)
		start, stop := c.lines[i], c.lines[next]
		away := stop.start <= c.from || start.start > c.to
		switch {
		case away && (depth == 0 || i > first && next < end) && c.paired(c.Tokens[start.token:stop.token]):
			c.drop(start.start, stop.start)
		case next-i > maxWhole && depth < maxDepth:
			c.cut(i+1, next, depth+1)
		}
	}
}

func (c *cutter) drop(start, end int) {
	if start > c.done {
		c.parts = append(c.parts, part{c.kept.Len(), c.done})
		c.kept.WriteString(c.Text[c.done:start])
	}
	c.done = end
}

// continuations are the words that go on with the statement above.
var continuations = strings.Fields("catch elif else except finally where")

// after returns the line that follows the statement which starts at one, as indentation tells.
func (c *cutter) after(first, end int) int {
	attribute := func(line []lex.Token) bool {
		return line[0].Text == "@" || line[0].Text == "#" && len(line) > 1 && line[1].Text == "["
	}
	headless := attribute(c.Tokens[c.lines[first].token:])
	for i := first + 1; i < end; i++ {
		at := c.lines[i].token
		switch line := c.Tokens[at:]; {
		case c.lines[i].indent > c.lines[first].indent, isCloser(line[0].Text):
		case headless:
			headless = attribute(line)
		case attribute(line) || c.Tokens[at-1].Text == ",":
			return i
		case line[0].Kind != lex.Mark && line[0].Kind != lex.Text && !slices.Contains(continuations, line[0].Text) &&
			!outdented(line, c.lines[i].indent < c.lines[first].indent || c.Tokens[at-1].Text == ";"):
			return i
		}
	}
	return end
}

func (c *cutter) paired(tokens []lex.Token) bool {
	depth := 0
	for _, t := range tokens {
		if t.Text == "{" || t.Text == "}" || c.wide {
			depth += lex.Nesting(t)
		}
		if depth < 0 || c.wide && t.Text == `"` {
			return false
		}
	}
	return depth == 0
}

// inFile returns an edit of the excerpt as one of the file.
func (x excerpt) inFile(e patch.Edit) patch.Edit {
	p := x.parts[sort.Search(len(x.parts), func(i int) bool { return x.parts[i].at > e.Start })-1]
	return patch.Edit{Start: e.Start + p.origin - p.at, End: e.End + p.origin - p.at, New: e.New}
}

// offset returns where the excerpt has an offset of the file, or -1.
func (x excerpt) offset(origin int) int {
	next := sort.Search(len(x.parts), func(i int) bool { return x.parts[i].origin > origin })
	if next == 0 {
		return -1
	}
	at := origin - x.parts[next-1].origin + x.parts[next-1].at
	if at > len(x.text) || next < len(x.parts) && at >= x.parts[next].at {
		return -1
	}
	return at
}
