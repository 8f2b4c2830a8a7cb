package model

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

const (
	// maxAsked is how many look-ups of one reply are served, and perLookup how many bytes each may take.
	maxAsked, perLookup = 32, 6000
	// shortestAnswer is the least room in which an answer is of use.
	shortestAnswer = 1000
	// longestRequest is how much of a path or a search text the answer repeats.
	longestRequest = 300
)

// Lookups are what a reply asks to see: places in files, declarations with their uses, and lines that hold a text.
type Lookups struct{ Read, Symbol, Search []string }

func (l Lookups) all() []string { return slices.Concat(l.Read, l.Symbol, l.Search) }
func (l Lookups) none() bool    { return len(l.all()) == 0 }

func (l Lookups) and(more Lookups) Lookups {
	return Lookups{slices.Concat(l.Read, more.Read), slices.Concat(l.Symbol, more.Symbol),
		slices.Concat(l.Search, more.Search)}
}

// answer serves the look-ups in at most room bytes. What one leaves of its share goes to those after it.
func (l Lookups) answer(p *pages, room int) string {
	var out strings.Builder
	asked := min(len(l.all()), maxAsked)
	room = min(room, (asked+2)*perLookup)
	p.spent, p.unfinished = 0, nil
	for i, what := range l.all()[:asked] {
		p.budget = p.spent + min((room-p.spent)/(asked-i), perLookup)
		what, note := lines.Clip(lines.First(what), longestRequest), ""
		switch {
		case i < len(l.Read):
			note = p.read(what)
		case i < len(l.Read)+len(l.Symbol):
			note = p.symbol(what)
		default:
			note = p.search(what, p.source.Guard.Tree.Paths(), func(line string) bool { return strings.Contains(line, what) })
		}
		p.spent += cost(note)
		out.WriteString(note)
	}
	// A long range may have what all the others have left.
	p.budget = room
	for _, s := range p.unfinished {
		if !p.extend(s) {
			fmt.Fprintf(&out, "There was no room for all of %s:%d-%d.\n", s.path, s.first, s.last)
		}
	}
	if more := l.all()[asked:]; len(more) > 0 {
		fmt.Fprintf(&out, "There was no room for: %s\n", lines.Clip(strings.Join(more, ", "), longestRequest))
	}
	if out.WriteString(p.flush()); out.Len() == 0 {
		return "You have been shown all of that above.\n"
	}
	return p.source.Secrets.Known().Source(out.String())
}

var readRequest = regexp.MustCompile(`^(.*?)(?::(\d+)(?:-(\d+)|:\d+)?)?$`)

// read chooses a file, a range of it, or what surrounds one of its lines.
func (p *pages) read(request string) (note string) {
	m := readRequest.FindStringSubmatch(request)
	file := p.source.relative(m[1])
	first, _ := strconv.Atoi(m[2])
	last, _ := strconv.Atoi(m[3])
	if err := p.source.Guard.Readable(file); err != nil {
		return fmt.Sprintf("Refused: %v.\n", err)
	} else if _, ok := p.source.read(file); !ok {
		return fmt.Sprintf("There is no text file %s.\n", file)
	}
	whole, at := p.whole(file), problem.Place{Path: file, Line: first}
	switch {
	case max(first, 1) > whole.last:
		return fmt.Sprintf("%s has only %d lines.\n", file, whole.last)
	case first == 0:
		p.readRange(span{file, p.page(file).imports, whole.last})
	case last >= first:
		p.readRange(span{file, first, last})
	default:
		p.widen(at, 10, whole)
		if around, inside := p.source.enclosing(at); inside {
			whole = around
		}
		p.widen(at, radius, whole)
	}
	return ""
}

func (p *pages) readRange(s span) {
	if !p.extend(s) {
		p.unfinished = append(p.unfinished, s)
	}
}

// symbol chooses the declarations of a name, which may have its owner's before it, and lists its uses.
func (p *pages) symbol(request string) (note string) {
	words := namesIn(request)
	if len(words) == 0 {
		return fmt.Sprintf("%q is no name.\n", request)
	}
	name := words[len(words)-1]
	var found, owned []declaration
	for _, t := range p.source.Guard.Toolchains {
		found = append(found, p.source.declarations(&t.Language)[name]...)
	}
	for _, d := range found {
		if len(words) > 1 && d.owner == words[len(words)-2] {
			owned = append(owned, d)
		}
	}
	if len(owned) > 0 {
		found = owned
	}
	if len(found) == 0 {
		note = "The project declares no " + name + " outside a function.\n"
	}
	all := p.budget
	p.budget -= (all - p.spent) / 3
	for _, d := range firstOf(found, 4) {
		p.extend(p.commented(d.span, 10))
	}
	p.budget = min(all, p.spent+perLookup/4)
	code := slices.DeleteFunc(p.source.Guard.Tree.Paths(), func(file string) bool {
		return !p.source.Guard.Toolchains.IsSource(file)
	})
	return note + p.search(name, code, func(line string) bool { return len(wholeWords(line, name)) > 0 })
}

// search lists the lines that hold a text, and counts those that there is no room for.
func (p *pages) search(wanted string, files []string, holds func(line string) bool) string {
	var hits strings.Builder
	listed, found, room := 0, 0, min(p.budget-p.spent, perLookup*2/3)-len(wanted)-100
	for _, file := range firstOf(files, maxSearched) {
		text, _ := p.source.read(file)
		if !strings.Contains(text, wanted) {
			continue
		}
		// Searching the redacted view keeps a search from confirming a guess at a secret.
		for i, line := range view(text, p.source.Secrets.Known()) {
			if !holds(line) {
				continue
			}
			found++
			if hit := fmt.Sprintf("%s:%d: %s\n", file, i+1, lines.Clip(strings.TrimSpace(line), 160)); cost(hit) <= room {
				room, listed = room-cost(hit), listed+1
				hits.WriteString(hit)
			}
		}
	}
	if listed < found {
		fmt.Fprintf(&hits, "(%d more are left out)\n", found-listed)
	}
	if len(files) > maxSearched {
		fmt.Fprintf(&hits, "(%d files were not searched)\n", len(files)-maxSearched)
	}
	return fmt.Sprintf("%d lines hold %q:\n%s\n", found, wanted, hits.String())
}
