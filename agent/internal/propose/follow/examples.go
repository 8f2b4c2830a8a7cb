package follow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// learn returns what became of the use at a token of the baseline, or nil if that is no mending of it.
func (j *job) learn(f *file, at int) *rewrite.Example {
	offset := f.was.Tokens[at].Start
	if toolchain.Matches(j.Import, f.was.Text[f.was.LineStart(at):f.was.LineEnd(at)]) {
		return nil
	}
	e := rewrite.Learn(f.was, at, f.now, f.to())
	if e == nil || slices.ContainsFunc(f.wasDeclared(), func(d *symbols.Declaration) bool { return d.At == offset }) {
		return nil
	}
	// A signature is no use, and lines of two functions may only look alike.
	if was := around(f.wasDeclared(), toolchain.Function, offset); was != nil {
		now := around(f.declared(), toolchain.Function, e.At.Place().Offset)
		sig, _ := j.signature(f.was, was)
		if now == nil || now.Name != was.Name || at < f.was.Result(sig).To && sig.Open > 0 {
			return nil
		}
	}
	faulted := func(p problem.Problem) bool { return p.Stage != problem.Test || p.Category != problem.Other }
	if slices.ContainsFunc(j.problemsIn(f.now, rewrite.Span{From: e.At.At, To: e.At.At + 1}), faulted) {
		return nil
	}
	return e
}

// commonest returns one of each kind of example, by how often it was seen.
func commonest(all []*rewrite.Example) (kinds []*rewrite.Example) {
	seen := map[string]int{}
	for _, e := range all {
		if seen[e.Key()]++; seen[e.Key()] == 1 {
			kinds = append(kinds, e)
		}
	}
	slices.SortStableFunc(kinds, func(a, b *rewrite.Example) int { return cmp.Compare(seen[b.Key()], seen[a.Key()]) })
	return kinds
}

// exampleFor returns the one that a site is to follow, where the declaration does not say what to write.
func (p *plan) exampleFor(w work) *rewrite.Example {
	example := p.fitting(w.examples, w.Site)
	switch {
	case example == nil || w.ref.Declares || p.Imports(w.Site) || !w.untouched():
		return nil
	case w.After != nil && (!w.Signature || w.reshaped && p.evident(w)):
		return nil
	// A use that no check minds needs no mending, unless the checks do not reach it.
	case w.After != nil && !slices.ContainsFunc(w.sites, p.reported):
		return nil
	}
	return example
}

// fitting returns the commonest example that fits a site. Where they disagree, a later proposer may choose better.
func (j *job) fitting(examples []*rewrite.Example, s rewrite.Site) *rewrite.Example {
	fits := func(e *rewrite.Example) bool { return e.Fits(s) }
	i := slices.IndexFunc(examples, fits)
	if i < 0 || !j.invents && slices.ContainsFunc(examples[i+1:], fits) {
		return nil
	}
	return examples[i]
}

func (p *plan) apply(e *rewrite.Example, s rewrite.Site, disputed bool) {
	e.Apply(p.draft, s)
	p.Borrowed(s.Source, e.Written(), e.At.Source)
	p.underived = true
	if at := p.placeOf(e.At); e.Copies || e.Drops || disputed {
		p.draft.Doubt(s, policy.Guess, "The patch does as was done at %s:%d; make sure that the same is right here",
			at.Path, at.Line)
	}
}

// byExample mends the uses that have problems as another use of the same name has been mended. It needs no declaration.
func (j *job) byExample() (choice propose.Choice) {
	sites := j.brokenUses()
	examples := map[string][]*rewrite.Example{}
	for _, c := range j.change.InPlace() {
		if c.Created || c.Deleted || len(sites) == 0 || !j.owns(c.Path) || j.ctx.Err() != nil {
			continue
		}
		f := j.today(c.Path)
		for i, t := range f.was.Tokens {
			if sites[t.Text] == nil {
				continue
			}
			if e := j.learn(f, i); e != nil {
				examples[t.Text] = append(examples[t.Text], e)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		if c, ok := j.likeOthers(sites[name], commonest(examples[name])); ok {
			choice = append(choice, c)
		}
	}
	return choice
}

// A brokenUse is one that a check has reported.
type brokenUse struct {
	site
	claims []problem.ID
}

// brokenUses returns, by name, the uses that the problems are about and that are as they were at the baseline.
func (j *job) brokenUses() map[string][]*brokenUse {
	uses, known := map[string][]*brokenUse{}, map[rewrite.Place]*brokenUse{}
	for _, p := range slices.Concat(j.in.Problems, j.in.Report.Problems) {
		if !j.owns(p.Path) || p.Stage == problem.Test && p.Category == problem.Other || !j.today(p.Path).editable() {
			continue
		}
		f := j.today(p.Path)
		for _, at := range namesAt(f.now, p) {
			s := site{Site: rewrite.Site{Source: f.now, At: at}, file: f, then: f.from()[at]}
			if s.then < 0 || !s.untouched() {
				continue
			}
			if known[s.Place()] == nil {
				known[s.Place()] = &brokenUse{site: s}
				uses[s.Word(at)] = append(uses[s.Word(at)], known[s.Place()])
			}
			known[s.Place()].claims = append(known[s.Place()].claims, p.ID())
		}
	}
	return uses
}

// namesAt returns the names that a problem may be about: those in its range, and that of the call around it.
func namesAt(s *rewrite.Source, p problem.Problem) (names []int) {
	first := s.Index(p.Start)
	if first >= len(s.Tokens) {
		return nil
	}
	end := max(s.Index(p.End), first+1)
	for s.Is(end, ".", "::", "->") {
		end += 2
	}
	for i := first; i < min(end, len(s.Tokens)); i++ {
		if s.IsName(i) {
			names = append(names, i)
		}
	}
	open := s.Parent(first)
	if s.Is(first, ")") {
		open = s.Partner(first)
	} else if s.Is(first, "(") {
		open = first
	}
	if s.Is(open, "(") && s.IsName(open-1) {
		names = append(names, open-1)
	} else if s.Is(first-1, ":") && s.IsName(first-2) {
		names = append(names, first-2)
	}
	return names
}

func (j *job) likeOthers(uses []*brokenUse, examples []*rewrite.Example) (propose.Candidate, bool) {
	p, edited := j.newPlan(false), 0
	slices.SortStableFunc(uses, func(a, b *brokenUse) int { return cmp.Compare(a.Use(a.At).To, b.Use(b.At).To) })
	for _, use := range uses {
		if example := j.fitting(examples, use.Site); example != nil && !p.Imports(use.Site) {
			// No declaration shows that the two have the same cause.
			p.apply(example, use.Site, true)
			for _, id := range use.claims {
				p.claimed[id] = true
			}
			edited++
		}
	}
	for _, e := range examples {
		p.finishes = append(p.finishes, j.placeOf(e.At))
	}
	p.titles = []string{fmt.Sprintf("do the same at %d other %s", edited,
		map[bool]string{true: "place", false: "places"}[edited == 1])}
	return p.candidate(exampleCost)
}
