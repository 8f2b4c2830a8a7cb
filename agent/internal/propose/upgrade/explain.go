package upgrade

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// The bounds on what is explained, in causes and in bytes.
const (
	maxCauses      = 30
	maxDeclaration = 1600
	maxOffer       = 1500
	maxChanges     = 4000
)

// The ranks of excerpts, the most telling first.
const (
	rankSubject = iota
	rankChanges
	rankOffer
	rankOld
	rankNearby
	ranks
)

// An explanation collects excerpts, each once.
type explanation struct {
	ranked [ranks][]propose.Excerpt
	told   map[string]bool
}

func (e *explanation) add(rank int, l *library, what, text string) {
	title := l.Name + " " + l.Version
	if l.upgrade != nil && l.upgrade.Now.Name == l.Name {
		title = l.upgrade.String()
	}
	if strings.TrimSpace(text) != "" && !e.told[text] {
		e.told[text] = true
		e.ranked[rank] = append(e.ranked[rank], propose.Excerpt{Title: title + "; " + what + ":", Text: text})
	}
}

// Explain returns what the dependencies say that bears on the problems, the most telling first.
func (p Proposer) Explain(ctx context.Context, in propose.Input) []propose.Excerpt {
	e, causes := &explanation{told: map[string]bool{}}, problem.ByCause(in.Problems)
	for _, j := range p.jobs(ctx, in) {
		var concerned []*library
		subjects := map[*library][]string{}
		for _, cause := range causes[:min(len(causes), maxCauses)] {
			names := j.namesAround(cause[0])
			for _, l := range j.suspects(cause[0], names) {
				if subjects[l] == nil {
					concerned = append(concerned, l)
				}
				subjects[l] = append(subjects[l], j.explain(e, l, cause[0], names)...)
			}
		}
		for _, l := range concerned {
			e.add(rankChanges, l, "from its notes on what changed", telling(l.changes(), subjects[l], maxChanges))
		}
	}
	return slices.Concat(e.ranked[:]...)
}

// namesAround returns the names in a problem's lines, those of the brackets around them, and those in its message.
func (j *job) namesAround(p problem.Problem) (names []string) {
	for _, l := range j.linesOf(p) {
		names = append(names, namePattern.FindAllString(strings.Join(slices.DeleteFunc(l.Words(l.Span), isQuoted), " "), -1)...)
		if l.From < l.To && l.Parent(l.From) > 0 {
			head := l.Parent(l.From) - 1
			names = append(names, l.Word(head), l.Word(l.Operand(head)))
		}
	}
	if j.source(p.Path) != nil {
		names = append(names, namePattern.FindAllString(lines.Clip(p.Message, 500), -1)...)
	}
	return names
}

func isQuoted(word string) bool { return strings.ContainsAny(word, "\"'`") }

// suspects returns the packages that may be at fault: those that have moved,
// and for a name or a call that does not fit, any that the problem's lines name.
func (j *job) suspects(p problem.Problem, names []string) (all []*library) {
	misfit := p.Category.Unresolved() || slices.Contains(
		[]problem.Category{problem.ArgumentCount, problem.TypeMismatch, problem.Unimplemented}, p.Category)
	if !misfit && len(j.upgrades) == 0 {
		return nil
	}
	add := func(file, module string, named bool) {
		for _, l := range j.open(file, module) {
			if (l.upgrade != nil || named && misfit) && !slices.Contains(all, l) {
				all = append(all, l)
			}
		}
	}
	for _, l := range j.linesOf(p) {
		for _, i := range j.imports(l.Source) {
			named := slices.ContainsFunc(names, func(name string) bool { return binds(l.Source, i, name) })
			if named || len(j.upgrades) > 0 {
				add(l.Path, i.Source, named)
			}
		}
	}
	// A file need not import a package to use its values.
	for _, u := range j.upgrades {
		if len(all) == 0 && u.Direct && !u.Now.Language && j.source(p.Path) != nil {
			add(p.Path, u.Now.Name, false)
		}
	}
	return all
}

// explain adds what a package says of one problem, and returns the names to look for in its changelog.
func (j *job) explain(e *explanation, l *library, p problem.Problem, names []string) (subjects []string) {
	now, was, symbol, owner := l.now(), l.was(), lastName(p.Symbol), lastName(p.Owner)
	show := func(rank int, d *symbols.Declaration) {
		e.add(rank, l, d.FullName()+" as it is now, in "+d.Path, j.show(now, d))
	}
	typ := now.find("", owner)
	if typ == nil {
		owner = ""
	}
	if d := cmp.Or(now.find(owner, symbol), now.find("", symbol)); d != nil && (typ == nil || d.Owner != "") {
		show(rankSubject, d)
	} else if p.Category.Unresolved() && (typ != nil || l.isNamedBy(p)) {
		what := "it has no " + symbol + ". " + cmp.Or(owner, "It") + " offers"
		if typ != nil && typ.Kind == toolchain.Function {
			show(rankSubject, typ)
		} else if !e.told[l.Dir+" "+owner] {
			e.told[l.Dir+" "+owner] = true
			e.add(rankOffer, l, what, j.offer(l, owner, symbol))
		}
		if old := was.find(owner, symbol); old != nil {
			e.add(rankOld, l, old.FullName()+" as it was, which is gone", j.show(was, old))
		}
		for _, d := range j.likest(now.members(owner), symbol) {
			show(rankNearby, d)
		}
	}
	for _, name := range names {
		d := now.find("", name)
		if members := now.named(name); d == nil && len(members) == 1 && !p.Category.Unresolved() {
			d = members[0]
		}
		if d == nil || !j.exported(name) {
			continue
		}
		// Where no name is unknown, one of these has changed.
		if subjects = append(subjects, name); p.Category.Unresolved() {
			show(rankNearby, d)
		} else {
			show(rankSubject, d)
		}
	}
	// A name that is gone counts twice.
	return append(subjects, symbol, symbol)
}

// isNamedBy reports whether a problem's words say that it is this package which lacks a name.
func (l *library) isNamedBy(p problem.Problem) bool {
	said := namePattern.FindAllString(cmp.Or(p.Owner, lines.First(p.Message))+" "+p.Symbol, -1)
	return slices.ContainsFunc(namePattern.FindAllString(l.Name+" "+l.Part, -1), func(word string) bool {
		return slices.Contains(said, word)
	}) || l.upgrade != nil && l.was().find("", lastName(p.Symbol)) != nil
}

// members returns what an owner declares, or with "" the package itself.
func (v *version) members(owner string) []*symbols.Declaration {
	all := slices.DeleteFunc(slices.Clone(v.declared), func(d *symbols.Declaration) bool { return lastName(d.Owner) != owner })
	marked := slices.DeleteFunc(slices.Clone(all), func(d *symbols.Declaration) bool {
		return !slices.Contains(d.Signature, "export") && !slices.Contains(d.Signature, "pub")
	})
	if len(marked) > 0 && owner == "" {
		return marked
	}
	return all
}

// offer lists the names that an owner has now: first those like one that is gone, then those that are new.
func (j *job) offer(l *library, owner, gone string) string {
	all, old := l.now().members(owner), map[string]bool{}
	for _, d := range l.was().members(owner) {
		old[d.Name] = true
	}
	fresh := slices.DeleteFunc(slices.Clone(all), func(d *symbols.Declaration) bool { return old[d.Name] })
	var out strings.Builder
	listed := map[string]bool{}
	for _, d := range slices.Concat(j.likest(all, gone), fresh, all) {
		if listed[d.Name] || !j.exported(d.Name) {
			continue
		} else if out.Len() > maxOffer {
			return out.String() + "…"
		}
		listed[d.Name] = true
		if out.WriteString(d.Name + " "); len(listed)%8 == 0 {
			out.WriteString("\n")
		}
	}
	return out.String()
}

// likest returns the few declarations whose names share most of their words with one.
func (j *job) likest(all []*symbols.Declaration, name string) []*symbols.Declaration {
	words := spell.Words(name)
	likeness := func(d *symbols.Declaration) int {
		own, shared := spell.Words(d.Name), 0
		for _, word := range own {
			if slices.ContainsFunc(words, func(other string) bool { return strings.EqualFold(word, other) }) {
				shared++
			}
		}
		return 200 * shared / max(len(own)+len(words), 1)
	}
	like := slices.DeleteFunc(slices.Clone(all), func(d *symbols.Declaration) bool {
		return likeness(d) <= 50 || !j.exported(d.Name)
	})
	slices.SortStableFunc(like, func(a, b *symbols.Declaration) int { return cmp.Compare(likeness(b), likeness(a)) })
	return like[:min(len(like), 2)]
}

// show returns a declaration under its comment. A function loses its body, and a long type its inner comments.
func (j *job) show(v *version, d *symbols.Declaration) string {
	text := v.code[d.Path][d.Start:d.End]
	if head, _, found := strings.Cut(text, "{\n"); found && d.Kind == toolchain.Function && !j.Syntax.Indented &&
		strings.Count(head, "(") == strings.Count(head, ")") && !strings.HasSuffix(head, ": ") {
		text = head + "{ … }"
	}
	if len(text) > maxDeclaration {
		for _, t := range slices.Backward(j.Syntax.Scan(lines.Clip(text, 10*maxDeclaration))) {
			if t.Kind == lex.Comment && t.End() <= len(text) {
				text = strings.TrimRight(text[:t.Start], " \t\n") + text[t.End():]
			}
		}
	}
	comment := v.comment(d)
	if len(comment) > maxDeclaration/2 {
		comment = lines.Clip(comment, maxDeclaration/2) + "\n"
	}
	return comment + lines.Clip(text, maxDeclaration)
}
