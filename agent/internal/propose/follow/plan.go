package follow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// A plan is one candidate in the making.
type plan struct {
	*job
	rewrite.Rewriter
	draft *rewrite.Draft
	// far lets it go beyond the uses, into their callers' signatures and whole tests. wentFar is set once it has.
	far, wentFar bool
	// underived is set once it does more than the declarations say.
	underived bool
	// exampled are the causes for which it has followed an example.
	exampled map[*cause]bool

	moves      map[*rewrite.Source][]rewrite.Move
	unimported map[*rewrite.Source][]int
	// callers are the functions that get another signature, by their names' places.
	callers map[rewrite.Place]*caller
	// level are the sites under way, and next the callers whose own uses come after them.
	level []work
	next  []*caller
	// passedOn are the names of all those callers.
	passedOn []string

	titles   []string
	finishes []problem.Place
	claimed  map[problem.ID]bool
	concerns []policy.Concern
}

// A work is one site of one cause.
type work struct {
	*cause
	site
}

func (j *job) newPlan(far bool) *plan {
	p := &plan{job: j, far: far, draft: &rewrite.Draft{}, moves: map[*rewrite.Source][]rewrite.Move{},
		unimported: map[*rewrite.Source][]int{}, callers: map[rewrite.Place]*caller{},
		claimed: map[problem.ID]bool{}, exampled: map[*cause]bool{}}
	if j.Rewriter != nil {
		p.Rewriter = j.Rewriter(p.draft)
	}
	if p.Imports == nil {
		p.Imports = func(rewrite.Site) bool { return false }
	}
	return p
}

// follow edits the uses of some causes, and then those of the callers that this has changed.
func (p *plan) follow(causes []*cause) {
	p.reimport(causes)
	for own := true; len(causes) > 0 && p.ctx.Err() == nil; own = false {
		p.level = nil
		for _, c := range causes {
			for _, s := range c.sites {
				p.level = append(p.level, work{c, s})
			}
		}
		// Declarations come first, since their bodies may use what they gain. Then each use comes before those around it.
		rank := func(w work) int { return map[bool]int{false: w.Use(w.At).To}[w.ref.Declares] }
		slices.SortStableFunc(p.level, func(a, b work) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path),
				cmp.Compare(rank(a), rank(b)))
		})
		edited, calls := map[*cause]int{}, map[*cause]int{}
		for _, w := range p.level {
			if p.edit(w) {
				if edited[w.cause]++; w.Call(w.At) >= 0 && !w.ref.Declares && w.Before.Kind == toolchain.Function {
					calls[w.cause]++
				}
			}
		}
		for _, c := range causes {
			if edited[c] += p.indirect(c); edited[c] > 0 && own {
				p.account(c, c.title(edited[c], calls[c], p.exampled[c]))
			}
		}
		causes = p.passOn()
	}
	p.accountForCallers()
	for _, s := range slices.SortedFunc(maps.Keys(p.moves), byPath) {
		p.Relocate(s, p.moves[s])
	}
	for _, s := range slices.SortedFunc(maps.Keys(p.unimported), byPath) {
		p.Unimport(s, p.unimported[s])
	}
}

func byPath(a, b *rewrite.Source) int { return cmp.Compare(a.Path, b.Path) }

// account notes that a cause has been followed.
func (p *plan) account(c *cause, title string) {
	p.titles = append(p.titles, title)
	if c.After != nil {
		f := p.today(c.After.Path)
		p.finishes = append(p.finishes, problem.Place{Path: c.After.Path, Line: f.line(c.After.At)})
	}
	for _, e := range c.examples {
		p.finishes = append(p.finishes, p.placeOf(e.At))
	}
	if c.unsure != "" {
		p.concerns = append(p.concerns, policy.Guess.Says("%s; make sure that its uses should follow.", c.unsure))
	}
	explains := p.explains(c)
	for _, one := range p.in.Problems {
		p.claimed[one.ID()] = p.claimed[one.ID()] || explains(one)
	}
}

func (j *job) placeOf(s rewrite.Site) problem.Place {
	return problem.Place{Path: s.Path, Line: j.today(s.Path).line(s.Place().Offset)}
}

// reimport follows the files that have moved.
func (p *plan) reimport(causes []*cause) {
	if len(p.movedTo) == 0 || p.Reimport == nil || len(causes) == 1 && len(p.differences) > 1 && !causes[0].moved() {
		return
	}
	for _, name := range p.in.Tree.Paths() {
		if p.owns(name) && !toolchain.Vendored(name) && p.ctx.Err() == nil && p.today(name).editable() {
			p.Reimport(p.today(name).now, p.today(name).was.Path, p.movedTo)
		}
	}
	if len(p.draft.Sources()) > 0 {
		p.titles = append(p.titles, "update the imports of what has moved")
		for _, one := range p.in.Problems {
			p.claimed[one.ID()] = one.Category == problem.UnknownModule
		}
	}
}

// edit makes one site follow its cause, and reports whether there was anything to do.
func (p *plan) edit(w work) bool {
	if !w.file.editable() {
		return false
	}
	// A call may stay as it is, while its caller changes.
	done := func() int {
		return p.draft.Count(w.Source) + len(p.moves[w.Source]) + len(p.unimported[w.Source]) + len(p.callers)
	}
	before, followed := done(), true
	switch example := p.exampleFor(w); {
	case example != nil:
		// What takes the place of a deleted declaration is a choice at each use.
		p.apply(example, w.Site, len(w.examples) > 1 || w.After == nil)
		p.exampled[w.cause] = true
	case w.After == nil:
		followed = p.guesses() && p.remove(w)
	case p.captured(w):
		followed = false
	case w.ref.Declares:
		p.rename(w)
		followed = !w.reshaped || p.redeclare(w)
	case p.Imports(w.Site) && w.Before.Owner == "" && w.After.Owner != "":
		p.unimported[w.Source] = append(p.unimported[w.Source], w.At)
	default:
		p.rename(w)
		followed = !w.reshaped || p.Imports(w.Site) || p.call(w)
		if w.moved() && w.Before.Owner == "" && !w.ref.Member && p.Relocate != nil && w.Word(w.At) == w.Before.Name {
			p.relocate(w)
		}
	}
	if !followed && !p.reported(w.site) {
		p.draft.Doubt(w.Site, policy.Unchecked, "Some uses of %s are left for you, and no check has reported them",
			w.name())
	}
	edited := done() != before
	if edited && w.ref.Certainty == rewrite.Likely && !p.reported(w.site) {
		p.draft.Doubt(w.Site, policy.Unchecked, "Only its name shows that this is %s, and no check has reported it",
			w.Before.FullName())
	}
	return edited
}

func (p *plan) relocate(w work) {
	p.moves[w.Source] = append(p.moves[w.Source],
		rewrite.Move{At: w.At, From: w.Before.Path, To: w.After.Path, Name: w.After.Name})
}

// indirect cures the problems of a value that has become a pointer, or the reverse. It returns how many.
func (p *plan) indirect(c *cause) (cured int) {
	if p.Indirect == nil || !c.Signature {
		return 0
	}
	was, now := c.Before.Signature, c.After.Signature
	if c.reshaped && len(c.was.Results) > 0 && len(c.now.Results) > 0 {
		was, now = lex.Texts(p.Syntax.Code(c.was.Results[0].Type)), lex.Texts(p.Syntax.Code(c.now.Results[0].Type))
	}
	plain := func(words []string) []string {
		return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "*" })
	}
	if len(was) == len(now) || len(plain(now)) == 0 || !slices.Equal(plain(was), plain(now)) {
		return 0
	}
	name := now[len(now)-1]
	if strings.HasPrefix(name, "`") && len(now) > 1 {
		name = now[len(now)-2] // a field's tag
	}
	for _, one := range p.in.Report.Problems {
		if p.owns(one.Path) && !p.claimed[one.ID()] && p.today(one.Path).editable() &&
			p.Indirect(p.today(one.Path).now, one, name) {
			p.claimed[one.ID()] = true
			cured++
		}
	}
	return cured
}

// candidate returns the plan's edits, if they are for any of the problems.
func (p *plan) candidate(cost int) (c propose.Candidate, ok bool) {
	c = propose.Candidate{Edits: patch.Edits{}, Titles: p.titles, Finishes: p.finishes}
	for _, s := range p.draft.Sources() {
		text := p.draft.Text(s)
		if p.Finish != nil {
			text = p.Finish(s, text)
		}
		if text != s.Text {
			c.Edits[s.Path] = patch.Change{Before: s.Text, After: text}.Edits()
		}
	}
	for _, one := range p.in.Problems {
		// The trace of a failing test need not show the use at fault.
		if p.claimed[one.ID()] || one.Stage == problem.Test && one.Category != problem.Other {
			c.Claims = append(c.Claims, one.ID())
		}
	}
	c.Cost, c.FromChange, c.Derived = cost, true, !p.underived
	c.Others = append(p.concerns, p.draft.Concerns()...)
	return c, len(c.Claims) > 0 && len(c.Edits) > 0
}
