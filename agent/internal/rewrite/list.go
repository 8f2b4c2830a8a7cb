package rewrite

import (
	"slices"
	"strings"

	"selfrepair/internal/patch"
)

// An Entry of a new list is one of the old list's items, by its index, or with -1 a new text.
type Entry struct {
	Item int
	Text string
}

// A layout is what stands round one item of a list.
type layout struct {
	// gap is the white space before it, and lead the comments after that.
	gap, lead string
	// inline stands before its comma, and trailing after that, on the same line.
	inline, trailing string
}

// A listLayout is all of a list but its items and commas.
type listLayout struct {
	head, tail string
	items      []layout
	lastComma  bool
}

func readLayout(s *Source, open int, items []Span) (l listLayout) {
	// cut parts the end of a line from the lines that follow.
	cut := func(text string) (string, string) {
		at := max(strings.IndexAny(text, "\r\n"), 0)
		return text[:at], text[at:]
	}
	between := func(i int) string { return s.Text[s.Tokens[i].End():s.Tokens[i+1].Start] }
	head, rest := cut(between(open))
	for _, item := range items {
		one := layout{lead: strings.TrimLeft(rest, " \t\r\n")}
		one.gap, rest = rest[:len(rest)-len(one.lead)], between(item.To-1)
		if l.lastComma = s.Word(item.To) == ","; l.lastComma {
			one.inline, rest = rest, between(item.To)
		} else if !strings.Contains(rest, "\n") && strings.TrimSpace(rest) != "" {
			one.inline, rest = rest, ""
		}
		one.trailing, rest = cut(rest)
		l.items = append(l.items, one)
	}
	l.head, l.tail = head, rest
	return l
}

// around returns the texts that stand before each entry, and after the last.
func (l listLayout) around(entries []Entry, indent string) []string {
	texts, usual := []string{l.head}, " "
	if n := len(l.items); n > 0 && strings.Contains(l.items[0].gap, "\n") &&
		strings.Contains(l.items[min(1, n-1)].gap, "\n") {
		usual = l.items[0].gap
	}
	last := layout{trailing: l.head}
	// What follows a comment at the end of a line must start a new one.
	goOn := func(gap string) string {
		if strings.TrimSpace(last.trailing) != "" && !strings.Contains(gap, "\n") {
			return "\n" + indent
		}
		return gap
	}
	for j, e := range entries {
		var one layout
		if e.Item >= 0 {
			one = l.items[e.Item]
		}
		switch {
		case j == 0 && e.Item != 0 && len(l.items) > 0 && l.items[0].lead != "" && usual == " ":
			one.gap = "" // that space was the comment's
		case j == 0 && len(l.items) > 0:
			one.gap = l.items[0].gap
		case j > 0 && e.Item <= 0:
			one.gap = usual
		}
		texts[j] += goOn(one.gap) + one.lead
		if j < len(entries)-1 || l.lastComma || strings.TrimSpace(one.trailing) != "" && !strings.Contains(l.tail, "\n") {
			one.inline += ","
		}
		texts, last = append(texts, one.inline+one.trailing), one
	}
	if len(entries) > 0 || strings.TrimSpace(l.head+l.tail) != "" {
		texts[len(entries)] += goOn(l.tail)
	}
	return texts
}

// Relist gives a bracket other entries. Each item keeps its comments, and the list its layout.
func (d *Draft) Relist(s *Source, open int, entries []Entry) {
	items, closer := s.Items(open), s.Partner(open)
	indent := s.Indent(open)
	if len(items) > 0 {
		indent = s.Indent(items[len(items)-1].From)
	}
	texts := readLayout(s, open, items).around(entries, indent)
	var kept []int
	for _, e := range entries {
		if e.Item >= 0 {
			kept = append(kept, e.Item)
		}
	}
	for i, item := range items {
		if !slices.Contains(kept, i) {
			d.Take(s, item)
		}
	}
	// Items that stay in their order are not touched, so that they can still be edited.
	done, text := s.Tokens[open].End(), texts[0]
	flush := func(end int, closes bool) {
		if s.Text[done:end] != text {
			e := edit{patch.Edit{Start: done, End: end, New: text}, s.Tokens[open].Start, s.Tokens[closer].End(), closes}
			d.add(s, e)
		}
	}
	for j, e := range entries {
		switch {
		case e.Item < 0:
			text += e.Text
		case !slices.IsSorted(kept):
			text += d.Take(s, items[e.Item])
		default:
			start, end := s.Bytes(items[e.Item])
			flush(start, false)
			done, text = end, ""
		}
		text += texts[j+1]
	}
	flush(s.Tokens[closer].Start, true)
}
