package model

import (
	"fmt"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// longestLine is where a line of source is cut. A block can still match a part of it.
const longestLine = 600

// pages collects the lines of source for one conversation, within a budget. No line is shown twice.
type pages struct {
	source        Source
	budget, spent int
	order         []string
	files         map[string]*page
	// unfinished are the ranges that were asked for, and have not had room yet.
	unfinished []span
}

type page struct {
	lines []string
	// chosen are the lines for the next message, and shown those that the model has already.
	chosen, shown map[int]bool
	// imports is the first line after the licence, and body the first after the imports.
	imports, body int
}

func newPages(s Source, budget int) *pages {
	return &pages{source: s, budget: budget, files: map[string]*page{}}
}

func (p *pages) page(file string) *page {
	if p.files[file] == nil {
		text, _ := p.source.read(file)
		pg := &page{lines: view(text, p.source.Secrets.Known()), chosen: map[int]bool{}, shown: map[int]bool{}}
		pg.imports, pg.body = header(p.source.language(file), text)
		p.files[file], p.order = pg, append(p.order, file)
	}
	return p.files[file]
}

// header returns the first line of a file's code, and the first after the package clause and the imports at its top.
func header(language *toolchain.Language, text string) (first, after int) {
	tokens := language.Syntax.Code(text)
	if len(tokens) == 0 || language.Import == nil {
		return 1, 1
	}
	first = lines.Of(text, tokens[0].Start)
	after = first
	for i := 0; i < len(tokens); {
		start, depth := tokens[i], 0
		for ; i < len(tokens) && (depth > 0 || !strings.Contains(text[start.Start:tokens[i].Start], "\n")); i++ {
			depth += lex.Nesting(tokens[i])
		}
		// A string by itself is a module's description or a directive.
		line := lines.First(text[start.Start:])
		if start.Text != "package" && start.Kind != lex.String && !language.Import.MatchString(line) {
			break
		}
		after = lines.Of(text, tokens[i-1].End()-1) + 1
	}
	return first, after
}

// add chooses one line, and reports whether there was room.
func (p *pages) add(file string, line int) bool {
	pg := p.page(file)
	if line < 1 || line > len(pg.lines) || pg.chosen[line] || pg.shown[line] {
		return true
	}
	price, heading := cost(shortened(pg.lines[line-1])), len(file)+45
	if pg.chosen[line-1] && pg.chosen[line+1] {
		price -= heading // two excerpts become one
	} else if !pg.chosen[line-1] && !pg.chosen[line+1] {
		price += heading
	}
	if p.spent+price > p.budget {
		return false
	}
	p.spent, pg.chosen[line] = p.spent+price, true
	return true
}

func shortened(line string) string {
	if len(line) <= longestLine {
		return line
	}
	return strings.ToValidUTF8(line[:longestLine], "") + " […]"
}

// extend chooses a span from its first line on, and reports whether there was room for all of it.
func (p *pages) extend(s span) bool {
	for line := s.first; line <= min(s.last, len(p.page(s.path).lines)); line++ {
		if !p.add(s.path, line) {
			return false
		}
	}
	return true
}

// widen chooses the lines of a span that lie around a place, nearest first. It stays out of the file's header.
func (p *pages) widen(at problem.Place, radius int, within span) {
	pg := p.page(at.Path)
	if at.Line >= pg.body {
		within.first = max(within.first, pg.body)
	} else if at.Line >= pg.imports {
		within.first = max(within.first, pg.imports)
	}
	for d := 0; d <= radius; d++ {
		for _, line := range []int{at.Line - d, at.Line + d} {
			if within.first <= line && line <= within.last && !p.add(at.Path, line) {
				return
			}
		}
	}
}

func (p *pages) whole(file string) span { return span{file, 1, len(p.page(file).lines)} }

// commented returns a span with some lines of the comment or the annotations right above it.
func (p *pages) commented(s span, most int) span {
	pg := p.page(s.path)
	for ; most > 0 && s.first > pg.body && s.first <= len(pg.lines); most-- {
		if above := strings.TrimSpace(pg.lines[s.first-2]); above == "" || !strings.Contains("/*#@", above[:1]) {
			break
		}
		s.first--
	}
	return s
}

// flush renders the lines that have been chosen since it last did. They carry no numbers, so that they can be copied.
func (p *pages) flush() string {
	var out strings.Builder
	for _, file := range p.order {
		pg := p.files[file]
		blank := func(line int) bool { return line <= len(pg.lines) && strings.TrimSpace(pg.lines[line-1]) == "" }
		for first := 1; first <= len(pg.lines) && len(pg.chosen) > 0; first++ {
			if !pg.chosen[first] || blank(first) {
				continue
			}
			last := first
			// A short gap costs less than another heading.
			for next, gap := first, 0; next <= len(pg.lines) && !pg.shown[next] && gap <= len(file)+45; next++ {
				if gap += len(pg.lines[next-1]) + 1; pg.chosen[next] && !blank(next) {
					last, gap = next, 0
				}
			}
			for line := first; line <= last; line++ {
				pg.shown[line], pg.lines[line-1] = true, shortened(pg.lines[line-1])
			}
			fmt.Fprintf(&out, "%s (lines %d-%d of %d)\n```\n%s\n```\n",
				file, first, last, len(pg.lines), strings.Join(pg.lines[first-1:last], "\n"))
			first = last
		}
		clear(pg.chosen)
	}
	return out.String()
}
