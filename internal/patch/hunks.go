package patch

import (
	"sort"
	"strings"
	"unicode/utf8"

	"selfrepair/internal/lines"
)

// Hunks returns the change as edits of whole lines, in order.
func (c Change) Hunks() []Edit {
	var hunks []Edit
	before, after := lines.Split(c.Before), lines.Split(c.After)
	starts := make([]int, len(before)+1)
	for i, line := range before {
		starts[i+1] = starts[i] + len(line)
	}
	for _, d := range diffLines(before, after) {
		e := Edit{starts[d.Start], starts[d.End], strings.Join(after[d.ReplStart:d.ReplEnd], "")}
		if n := len(hunks); n > 0 && hunks[n-1].End == e.Start {
			hunks[n-1].End = e.End
			hunks[n-1].New += e.New
			continue
		}
		if n := len(hunks); n > 0 && hunks[n-1].New+e.New == "" && fuses(c.Before, &hunks[n-1], e) {
			continue
		}
		hunks = append(hunks, e)
	}
	return hunks
}

// fuses makes one deletion of two, if the lines between them only repeat those at one of their ends.
func fuses(text string, first *Edit, second Edit) bool {
	between, all := text[first.End:second.Start], text[first.Start:second.End]
	switch {
	case strings.HasPrefix(all, between):
		first.Start, first.End = first.Start+len(between), second.End
	case strings.HasSuffix(all, "\n"+between):
		first.End = second.End - len(between)
	default:
		return false
	}
	return true
}

// LineEdits is Hunks with each line-for-line replacement split into its lines.
func (c Change) LineEdits() []Edit {
	var edits []Edit
	for _, h := range c.Hunks() {
		old, now := lines.Split(c.Before[h.Start:h.End]), lines.Split(h.New)
		if len(old) != len(now) {
			edits = append(edits, h)
			continue
		}
		for i, line := range old {
			if line != now[i] {
				edits = append(edits, Edit{h.Start, h.Start + len(line), now[i]})
			}
			h.Start += len(line)
		}
	}
	return edits
}

// Edits returns the change as edits no larger than the bytes that differ. None
// splits a character or a CRLF, so each has a position in an editor.
func (c Change) Edits() []Edit {
	edits := c.LineEdits()
	for i, e := range edits {
		old := c.Before[e.Start:e.End]
		head, tail := 0, 0
		for head < len(old) && head < len(e.New) && old[head] == e.New[head] {
			head++
		}
		for !boundary(old, head) || !boundary(e.New, head) {
			head--
		}
		for tail < len(old)-head && tail < len(e.New)-head && old[len(old)-1-tail] == e.New[len(e.New)-1-tail] {
			tail++
		}
		for !boundary(old, len(old)-tail) || !boundary(e.New, len(e.New)-tail) {
			if tail == 0 {
				break
			}
			tail--
		}
		edits[i] = Edit{e.Start + head, e.End - tail, e.New[head : len(e.New)-tail]}
	}
	return edits
}

func boundary(s string, i int) bool {
	return i == 0 || i == len(s) || utf8.RuneStart(s[i]) && s[i-1:i+1] != "\r\n"
}

// Carry moves the change onto text, a later version of Before. It fails when
// both touched the same lines.
func (c Change) Carry(text string) (Change, bool) {
	theirs := Change{Before: c.Before, After: text}.LineEdits()
	ours := c.LineEdits()
	for _, o := range ours {
		for _, t := range theirs {
			overlap := o.Start < t.End && t.Start < o.End
			// Text added after a last line that has no line end would join that line.
			joins := o.End == t.Start && !ended(o.New) || t.End == o.Start && !ended(t.New)
			if overlap || joins || o.Start == t.Start && o.End == t.End {
				return Change{}, false
			}
		}
	}
	after, err := Apply(c.Before, append(theirs, ours...))
	c.Before, c.After = text, after
	return c, err == nil
}

func ended(text string) bool { return text == "" || strings.HasSuffix(text, "\n") }

// Carry moves p onto the files as read gives them now. It names the first file
// in which the same lines have changed, and then returns no patch.
func (p Patch) Carry(read func(path string) (text string, exists bool)) (carried Patch, conflict string) {
	for _, c := range p {
		text, exists := read(c.Path)
		ok := exists != c.Created
		if ok && exists && text != c.Before {
			if ok = !c.Deleted; ok {
				path := c.Path
				c, ok = c.Carry(text)
				c.Path = path
			}
		}
		if !ok {
			return nil, c.Path
		}
		carried = append(carried, c)
	}
	return carried, ""
}

// A Shift tells where the lines of a file went in a change.
type Shift []struct{ from, removed, to, added int }

// Shift measures how the change moves lines.
func (c Change) Shift() Shift {
	edits := c.LineEdits()
	s := make(Shift, len(edits))
	line, offset, moved := 1, 0, 0
	for i, e := range edits {
		line += strings.Count(c.Before[offset:e.Start], "\n")
		offset = e.Start
		s[i].from, s[i].removed = line, len(lines.Split(c.Before[e.Start:e.End]))
		s[i].to, s[i].added = line+moved, len(lines.Split(e.New))
		moved += s[i].added - s[i].removed
	}
	return s
}

// Follow returns the new lines that an old line may have become.
func (s Shift) Follow(line int) (first, last int) {
	above := sort.Search(len(s), func(i int) bool { return s[i].from > line })
	if above == 0 {
		return line, line
	}
	h := s[above-1]
	if line < h.from+h.removed {
		return h.to, h.to + max(h.added-1, 0)
	}
	line += h.to + h.added - h.from - h.removed
	return line, line
}

// Wrote reports whether the change wrote this line of the new text.
func (s Shift) Wrote(line int) bool {
	above := sort.Search(len(s), func(i int) bool { return s[i].to > line })
	return above > 0 && line < s[above-1].to+s[above-1].added
}

// Shifts measures how p moves the lines of each of its files.
func (p Patch) Shifts() map[string]Shift {
	shifts := make(map[string]Shift, len(p))
	for _, c := range p {
		shifts[c.Path] = c.Shift()
	}
	return shifts
}
