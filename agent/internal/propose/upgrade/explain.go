package upgrade

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// The bounds on what is explained, in causes and in bytes.
const (
	maxCauses      = 30
	maxDeclaration = 1600
	maxOffer       = 1500
	maxChanges     = 2400
)

// The ranks of excerpts, the most telling first.
const (
	rankSubject = iota
	rankOffer
	rankPart
	rankChanges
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
	e := &explanation{told: map[string]bool{}}
	for _, j := range p.jobs(ctx, in) {
		causes := slices.DeleteFunc(problem.ByCause(in.Problems), func(cause []problem.Problem) bool {
			return len(j.linesOf(cause[0])) == 0
		})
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
		for i := l.From; i < l.To; i++ {
			if l.IsName(i) {
				names = append(names, l.Word(i))
			}
		}
		if l.From < l.To && l.Parent(l.From) > 0 {
			head := l.Parent(l.From) - 1
			names = append(names, l.Word(head), l.Word(l.Operand(head)))
		}
	}
	// The class of an exception says nothing of its cause.
	message := exceptionClass.ReplaceAllString(lines.Clip(p.Message, 500), "")
	return append(names, namePattern.FindAllString(message, -1)...)
}

var exceptionClass = regexp.MustCompile(`^[\w.]+(Error|Exception|Warning): `)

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
			if heir := j.heir(l, old); heir != nil {
				e.add(rankSubject, l, heir.Name+" now has most members of "+symbol, j.offer(l, heir.Name, symbol))
				show(rankPart, heir)
			}
		}
		for _, d := range j.likest(now.members(owner), symbol) {
			show(rankNearby, d)
		}
	}
	for _, name := range names {
		d := now.find("", name)
		if members := now.named(name); d == nil && len(members) == 1 && j.selects(p, name) {
			d = members[0]
		}
		if d == nil || !j.exported(name) || slices.Contains(namePattern.FindAllString(l.Name, -1), name) {
			continue
		}
		// Where no name is unknown, one of these has changed.
		if subjects = append(subjects, name); p.Category.Unresolved() && !strings.Contains(p.Message, name) {
			show(rankNearby, d)
		} else {
			show(rankSubject, d)
		}
		// A type that only names others says nothing without them.
		isAlias := d.Kind == toolchain.Type && !strings.Contains(now.code[d.Path][d.Start:d.End], "\n")
		for _, word := range d.Signature {
			if part := now.find("", word); part != nil && part.Kind == toolchain.Type && isAlias {
				show(rankPart, part)
			}
		}
	}
	// A name that is gone counts twice.
	return append(subjects, symbol, symbol)
}

// selects reports whether a problem's lines use a name as a member, or as a key.
func (j *job) selects(p problem.Problem, name string) bool {
	for _, l := range j.linesOf(p) {
		for i := l.From; i < l.To; i++ {
			if l.Is(i, name) && (l.Selected(i) || l.Is(i+1, ":")) {
				return true
			}
		}
	}
	return false
}

// isNamedBy reports whether a problem's words say that it is this package which lacks a name.
func (l *library) isNamedBy(p problem.Problem) bool {
	said := namePattern.FindAllString(cmp.Or(p.Owner, lines.First(p.Message))+" "+p.Symbol, -1)
	return slices.ContainsFunc(namePattern.FindAllString(l.Name+" "+l.Part, -1), func(word string) bool {
		return slices.Contains(said, word)
	}) || l.upgrade != nil && l.was().find("", lastName(p.Symbol)) != nil
}
