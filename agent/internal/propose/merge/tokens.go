package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"selfrepair/agent/internal/lex"
)

// maxTokens is the most that are compared. More than that are no two small changes of one place.
const maxTokens = 2000

// A piece is a token and the white space before it. The last piece of a text has only that.
type piece struct{ space, text string }

func (m *merger) pieces(text string) (all []piece, texts []string) {
	done := 0
	for _, t := range append(m.syntax.Scan(text), lex.Token{Start: len(text)}) {
		all, texts, done = append(all, piece{text[done:t.Start], t.Text}), append(texts, t.Text), t.End()
	}
	return all, texts
}

// alike reports whether two texts have most of their names and values in common.
func (m *merger) alike(a, b string) bool {
	counts, total, shared := map[string]int{}, 0, 0
	for i, text := range []string{a, b} {
		for _, t := range m.syntax.Scan(text) {
			if t.Kind == lex.Mark {
				continue
			}
			if total++; i == 0 {
				counts[t.Text]++
			} else if counts[t.Text]--; counts[t.Text] >= 0 {
				shared += 2
			}
		}
	}
	return 2*shared >= total && (total > 0 || slices.Equal(m.words(a), m.words(b)))
}

// An edit is one side's, in tokens.
type edit struct {
	lcs.Diff
	pieces []piece
}

func (e edit) texts() (all []string) {
	for _, p := range e.pieces {
		all = append(all, p.text)
	}
	return all
}

// byTokens merges two changes of the same lines, if they are to different tokens.
func (m *merger) byTokens(base, ours, theirs string) (string, bool) {
	was, words := m.pieces(base)
	var edits []edit
	// spaces has the white space that a side has put before a token of the base.
	spaces := map[int]string{}
	for _, text := range []string{ours, theirs} {
		now, texts := m.pieces(text)
		// In what one side has written anew, a token that is still there is so by chance.
		anew := !m.alike(base, text) && !within(words, texts) || m.statements(text) != m.statements(base)
		if anew || len(words)+len(texts) > maxTokens {
			return m.onlyLaidOut(base, ours, theirs)
		}
		from, at := 0, 0
		end := lcs.Diff{Start: len(words), End: len(words), ReplStart: len(texts), ReplEnd: len(texts)}
		for _, d := range append(lcs.DiffLines(words, texts), end) {
			for ; from < d.Start; from, at = from+1, at+1 {
				if _, taken := spaces[from]; !taken && now[at].space != was[from].space {
					spaces[from] = now[at].space
				}
			}
			if from, at = d.End, d.ReplEnd; d.Start < len(words) {
				edits = append(edits, edit{d, now[d.ReplStart:d.ReplEnd]})
			}
		}
	}
	// Where indentation is the structure, what one side has added cannot be placed in what the other has shifted.
	if m.syntax.Indented && slices.ContainsFunc(edits, addsLine) && shifts(was, spaces) {
		return "", false
	}
	slices.SortStableFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	var out strings.Builder
	done := 0
	keep := func(upTo int) {
		for ; done < upTo; done++ {
			space, moved := spaces[done]
			if !moved {
				space = was[done].space
			}
			out.WriteString(space + was[done].text)
		}
	}
	for i, e := range edits {
		if i > 0 && e.Start <= done {
			if last := edits[i-1]; last.Start == e.Start && last.End == e.End && slices.Equal(last.texts(), e.texts()) {
				continue
			} else if !m.follows(last, e) {
				return "", false
			}
		}
		keep(e.Start)
		for _, p := range e.pieces {
			out.WriteString(p.space + p.text)
		}
		done = e.End
	}
	keep(len(was))
	return out.String(), true
}

// statements counts the lines of a text that start something, outside any bracket that the text opens.
func (m *merger) statements(text string) (n int) {
	depth, done := 0, 0
	for i, t := range m.syntax.Code(text) {
		if depth <= 0 && (i == 0 || strings.Contains(text[done:t.Start], "\n")) {
			n++
		}
		depth, done = depth+lex.Nesting(t), t.End()
	}
	return n
}

// follows reports whether an edit can stand right after another, since at least one of them only adds to a list.
func (m *merger) follows(first, second edit) bool {
	if second.Start < first.End {
		return false
	}
	a, b := first.texts(), second.texts()
	isItem := func(e edit, words []string) bool { return e.Start == e.End && m.depth(strings.Join(words, " ")) == 0 }
	leads, trails := isItem(second, b) && b[0] == ",", isItem(first, a) && a[len(a)-1] == ","
	if first.Start < first.End || second.Start < second.End {
		return leads && len(a) > 0 || trails && len(b) > 0
	}
	// Two items with one name or key are two opinions.
	keys := func(words []string) (all []string) {
		for entry := range strings.SplitSeq(strings.Join(words, "\x00"), ",") {
			key, _, _ := strings.Cut(strings.Trim(entry, "\x00"), "\x00")
			all = append(all, strings.Trim(key, `"'`))
		}
		return slices.DeleteFunc(all, func(key string) bool { return key == "" })
	}
	alike := slices.ContainsFunc(keys(a), func(key string) bool { return slices.Contains(keys(b), key) })
	return !alike && (leads && isItem(first, a) && a[0] == "," || trails && isItem(second, b) && b[len(b)-1] == ",")
}

// onlyLaidOut returns one side, if the other has changed nothing but white space.
func (m *merger) onlyLaidOut(base, ours, theirs string) (string, bool) {
	if m.syntax.Indented || !m.isSource {
		return "", false
	} else if slices.Equal(m.words(base), m.words(ours)) {
		return theirs, true
	}
	return ours, slices.Equal(m.words(base), m.words(theirs))
}

// within reports whether all of some words are among others, in order.
func within(words, others []string) bool {
	for _, word := range others {
		if len(words) > 0 && words[0] == word {
			words = words[1:]
		}
	}
	return len(words) == 0
}

func addsLine(e edit) bool {
	return slices.ContainsFunc(e.pieces, func(p piece) bool { return strings.Contains(p.space, "\n") })
}

// shifts reports whether any line has another indentation.
func shifts(was []piece, spaces map[int]string) bool {
	for at := range spaces {
		if at == 0 || strings.Contains(was[at].space, "\n") {
			return true
		}
	}
	return false
}
