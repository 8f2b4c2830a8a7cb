package model

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// A sheet is the diff of a whole file, of which some rows are chosen to be shown.
type sheet struct {
	path     string
	change   patch.Change
	language *toolchain.Language
	rows     []row
	// hunks are the stretches of changed rows, from the first up to the end.
	hunks []match
}

type row struct {
	// mark is "-", "+" or " ".
	mark, text string
	// was and now are its lines. On the side that lacks it, that is the line which follows.
	was, now int
	chosen   bool
}

func newSheet(c patch.Change, language *toolchain.Language) *sheet {
	s := &sheet{path: c.Path, change: c, language: language}
	was, now, done := 1, 1, 0
	add := func(mark, text string) {
		for _, line := range lines.Split(text) {
			line = lines.Clip(strings.TrimRight(string([]rune(line)), "\r\n"), longestLine)
			s.rows = append(s.rows, row{mark: mark, text: line, was: was, now: now})
			if mark != "+" {
				was++
			}
			if mark != "-" {
				now++
			}
		}
	}
	for _, h := range c.Hunks() {
		add(" ", c.Before[done:h.Start])
		first := len(s.rows)
		add("-", c.Before[h.Start:h.End])
		add("+", h.New)
		s.hunks, done = append(s.hunks, match{first, len(s.rows)}), h.End
	}
	add(" ", c.Before[done:])
	// The licence and the imports of a file that came or went say nothing.
	if _, body := header(language, c.Before+c.After); (c.Created || c.Deleted) && len(s.hunks) > 0 {
		s.hunks[0].first = min(body-1, len(s.rows))
	}
	return s
}

// choose takes some rows if all of them fit, and returns what is left of the budget.
func (s *sheet) choose(first, end, budget int) int {
	first, end = max(first, 0), min(end, len(s.rows))
	price := len(s.path) + 20
	for _, r := range s.rows[first:end] {
		if !r.chosen {
			price += cost(r.text) + 1
		}
	}
	if price > budget || !slices.ContainsFunc(s.rows[first:end], func(r row) bool { return !r.chosen }) {
		return budget
	}
	for i := first; i < end; i++ {
		s.rows[i].chosen = true
	}
	return budget - price
}

// chooseDeclarations takes the changed ones with some names, as they were and as they are.
func (s *sheet) chooseDeclarations(names map[string]bool, budget int) int {
	for side, text := range []string{s.change.Before, s.change.After} {
		line := func(r row) int { return []int{r.was, r.now}[side] }
		at := func(n int) int {
			i, _ := slices.BinarySearchFunc(s.rows, n, func(r row, n int) int { return line(r) - n })
			return i
		}
		for _, d := range declarationsOf(s.language, s.path, text) {
			first, end := at(d.first), at(d.last+1)
			changed := slices.ContainsFunc(s.rows[first:end], func(r row) bool { return r.mark != " " })
			if !names[d.name] || !changed {
				continue
			}
			budget = s.choose(first, min(end, first+3), budget)
			if end-first <= longestDeclaration {
				budget = s.choose(first, end, budget)
			}
		}
	}
	return budget
}

// chooseHunks takes the wanted ones, with a little of what surrounds them. Of a long one it takes the start.
func (s *sheet) chooseHunks(budget int, wanted func([]row) bool) int {
	const around, step = 2, 20
	for _, h := range s.hunks {
		if !wanted(s.rows[h.first:h.end]) {
			continue
		}
		for from := h.first - around; from < h.end+around && from < len(s.rows); from += step {
			to := min(from+step, h.end+around, len(s.rows))
			if budget = s.choose(from, to, budget); !s.rows[to-1].chosen {
				break
			}
		}
	}
	return budget
}

// unchosen counts the hunks that are not shown whole.
func (s *sheet) unchosen() (n int) {
	for _, h := range s.hunks {
		if slices.ContainsFunc(s.rows[h.first:h.end], func(r row) bool { return !r.chosen }) {
			n++
		}
	}
	return n
}

// markShown notes today's lines among the chosen rows.
func (s *sheet) markShown(shown map[int]bool) {
	for _, r := range s.rows {
		if r.chosen && r.mark != "-" {
			shown[r.now] = true
		}
	}
}

func (s *sheet) String() string {
	var out strings.Builder
	for i, r := range s.rows {
		if !r.chosen {
			continue
		}
		if i == 0 || !s.rows[i-1].chosen {
			fmt.Fprintf(&out, "@@ %s:%d\n", s.path, r.now)
		}
		out.WriteString(r.mark + r.text + "\n")
	}
	return out.String()
}
