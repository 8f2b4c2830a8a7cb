package toolchain

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
)

// A Definition is a named function, type or value, by its lines and bytes.
type Definition struct {
	Name        string
	First, Last int
	Start, End  int
}

// Definitions finds what a file defines. Indentation, not syntax, says where
// each one ends, so a file that does not parse still has them.
func (l *Language) Definitions(text string) []Definition { return l.DefinitionsIn(text, 1, len(text)) }

// DefinitionsIn is Definitions for those that start in a range of lines.
func (l *Language) DefinitionsIn(text string, first, last int) []Definition {
	if l.Definition == nil {
		return nil
	}
	all := lines.Split(text)
	var found []Definition
	offset, _ := lines.Span(text, first)
	for i := max(first-1, 0); i < min(last, len(all)); i++ {
		line := all[i]
		if name := l.defined(line); name != "" {
			d := Definition{Name: name, First: i + 1, Last: extent(all, i) + 1, Start: offset, End: offset}
			for _, inside := range all[i:d.Last] {
				d.End += len(inside)
			}
			found = append(found, d)
		}
		offset += len(line)
	}
	return found
}

// Defines reports whether a file defines a name.
func (l *Language) Defines(text, name string) bool {
	if l.Definition == nil || !strings.Contains(text, name) {
		return false
	}
	for line := range strings.Lines(text) {
		if strings.Contains(line, name) && l.defined(line) == name {
			return true
		}
	}
	return false
}

// defined returns the name whose definition a line starts, or "".
func (l *Language) defined(line string) string {
	if m := l.Definition.FindStringSubmatch(line[:min(len(line), 500)]); m != nil {
		return cmp.Or(m[1:]...)
	}
	return ""
}

// extent returns the index of the last line that belongs to the one at start.
func extent(all []string, start int) int {
	depth, last := len(lines.Indent(all[start])), start
	for i := start + 1; i < len(all); i++ {
		line := strings.TrimSpace(all[i])
		switch {
		case line == "":
		case len(lines.Indent(all[i])) > depth:
			last = i
		case len(lines.Indent(all[i])) == depth && strings.ContainsAny(line[:1], "{}])"):
			if last = i; !strings.HasSuffix(line, "{") && !strings.HasSuffix(line, ":") && !strings.HasSuffix(line, "(") {
				return last
			}
		default:
			return last
		}
	}
	return last
}

// Enclosing returns the innermost definition around a line.
func Enclosing(all []Definition, line int) (Definition, bool) {
	begun := sort.Search(len(all), func(i int) bool { return all[i].First > line })
	for _, d := range slices.Backward(all[:begun]) {
		if line <= d.Last {
			return d, true
		}
	}
	return Definition{}, false
}

// Body returns the tokens of a function's body, or nil for another kind of definition.
func (l *Language) Body(text string, d Definition) []lex.Token {
	tokens := l.Syntax.Code(text[d.Start:d.End])
	depth, parameters, opened := 0, false, -1
	for i, t := range tokens {
		switch t.Text {
		case "(", "[", "{":
			if depth == 0 && t.Text == "{" && parameters {
				opened = i
			}
			parameters = parameters || depth == 0 && t.Text == "("
			depth++
		case ")", "]", "}":
			depth--
		case ":":
			if l.Syntax.Indented && depth == 0 && parameters {
				return tokens[i+1:]
			}
		}
	}
	for last := len(tokens) - 1; opened >= 0 && last > opened; last-- {
		if tokens[last].Text == "}" {
			return tokens[opened+1 : last]
		}
	}
	return nil
}
