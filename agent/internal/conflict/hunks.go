package conflict

import (
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// A Hunk is what one side made of some lines of the base. Lines count from 0.
type Hunk struct {
	// From and To are the base's lines, and At is where the new ones stand in the side's file.
	From, To, At int
	Lines        []string
}

// hunks compares a side with the base.
func hunks(base, side string) (all []Hunk) {
	was, now := lines.Split(base), lines.Split(side)
	line, done, gained := 0, 0, 0
	for _, e := range (patch.Change{Before: base, After: side}).Hunks() {
		line += strings.Count(base[done:e.Start], "\n")
		h := Hunk{From: line, To: line + len(lines.Split(base[e.Start:e.End])), At: line + gained, Lines: lines.Split(e.New)}
		all, line, done, gained = append(all, h), h.To, e.End, gained+len(h.Lines)-(h.To-h.From)
	}
	for i, h := range all {
		floor, ceiling := 0, len(was)
		if i > 0 {
			floor = all[i-1].To + 1
		}
		if i+1 < len(all) {
			ceiling = all[i+1].From - 1
		}
		by := 0
		if h.From == h.To {
			by = slide(now, h.At, h.At+len(h.Lines), h.From-floor, ceiling-h.To)
		} else if len(h.Lines) == 0 {
			by = slide(was, h.From, h.To, h.From-floor, ceiling-h.To)
		}
		all[i] = Hunk{h.From + by, h.To + by, h.At + by, now[h.At+by : h.At+by+len(h.Lines)]}
	}
	return all
}

// slide returns by how much to move some added or removed lines, where they repeat those around them, so that they
// are whole blocks: the end of one function is as good a match for the end of the next.
func slide(text []string, from, to, up, down int) (best int) {
	const farthest = 50
	by := 0
	for -by < min(up, farthest) && text[from+by-1] == text[to+by-1] {
		by--
	}
	least := -1
	for ; ; by++ {
		if cost := raggedness(text[from+by:to+by], text[to+by:]); least < 0 || cost <= least {
			best, least = by, cost
		}
		if by >= min(down, farthest) || to+by == len(text) || text[from+by] != text[to+by] {
			return best
		}
	}
}

// raggedness is lowest for a block that starts at its own least indentation, and after which no deeper line follows.
func raggedness(block, after []string) (cost int) {
	filled := func(line string) bool { return strings.TrimSpace(line) != "" }
	first := slices.IndexFunc(block, filled)
	if first < 0 {
		return 0
	}
	indent := len(lines.Indent(block[first]))
	if slices.ContainsFunc(block, func(line string) bool { return filled(line) && len(lines.Indent(line)) < indent }) ||
		strings.ContainsAny(strings.TrimSpace(block[first])[:1], ")]}") {
		cost += 2
	}
	if next := slices.IndexFunc(after, filled); next >= 0 && len(lines.Indent(after[next])) > indent {
		cost += 2
	}
	// A comment or an annotation belongs to what follows it.
	if last := strings.TrimSpace(block[len(block)-1]); last != "" && strings.ContainsAny(last[:1], "/*#@") {
		cost++
	}
	return cost
}
