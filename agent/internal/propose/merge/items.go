package merge

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
)

// A side is one whole version of the file.
type side struct {
	*rewrite.Source
	// declared has the declarations by their first bytes.
	declared map[int]*symbols.Declaration
}

func (m *merger) newSide(text string) *side {
	s := &side{rewrite.NewSource(m.Path, text, m.syntax), map[int]*symbols.Declaration{}}
	for _, d := range symbols.Declared(m.language, m.Path, text) {
		s.declared[d.Start] = d
	}
	return s
}

// An item is something whose neighbours do not matter to it: a declaration, an import, an entry of a list, a test.
type item struct {
	// Two items with one key cannot both stand. With named, they are one and the same if their texts are.
	key   string
	named bool
	// text has the comments and the blank lines above it.
	text string
	// continued is the text with a comma, for the last of a list that has none.
	continued string
	isImport  bool
}

// items takes apart what one side has added. It fails if there is anything else in that, such as a statement.
func (m *merger) items(c change) (all []item, ok bool) {
	s := m.sides[c.side]()
	done, _ := lines.Span(s.Text, c.At+1)
	end := done + len(strings.Join(c.Lines, ""))
	for i, last := s.Index(done), s.Index(end); i < last; {
		next, it, ok := m.itemAt(s, i, last)
		if !ok || next > last || !s.StartsLine(next) {
			return nil, false
		}
		if at := s.Tokens[next-1].End(); s.endsList(i, next) {
			it.continued = s.Text[done:at] + "," + s.Text[at:s.LineEnd(next-1)]
		}
		it.text, done = s.Text[done:s.LineEnd(next-1)], s.LineEnd(next-1)
		all, i = append(all, it), next
	}
	// A comment at the end is about what follows, and the other side's lines would come between.
	blank := s.Text[min(done, end):end]
	if blank != "" {
		all = append(all, item{text: blank})
	}
	return all, done <= end && strings.TrimSpace(blank) == ""
}

// endsList reports whether some tokens are the last entry of a list, with no comma after it.
func (s *side) endsList(from, to int) bool {
	return s.Is(from-1, ",") && !s.Is(to-1, ",") && s.Partner(s.Parent(from)) == to
}

// requirement matches a line of a manifest that names a package and its version.
var requirement = regexp.MustCompile(`^(?:require )?([\w./-]+)(?: v|\s*[=<>~]=\s*)\d`)

var (
	// listLike matches the files that are no code, and in which entries stand side by side.
	listLike = regexp.MustCompile(`\.(md|rst|adoc|txt|json|ya?ml|toml|ini|cfg|properties|mod|\w*ignore)$|(^|/)[A-Z]+$`)
	heading  = regexp.MustCompile(`^(\[.*\]|#+ .*)\s*(\n|$)`)
)

// level says how deep the first line of a text is, of those that are not blank. A heading is above all other lines.
func (m *merger) level(text string) int {
	for line := range strings.Lines(text) {
		sectioned := !m.isSource && (line[0] == '[' || strings.HasSuffix(m.Path, ".md"))
		if sectioned && heading.MatchString(line) {
			return len(line) - len(strings.TrimLeft(line, "#")) - 10
		} else if strings.TrimSpace(line) != "" {
			return len(lines.Indent(line))
		}
	}
	return 0
}

// top is the least level of some lines.
func (m *merger) top(text []string) (level int, found bool) {
	for _, line := range text {
		if strings.TrimSpace(line) != "" && (!found || m.level(line) < level) {
			level, found = m.level(line), true
		}
	}
	return level, found
}

// itemAt returns the token after the item that starts at one.
func (m *merger) itemAt(s *side, i, last int) (next int, _ item, ok bool) {
	for next = s.Next(i); !s.StartsLine(next); {
		next = s.Next(next)
	}
	whole, open := rewrite.Span{From: i, To: next}, s.Parent(i)
	at := s.Find(whole, ":", "=")
	key := strings.NewReplacer(`"`, "", "'", "").Replace(strings.Join(s.Words(rewrite.Span{From: i, To: max(at, i+1)}), " "))
	keyed := item{key: strings.TrimSuffix(key, " ,"), named: at < next}
	switch d := s.declared[s.Tokens[i].Start]; {
	case s.Is(i, ")", "]", "}"):
		return 0, item{}, false
	case !m.isSource && requirement.MatchString(s.Of(whole)):
		return next, item{key: requirement.FindStringSubmatch(s.Of(whole))[1], named: true, isImport: true}, true
	case !m.isSource:
		// In data and prose, an entry has the lines that are indented under it, and a heading its section.
		for next < last && m.level(s.Text[s.LineStart(next):]) > m.level(s.Text[s.LineStart(i):]) {
			for next = s.Next(next); !s.StartsLine(next); {
				next = s.Next(next)
			}
		}
		return next, keyed, listLike.MatchString(m.Path)
	case toolchain.Matches(m.language.Import, lines.First(s.Text[s.Tokens[i].Start:])):
		return next, item{key: strings.Join(s.Words(whole), " "), named: true, isImport: true}, true
	case d != nil:
		if next = s.Index(d.End); s.Is(next, ",", ";") {
			next++
		}
		return next, item{key: d.FullName(), named: true}, true
	case s.Is(next-1, ",") && open >= 0, s.endsList(i, next):
		return next, keyed, true
	case s.Is(i, "case") && s.Find(whole, ":") < next:
		for next < last && !s.Is(next, "case", "default") {
			next = s.Next(next)
		}
		return next, keyed, s.Is(next, "case", "default", "}") && !s.Is(next-1, ":", "fallthrough")
	}
	// A test that is a call has its name for its first argument.
	call := s.Find(whole, "(")
	named := call+2 < next && s.Tokens[call+1].Literal() && s.Is(call+2, ",") && s.Has(whole, "{")
	return next, item{key: s.Word(call + 1), named: true}, named && toolchain.Matches(m.language.TestFile, m.Path)
}

// both returns what two sides have added at one place, ours first.
func (m *merger) both(first, second change) (string, bool) {
	if first.side > second.side {
		first, second = second, first
	}
	a, b := strings.Join(first.Lines, ""), strings.Join(second.Lines, "")
	// What is deeper than the other side's lines would become a part of them, if it came second.
	under := func(text string, other []string) bool {
		level, found := m.top(other)
		return found && m.level(text) > level
	}
	if under(b, first.Lines) {
		if first, second, a, b = second, first, b, a; under(b, first.Lines) {
			return "", false
		}
	}
	// One side may have all of the other's, as after a cherry-pick.
	if strings.HasPrefix(a, b) || strings.HasSuffix(a, "\n"+b) {
		return a, true
	} else if strings.HasPrefix(b, a) || strings.HasSuffix(b, "\n"+a) {
		return b, true
	}
	all, ourOK := m.items(first)
	theirs, theirOK := m.items(second)
	if !ourOK || !theirOK {
		return "", false
	}
	ours := map[string]string{}
	for _, it := range all {
		ours[it.key] = it.text
	}
	for _, it := range theirs {
		switch same, twice := ours[it.key]; {
		case !twice || it.key == "":
			all = append(all, it)
		case !it.named || !slices.Equal(m.words(same), m.words(it.text)):
			return "", false
		}
	}
	var texts []string
	for i, it := range all {
		if i+1 < len(all) && all[i+1].key != "" {
			it.text = cmp.Or(it.continued, it.text)
		}
		texts = append(texts, it.text)
	}
	if !slices.ContainsFunc(all, func(it item) bool { return !it.isImport || strings.Count(it.text, "\n") > 1 }) &&
		slices.IsSortedFunc(first.Lines, byPath) && slices.IsSortedFunc(second.Lines, byPath) {
		slices.SortStableFunc(texts, byPath)
	}
	return strings.Join(texts, ""), true
}
