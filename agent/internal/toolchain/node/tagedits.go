package node

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
)

// A tagMender knows the edits that may put one tag right.
type tagMender struct {
	outline
	site *rules.Site
}

// Of two edits that pair the tags alike, one is preferred where the text or the project speaks for it.
const preferred, unlikely = -askewCost, askewCost

func (m tagMender) add(at int, text string, cost int) rules.Move {
	move := m.site.Replace("add "+strings.TrimSpace(text), at, at, text)
	move.Cost = cost
	return move
}

func doubted(move rules.Move, format string, args ...any) rules.Move {
	move.Concern = policy.Guess.Says(format, args...)
	return move
}

func doubtAll(moves []rules.Move, format string, args ...any) {
	for i := range moves {
		moves[i] = doubted(moves[i], format, args...)
	}
}

func isBlock(t lex.Tag) bool { return strings.HasPrefix(t.Name, "#") }

func closingTag(t lex.Tag) string {
	if isBlock(t) {
		return "{/" + t.Name[1:] + "}"
	}
	return "</" + t.Name + ">"
}

// renames makes one of two tags agree with the other. The opening one decides, unless only its name is unknown.
func (m tagMender) renames(opener, closer lex.Tag) []rules.Move {
	if isBlock(opener) != isBlock(closer) {
		return nil
	}
	known := func(name string) bool {
		return lex.IsElement(name) || slices.Contains(blocks, name) || m.uses(name) > 1
	}
	at, typed, meant := opener.Start+1, opener.Name, closer.Name
	ofOpener := m.site.Replace(typed+" → "+meant, at, at+len(typed), meant)
	title := m.text[closer.Start:closer.End] + " → " + closingTag(opener)
	ofCloser := m.site.Replace(title, closer.Start, closer.End, closingTag(opener))
	switch near := strings.EqualFold(typed, meant) || len(rules.Likes(typed, []string{meant})) > 0; {
	case !known(typed) && known(meant):
		return []rules.Move{ofOpener}
	case near && known(meant) && lex.IsElement(typed) != lex.IsElement(meant):
		return []rules.Move{ofCloser, ofOpener} // the types may tell a component from an element
	case !known(typed):
		return []rules.Move{ofCloser, ofOpener} // only the checks can tell, or a person
	}
	return []rules.Move{ofCloser}
}

var blocks = []string{"#if", "#each", "#await", "#key", "#snippet"}

// uses counts a name in the project's code.
func (m tagMender) uses(name string) (n int) {
	if !strings.ContainsAny(name, ".:-") {
		return m.site.Corpus().Count(name)
	}
	word := regexp.MustCompile(`[^\w-]` + regexp.QuoteMeta(name) + `[^\w-]`)
	for _, f := range m.site.Corpus().Files {
		n += len(word.FindAllStringIndex(f.Text, -1))
	}
	return n
}

// standsAlone is positive if the project's other elements of a name mostly close themselves, and negative if not.
// For one that is empty, only those that are empty count.
func (m tagMender) standsAlone(name string, empty bool) (lead int) {
	for _, f := range m.site.Corpus().Files {
		if !strings.Contains(f.Text, "<"+name) {
			continue
		}
		tags := syntax.Tags(f.Text)
		for i, t := range tags {
			if t.Name == name && t.Empty {
				lead++
			} else if before := tags[max(i-1, 0)]; t.Name == name && t.Closes && (!empty || before.End == t.Start && !before.Closes) {
				lead--
			}
		}
	}
	return lead
}

// emphasis are the elements that mark a part of a sentence, and inline those that often stand in one.
var (
	emphasis = strings.Fields("b code em i kbd mark s small strong sub sup u")
	inline   = strings.Fields("a Link span")
)

// closers returns the ways to close an element.
func (m tagMender) closers(t lex.Tag) (moves []rules.Move) {
	end, ownLine := m.contentEnd(t)
	content, closer := m.text[t.End:end], closingTag(t)
	if len(t.Attributes) == 0 && !isBlock(t) {
		moves = append(moves, m.add(t.Start+1, "/", preferred))
	}
	// The closing tag may be there, but for its first mark.
	below := m.text[t.End:min(len(m.text), end+len(m.indent(t.Start))+len(closer)+len("\r\n"))]
	for _, at := range regexp.MustCompile(`[^<{]`+regexp.QuoteMeta(closer[1:])).FindAllStringIndex(below, 3) {
		moves = append(moves, m.add(t.End+at[0]+1, closer[:1], 3*preferred))
	}
	if isBlock(t) {
		closer = m.lineFor(t, ownLine) + closer
		return append(moves, m.add(end, closer, 0))
	}
	sure := len(moves)
	slash, spaced := m.add(t.End-1, "/", unlikely), m.text[t.End-2] == ' ' && !m.startsLine(t.End-1)
	if !spaced && !m.startsLine(t.End-1) {
		slash = m.add(t.End-1, " /", unlikely)
	}
	switch component, alone := !lex.IsElement(t.Name), m.standsAlone(t.Name, content == ""); {
	case lex.IsVoid(t.Name):
		return append(moves, slash)
	case spaced, alone > 0 && (component || content == ""), alone == 0 && (component || m.jsx) && content == "":
		slash.Cost = preferred
	case alone == 0 && component:
		slash.Cost = 0
	}
	move := m.closeAt(end, t, ownLine)
	pieces := len(syntax.Code("<p>"+content)) - len(syntax.Code("<p>"))
	mixed := pieces > 1 && (!strings.HasPrefix(content, "{") || strings.Count(content, "{") > 1 || !strings.HasSuffix(content, "}"))
	if !ownLine && (slices.Contains(emphasis, t.Name) && (mixed || pieces == 1 && strings.Contains(content, " ")) ||
		slices.Contains(inline, t.Name) && (mixed || pieces == 1 && !m.startsLine(t.Start) && strings.Contains(content, " "))) {
		move = doubted(move, "Nothing shows where in its line <%s> ends.", t.Name)
	}
	if moves = append(moves, move); !ownLine {
		moves = append(moves, slash)
	}
	next := strings.TrimLeft(m.text[end:], " \t\r\n")
	followed := next != "" && !strings.HasPrefix(next, "</") && !strings.ContainsAny(next[:1], ")};")
	switch {
	case !lex.IsElement(t.Name) && t.Name != "" && m.uses(t.Name) < 2:
		doubtAll(moves, "Nothing else is called %s, so the slip may be in that name.", t.Name)
	case content == "" && followed && !spaced && m.standsAlone(t.Name, false) <= 0:
		doubtAll(moves[sure:], "Nothing shows whether what follows <%s> belongs in it.", t.Name)
	}
	return moves
}

// lineFor returns what starts a new line at a tag's indentation, if one is wanted.
func (m tagMender) lineFor(t lex.Tag, wanted bool) string {
	if !wanted {
		return ""
	}
	return "\n" + m.indent(t.Start)
}

// closeAt adds an element's closing tag. Where its line is still there, empty, it goes back in.
func (m tagMender) closeAt(end int, t lex.Tag, ownLine bool) rules.Move {
	start, stop := lines.Span(m.text, lines.Of(m.text, end)+1)
	if ownLine && start < stop && m.text[start:stop] == m.indent(t.Start) {
		return m.add(stop, closingTag(t), 0)
	}
	return m.add(end, m.lineFor(t, ownLine)+closingTag(t), 0)
}

// contentEnd returns where an element's content stops: with the deeper lines under it or, if there are none, where
// something around it closes in its own line.
func (m tagMender) contentEnd(t lex.Tag) (end int, ownLine bool) {
	end = t.End
	brackets, elements, outer := 0, 0, len(m.indent(t.Start))
	starts := map[int]lex.Tag{}
	for _, other := range m.tags {
		starts[other.Start] = other
	}
	for _, token := range m.site.Tokens[m.site.Index(t.End):] {
		inner, isTag := starts[token.Start]
		if isTag && inner.Closes {
			elements--
		} else if isTag && !inner.Empty && !lex.IsVoid(inner.Name) {
			elements++
		}
		if m.startsLine(token.Start) && (brackets == 0 || elements < 0) {
			depth := len(m.indent(token.Start))
			if branch := isBlock(t) && strings.HasPrefix(m.text[token.Start:], "{:"); depth < outer || depth == outer && !branch {
				break
			}
			ownLine = true
		}
		if brackets += lex.Nesting(token); !ownLine && (brackets < 0 || elements < 0) {
			break
		}
		end = token.End()
	}
	// In an operand, what follows the content is read as text too.
	if !ownLine && m.jsx && t.Group == t.Start {
		end = t.End + len(strings.TrimRight(m.text[t.End:end], ");, "))
	}
	return end, ownLine
}

// openers returns the cures for a closing tag that closes nothing.
func (m tagMender) openers(t lex.Tag) (moves []rules.Move) {
	closer := m.text[t.Start:t.End]
	// The opening tag may be there, but for its first mark.
	head := regexp.MustCompile(`[^<{/\w-]` + regexp.QuoteMeta(t.Name) + `(>|\s+[\w:@#{-])`)
	found := head.FindAllStringIndex(m.text[:t.Start], -1)
	for _, at := range found[max(len(found)-3, 0):] {
		moves = append(moves, m.add(at[0]+1, closer[:1], 3*preferred))
	}
	start, end := t.Start, t.End
	if line := lines.Of(m.text, start); strings.TrimSpace(lines.Text(m.text, line)) == closer {
		start = m.lineStart(start)
		end, _ = lines.Span(m.text, line+1)
	}
	removal := m.site.Replace("remove "+closer, start, max(end, t.End), "")
	before := strings.TrimRight(m.text[:t.Start], " \t\r\n")
	if !strings.HasSuffix(before, closer) || m.indent(len(before)) != m.indent(t.Start) || !m.startsLine(len(before)-len(closer)) {
		removal = doubted(removal, "%s may be one too many, or its opening tag may be missing.", closer)
	}
	return append(moves, removal)
}

var (
	rawNames = []string{"script", "style"}
	// nextBlock matches the start of the line with which a component goes on after its script or its style.
	nextBlock = regexp.MustCompile(`\s*\n(<[\pL/]|\{[#@])|\s*\z`)
)

// rawTags mends the tags of a component's script or style, if the slip is there.
// What they hold has then been read as something else, so no other tag says anything.
func (m tagMender) rawTags() (moves []rules.Move, found bool) {
	for i, t := range m.tags {
		near := rules.Likes(t.Name, rawNames)
		switch next := m.tags[min(i+1, len(m.tags)-1)]; {
		case m.jsx || t.Closes || t.Empty:
		case len(near) > 0 && !slices.Contains(rawNames, t.Name) && strings.Contains(m.text[t.End:], "</"+near[0]+">"):
			return []rules.Move{m.site.Replace(t.Name+" → "+near[0], t.Start+1, t.Start+1+len(t.Name), near[0])}, true
		case slices.Contains(rawNames, t.Name) && m.indent(t.Start) == "" && (!next.Closes || next.Name != t.Name):
			at := nextBlock.FindStringIndex(m.text[t.End:])
			end := t.End + at[0]
			if rest := strings.TrimLeft(m.text[end:], " \t\r\n"); strings.HasPrefix(rest, "</") {
				start := len(m.text) - len(rest)
				typed := strings.TrimSpace(lines.First(rest))
				return []rules.Move{m.site.Replace(typed+" → "+closingTag(t), start, start+len(typed), closingTag(t))}, true
			}
			return []rules.Move{m.add(end, m.lineFor(t, true)+closingTag(t), 0)}, true
		}
	}
	return nil, false
}

// ends returns the places for a tag's lost ">". The words after it have been read as attributes.
func (m tagMender) ends(i int) (moves []rules.Move) {
	t, next := m.tags[i], m.tags[min(i+1, len(m.tags)-1)]
	if t.Closes || m.text[t.End-1] == '/' {
		return []rules.Move{m.add(t.End, ">", 0)}
	}
	if next.Closes && next.Name != t.Name && strings.HasPrefix(t.Name, next.Name) {
		return []rules.Move{m.add(t.Start+1+len(next.Name), ">", 0)}
	}
	at, sure := t.Valued, true
	rest := lines.Text(m.text[at:], 1)
	if flags := bareAttributes.FindString(rest); strings.TrimSpace(rest) == strings.TrimSpace(flags) {
		at += len(flags)
	} else {
		sure = rest[0] != ' '
	}
	// Where each attribute has a line, so has the end of the tag.
	lead := ""
	if lines.Of(m.text, at) > lines.Of(m.text, t.Start) && strings.TrimSpace(lines.Text(m.text[at:], 1)) == "" {
		for line := lines.Of(m.text, at) + 1; ; line++ {
			start, stop := lines.Span(m.text, line)
			text := m.text[start:stop]
			if text != "" && text == m.indent(t.Start) {
				return []rules.Move{m.add(stop, ">", 0), m.add(stop, "/>", unlikely)}
			} else if strings.TrimSpace(text) == "" || bareAttributes.FindString(text) != text {
				break
			}
			at, sure = stop, false
		}
		lead = m.lineFor(t, true)
	}
	moves = []rules.Move{m.add(at, lead+">", 0), m.add(at, lead+"/>", unlikely)}
	if lead == "" && m.text[at-1] != ' ' {
		moves[1] = m.add(at, " />", unlikely)
	}
	if !sure {
		doubtAll(moves, "Nothing shows where the attributes of <%s> end and its text begins.", t.Name)
	}
	return moves
}

// bareAttributes matches those with no value.
var bareAttributes = regexp.MustCompile(`^([ \t]+[a-z#][\w:.-]*)*`)
