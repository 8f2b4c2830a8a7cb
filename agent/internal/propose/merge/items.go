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
	// Two items with one key cannot both stand.
	key string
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
	if done < end {
		all = append(all, item{text: s.Text[done:end]})
	}
	// Comments alone may be about anything.
	return all, done <= end && (len(all) > 1 || len(all) == 1 && all[0].key != "" || strings.TrimSpace(s.Text[done:end]) == "")
}

// endsList reports whether some tokens are the last entry of a list, with no comma after it.
func (s *side) endsList(from, to int) bool {
	return s.Is(from-1, ",") && !s.Is(to-1, ",") && s.Partner(s.Parent(from)) == to
}

// requirement matches a line of a manifest that names a package and its version.
var requirement = regexp.MustCompile(`^(?:require )?([\w./-]+)(?: v|\s*[=<>~]=\s*)\d`)

// itemAt returns the token after the item that starts at one.
func (m *merger) itemAt(s *side, i, last int) (next int, _ item, ok bool) {
	for next = s.Next(i); !s.StartsLine(next); {
		next = s.Next(next)
	}
	whole, open := rewrite.Span{From: i, To: next}, s.Parent(i)
	key := strings.Join(s.Words(whole), " ")
	if at := s.Find(whole, ":", "="); at < next && at > i {
		key = strings.Join(s.Words(rewrite.Span{From: i, To: at}), " ")
	}
	switch d := s.declared[s.Tokens[i].Start]; {
	case s.Is(i, ")", "]", "}"):
		return 0, item{}, false
	case !m.isSource && requirement.MatchString(s.Of(whole)):
		return next, item{key: requirement.FindStringSubmatch(s.Of(whole))[1], isImport: true}, true
	case !m.isSource:
		return next, item{key: key}, true
	case toolchain.Matches(m.language.Import, lines.First(s.Text[s.Tokens[i].Start:])):
		return next, item{key: strings.Join(s.Words(whole), " "), isImport: true}, true
	case d != nil:
		if next = s.Index(d.End); s.Is(next, ",", ";") {
			next++
		}
		return next, item{key: d.FullName()}, true
	case s.Is(next-1, ",") && open >= 0, s.endsList(i, next):
		return next, item{key: key}, true
	case s.Is(i, "case") && s.Find(whole, ":") < next:
		for next < last && !s.Is(next, "case", "default") {
			next = s.Next(next)
		}
		return next, item{key: key}, s.Is(next, "case", "default", "}") && !s.Is(next-1, ":", "fallthrough")
	}
	// A test that is a call has its name for its first argument.
	call := s.Find(whole, "(")
	named := call+2 < next && s.Tokens[call+1].Literal() && s.Is(call+2, ",") && s.Has(whole, "{")
	return next, item{key: s.Word(call + 1)}, named && toolchain.Matches(m.language.TestFile, m.Path)
}

// both returns what two sides have added at one place, ours first.
func (m *merger) both(first, second change) (string, bool) {
	if first.side > second.side {
		first, second = second, first
	}
	a, b := strings.Join(first.Lines, ""), strings.Join(second.Lines, "")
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
		case !slices.Equal(m.words(same), m.words(it.text)):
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
	if !slices.ContainsFunc(all, func(it item) bool { return !it.isImport || strings.Count(it.text, "\n") > 1 }) {
		slices.SortStableFunc(texts, byPath)
	}
	return strings.Join(texts, ""), true
}

// imports merges lines that each import one thing as a set: all that either side has added, less all that one has removed.
func (m *merger) imports(base, ours, theirs string) (string, bool) {
	was, sides := lines.Split(base), [][]string{lines.Split(ours), lines.Split(theirs)}
	var all []string
	for i, side := range sides {
		for _, line := range side {
			added := !slices.Contains(was, line)
			if (added || slices.Contains(sides[1-i], line)) && !slices.Contains(all, line) {
				all = append(all, line)
			}
		}
	}
	// Two lines for one module are one line that both sides have changed.
	modules := map[string]bool{}
	for _, line := range all {
		if modules[module(line)] {
			return "", false
		}
		modules[module(line)] = true
	}
	slices.SortStableFunc(all, byPath)
	return strings.Join(all, ""), m.isSource && !slices.ContainsFunc(slices.Concat(was, sides[0], sides[1]), func(line string) bool {
		return !toolchain.Matches(m.language.Import, lines.First(line)) || m.depth(line) != 0
	})
}

// module returns what a line imports from: the text from its first quote, or else its second word.
func module(line string) string {
	if at := strings.IndexAny(line, `"'<`); at >= 0 {
		return strings.TrimSpace(line[at:])
	}
	words := strings.Fields(line)
	return strings.Join(words[:min(len(words), 2)], " ")
}

func byPath(a, b string) int { return strings.Compare(module(a), module(b)) }
