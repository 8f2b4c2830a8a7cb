package model

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

const (
	// radius is how many lines each side of a problem are shown, if there are only one or two causes.
	radius = 50
	// manySites is how many sites of a cause get a few lines round them. More are likely to be all alike.
	manySites = 40
	// shortFunction is the most lines of a function that is shown whole when only its name comes up.
	shortFunction = 12
)

// excerpts spends the budget on what is nearest the problems first. Each part has its own end, so that a small
// problem leaves most of a large budget unspent.
func (b Brief) excerpts(causes []*cause, p *pages) {
	var first, others []problem.Place
	var problems []problem.Problem
	for _, c := range causes {
		// One of many sites shows what the others are like.
		n := studied
		if c.size() > 2*studied {
			n = 1
		}
		for _, one := range firstOf(c.problems, min(n, max(c.listed, 1))) {
			problems, first = append(problems, one), append(first, b.Source.places(one)...)
		}
		others = append(others, firstOf(c.sites[:c.listed], manySites)...)
	}
	all := p.budget
	share := func(part int) { p.budget = p.spent + (all-p.spent)/part }
	share(2)
	b.surround(first, 4, p)
	for _, one := range problems {
		p.extend(b.Source.failingRow(one))
	}
	b.surround(others, 2, p)
	share(2)
	for _, one := range problems {
		b.declarations(one, p)
	}
	p.budget = all
	for _, one := range b.Problems {
		if b.concernsImports(one) {
			p.extend(span{one.Path, p.page(one.Path).imports, p.page(one.Path).body - 1})
		}
	}
	b.surround(first, 12, p)
	b.surround(firstOf(others, manySites/2), 5, p)
	b.surround(first, max(radius/((len(causes)+1)/2), 20), p)
	for _, one := range problems {
		b.declarations(one, p)
	}
}

// surround chooses the lines around some places, as far as their definitions go, and the first line of those.
func (b Brief) surround(places []problem.Place, radius int, p *pages) {
	for _, at := range places {
		within, inside := b.Source.enclosing(at)
		if inside {
			p.add(at.Path, within.first)
			within = p.commented(within, 6)
		} else {
			within = p.whole(at.Path)
		}
		// A parser's error may lie in the definition before.
		if slices.ContainsFunc(b.Problems, func(one problem.Problem) bool { return one.Category == problem.BadSyntax }) {
			within = p.whole(at.Path)
		}
		p.widen(at, radius, within)
	}
}

// declarations chooses those that a problem names: of a long function only the head, unless it may be at fault.
func (b Brief) declarations(one problem.Problem, p *pages) {
	told := setOf(namesIn(one.Symbol + " " + one.Owner + " " + one.Message))
	for _, d := range b.Source.named(one) {
		s, most := p.commented(d.span, 4), 40
		switch {
		case d.kind != toolchain.Function && d.kind != toolchain.Type:
			most = shortFunction
		case one.Stage == problem.Test && !b.Source.Guard.Toolchains.IsTest(d.path):
			most = 120
		case told[d.name] || d.last-d.first <= shortFunction:
		case d.kind == toolchain.Function:
			s.first, most = d.first, min(p.headLength(d.span), shortFunction)
		default:
			continue
		}
		s.last = min(s.last, d.first+most)
		p.extend(s)
	}
	declared := b.Source.declarations(b.Source.language(one.Path))
	// What is named much like a missing thing may have taken its place.
	if missing := one.Symbol[strings.LastIndexByte(one.Symbol, '.')+1:]; one.Category.Unresolved() && missing != "" {
		for _, name := range []string{strings.ToUpper(missing[:1]) + missing[1:], strings.ToLower(missing[:1]) + missing[1:]} {
			for _, d := range firstOf(declared[name], 2) {
				p.extend(span{d.path, d.first, min(d.last, d.first+shortFunction)})
			}
		}
	}
	if one.Category != problem.UnknownMember && one.Category != problem.Unimplemented {
		return
	}
	// What a type has may stand in for what it lacks.
	for _, name := range namesIn(one.Owner) {
		members := firstOf(declared[name+"."], 30)
		for _, d := range members {
			p.add(d.path, d.first)
		}
		// A new method goes after the last.
		if n := len(members); n > 0 && one.Category == problem.Unimplemented {
			p.extend(span{members[n-1].path, members[n-1].first, min(members[n-1].last, members[n-1].first+40)})
		}
	}
}

// headLength is how many more lines than one a function's signature takes.
func (p *pages) headLength(function span) (n int) {
	all := p.page(function.path).lines
	for open := 0; function.first+n <= min(function.last, len(all)); n++ {
		line := all[function.first+n-1]
		if open += strings.Count(line, "(") - strings.Count(line, ")"); open <= 0 {
			break
		}
	}
	return n
}

// concernsImports reports whether the cure of a problem may lie in its file's imports.
func (b Brief) concernsImports(p problem.Problem) bool {
	if p.Category == problem.UndefinedName {
		return !b.gone[p.Symbol[strings.LastIndexByte(p.Symbol, '.')+1:]]
	}
	return p.Category == problem.UnknownModule || p.Category == problem.UnusedImport
}

// overview stands in when nothing points at a file: the project's files, and as many of them as fit.
func (b Brief) overview(p *pages) string {
	g := b.Source.Guard
	files := b.Source.listed()
	list := "Files: " + lines.Clip(strings.Join(files, " "), 1000) + "\n\n"
	rank := func(file string) (n int) {
		if _, changed := b.Change.Patch.Find(file); !changed {
			n += 2
		}
		if !g.Toolchains.IsSource(file) {
			n++
		}
		return n
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	p.spent += cost(list)
	for _, file := range firstOf(files, 20) {
		from := p.page(file).imports
		p.extend(span{file, from, from + 2*radius})
	}
	return list
}

// listed returns the files that the model may see, but for hidden ones.
func (s Source) listed() []string {
	return slices.DeleteFunc(s.Guard.Tree.Paths(), func(file string) bool {
		return strings.HasPrefix(file, ".") || s.Guard.Readable(file) != nil
	})
}
