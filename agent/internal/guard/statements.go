package guard

import (
	"regexp"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
)

// A passage is some tokens, and the text that their offsets count in.
// It goes by brackets and indentation alone, so it serves every language.
type passage struct {
	text   string
	tokens []lex.Token
}

func (p passage) slice(from, to int) passage { return passage{p.text, p.tokens[from:max(from, to)]} }

// indent is that of a token which starts its line, and -1 for any other.
func (p passage) indent(i int) int {
	lead := strings.TrimRight(p.text[:p.tokens[i].Start], " \t")
	if lead != "" && !strings.HasSuffix(lead, "\n") {
		return -1
	}
	return p.tokens[i].Start - len(lead)
}

// goesOn are the words with which a statement continues on a line of its own.
var goesOn = setOf(strings.Fields("else elif except catch finally { ."))

// end returns the index after the statement that starts at i, with all that is nested in it.
func (p passage) end(i int) int {
	indent, depth := p.indent(i), 0
	hasClauses := p.tokens[i].Text == "if" || p.tokens[i].Text == "for" || p.tokens[i].Text == "switch"
	for j := i; j < len(p.tokens); j++ {
		if j > i && depth == 0 {
			own, clause := p.indent(j), goesOn[p.tokens[j].Text]
			outdents := own >= 0 && (own < indent || !clause && (own == indent || indent < 0))
			if outdents || own < 0 && at(p.tokens, j-1) == ";" && !hasClauses && !clause {
				return j
			}
		}
		if depth += lex.Nesting(p.tokens[j]); depth < 0 {
			return max(j, i+1)
		}
	}
	return len(p.tokens)
}

// statements returns the outermost ones.
func (p passage) statements() (all []passage) {
	for i := 0; i < len(p.tokens); {
		end := p.end(i)
		all, i = append(all, p.slice(i, end)), end
	}
	return all
}

// maxReach is how many tokens a search goes on for, so that brackets which never close do not take quadratic time.
const maxReach = 2000

// closer returns the index of the bracket that closes the one at i, or where the search for it ends.
func (p passage) closer(i int) int {
	for depth, end := 0, min(i+maxReach, len(p.tokens)); i < end; i++ {
		if depth += lex.Nesting(p.tokens[i]); depth <= 0 {
			break
		}
	}
	return i
}

// block returns what stands between the keyword at i and its block, and the block.
// That is in braces, indented after a colon, or an expression after an arrow.
func (p passage) block(i int) (head, body passage) {
	for j := i + 1; j < len(p.tokens) && p.tokens[j].Text != ";" && lex.Nesting(p.tokens[j]) >= 0; j++ {
		switch p.tokens[j].Text {
		case "{":
			return p.slice(i+1, j), p.slice(j+1, p.closer(j))
		case "(", "[":
			j = p.closer(j)
		case ":", "=>":
			if at(p.tokens, j+1) != "{" {
				return p.slice(i+1, j), p.slice(j+1, p.blockEnd(i, j+1))
			}
		}
	}
	return passage{}, passage{}
}

// blockEnd returns the index after a block without braces, which belongs to the keyword at i and starts at from.
func (p passage) blockEnd(i, from int) int {
	indent := p.indent(i)
	for j := from; j < len(p.tokens); j++ {
		own := p.indent(j)
		if j > from && own >= 0 && (own <= indent || indent < 0) || lex.Nesting(p.tokens[j]) < 0 {
			return j
		} else if lex.Nesting(p.tokens[j]) > 0 {
			j = p.closer(j)
		}
	}
	return len(p.tokens)
}

// outline is the passage as a language's idioms read it: a space or a line end before each token, and "" for a string.
func (p passage) outline() string {
	var out strings.Builder
	for i, t := range p.tokens {
		if t.Kind == lex.String {
			t.Text = `""`
		}
		if i == 0 || p.indent(i) >= 0 {
			out.WriteString("\n" + t.Text)
		} else {
			out.WriteString(" " + t.Text)
		}
	}
	return out.String() + "\n"
}

// is reports whether the passage starts with an idiom, which may be nil.
func (p passage) is(idiom *regexp.Regexp) bool {
	if idiom == nil {
		return false
	}
	found := idiom.FindStringIndex(p.slice(0, min(len(p.tokens), margin)).outline())
	return found != nil && found[0] <= 1
}

// line returns the text from a token to the end of its line, or as much of that as a message can show.
func (p passage) line(i int) string {
	rest := p.text[p.tokens[i].Start:]
	return strings.ToValidUTF8(strings.TrimSpace(lines.First(rest[:min(len(rest), 100)])), "")
}

// String is for a message.
func (p passage) String() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return lines.Clip(lines.First(p.text[p.tokens[0].Start:p.tokens[len(p.tokens)-1].End()]), 60)
}

// brings returns an instance of an idiom that the change has more of, or "".
func (d diff) brings(idiom *regexp.Regexp) string {
	if idiom == nil {
		return ""
	}
	return d.gains(func(p passage) (found []string) {
		outline, counted, token := p.outline(), 0, -1
		// index returns the token that an offset of the outline is in, or comes before. Offsets must rise.
		index := func(offset int) int {
			token += strings.Count(outline[counted:offset], " ") + strings.Count(outline[counted:offset], "\n")
			counted = offset
			return min(max(token, 0), len(p.tokens)-1)
		}
		for _, m := range idiom.FindAllStringIndex(outline, -1) {
			match := outline[m[0]:m[1]]
			first := index(m[1] - len(strings.TrimLeft(match, " \n{;")))
			last := index(max(m[0]+len(strings.TrimRight(match, " \n};")), counted))
			found = append(found, p.slice(first, last+1).String())
		}
		return found
	})
}

// gains returns an instance of something that find sees more often with the change than without.
func (d diff) gains(find func(passage) []string) string {
	before, after := d.changedCode()
	if now := find(after); len(now) > 0 {
		if was := find(before); len(now) > len(was) {
			return surplus(now, was)[0]
		}
	}
	return ""
}
