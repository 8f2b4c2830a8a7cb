package model

import (
	"encoding/json"
	"fmt"
	"strings"

	"selfrepair/internal/problem"
)

// longestLine is where a line of source is cut. A block can still match a part of it.
const longestLine = 600

// pages collects the lines of source for one request, within a budget.
type pages struct {
	source        Source
	budget, spent int
	order         []string
	files         map[string]*page
}

type page struct {
	lines  []string
	chosen map[int]bool
}

func newPages(s Source, budget int) *pages {
	return &pages{source: s, budget: budget, files: map[string]*page{}}
}

// cost is the size of text on the wire.
func cost(text string) int {
	data, _ := json.Marshal(text)
	return len(data)
}

func (p *pages) page(file string) *page {
	if p.files[file] == nil {
		text, _ := p.source.read(file)
		p.files[file] = &page{lines: view(text, p.source.Secrets.Known()), chosen: map[int]bool{}}
		p.order = append(p.order, file)
	}
	return p.files[file]
}

// add chooses one line, and reports whether there was room.
func (p *pages) add(file string, line int) bool {
	pg := p.page(file)
	if line < 1 || line > len(pg.lines) || pg.chosen[line] {
		return true
	}
	if text := pg.lines[line-1]; len(text) > longestLine {
		pg.lines[line-1] = strings.ToValidUTF8(text[:longestLine], "") + " […]"
	}
	price := cost(pg.lines[line-1])
	if !pg.chosen[line-1] && !pg.chosen[line+1] {
		price += len(file) + 50 // the heading of a new excerpt
	}
	if p.spent+price > p.budget {
		return false
	}
	p.spent, pg.chosen[line] = p.spent+price, true
	return true
}

// extend chooses a span from its first line on, as far as there is room.
func (p *pages) extend(s span) {
	for line := s.first; line <= min(s.last, len(p.page(s.path).lines)) && p.add(s.path, line); line++ {
	}
}

// widen chooses the lines around a place, nearest first.
func (p *pages) widen(place problem.Place, radius int) {
	for d := 0; d <= radius && p.add(place.Path, place.Line-d) && p.add(place.Path, place.Line+d); d++ {
	}
}

// String renders the excerpts. Lines carry no numbers, so that they can be copied as they are.
func (p *pages) String() string {
	var out strings.Builder
	for _, file := range p.order {
		pg := p.files[file]
		for first := 1; first <= len(pg.lines); first++ {
			if !pg.chosen[first] {
				continue
			}
			last := first
			for pg.chosen[last+1] {
				last++
			}
			fmt.Fprintf(&out, "%s (lines %d-%d of %d)\n```\n%s\n```\n\n", file, first, last, len(pg.lines), strings.Join(pg.lines[first-1:last], "\n"))
			first = last
		}
	}
	return out.String()
}
