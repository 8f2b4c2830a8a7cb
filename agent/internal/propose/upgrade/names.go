package upgrade

import (
	"cmp"
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// A plan makes the uses of some names in one file follow. Its imports are written once, for all of them.
type plan struct {
	rewrite.Rewriter
	propose.Candidate
	draft *rewrite.Draft
	moves []rewrite.Move
	// done has the tokens that are edited.
	done map[int]bool
}

// newNames follows the names that a package has renamed, moved or replaced.
func (j *job) newNames() (all []propose.Candidate) {
	if !slices.ContainsFunc(j.upgrades, func(u toolchain.Upgrade) bool { return !u.Now.Language }) {
		return nil
	}
	project := j.Project(j.Toolchain, j.in.Tree)
	dialect := j.Follows(j.ctx, rewrite.Versions{Was: project, Now: project, Source: j.source})
	plans := map[*rewrite.Source]*plan{}
	var order []*rewrite.Source
	// From the end, a call inside another has its turn first.
	problems := slices.SortedStableFunc(slices.Values(j.in.Problems), func(a, b problem.Problem) int {
		return cmp.Compare(b.Start, a.Start)
	})
	for _, one := range problems {
		for _, u := range j.usesIn(one) {
			p := plans[u.Source]
			if p == nil {
				p = &plan{draft: &rewrite.Draft{}, done: map[int]bool{}}
				p.Rewriter = dialect.Rewriter(p.draft)
				plans[u.Source], order = p, append(order, u.Source)
			}
			if p.done[u.At] || j.Editable(j.in.Tree, u.Path) && j.follow(p, u, one) {
				p.done[u.At], p.Claims = true, append(p.Claims, one.ID())
				break
			}
		}
	}
	for _, s := range order {
		if p := plans[s]; len(p.Claims) > 0 {
			all = append(all, p.finish(s))
		}
	}
	return all
}

func (j *job) follow(p *plan, u use, one problem.Problem) bool {
	name := u.Word(u.At)
	// A name that is still there is left alone, unless a linter has spoken of it.
	gone := one.Category.Unresolved()
	if !gone && (one.Stage != problem.Lint && !j.Syntax.Lifetimes || !deprecated.MatchString(one.Message)) {
		return false
	}
	if j.inline(p, u) {
		return true
	}
	if next, doubt := j.successor(u, gone); next != "" {
		tokens, ok := u.alike()
		// The new name may be taken.
		taken := slices.ContainsFunc(tokens, func(i int) bool { return !u.Selected(i) }) && u.owner == "" && u.has(next)
		if !ok || taken {
			return false
		}
		for _, i := range tokens {
			p.done[i] = true
			p.draft.Replace(u.Source, rewrite.Span{From: i, To: i + 1}, next)
		}
		p.say(u, name+" → "+next, doubt)
		return true
	}
	if module, doubt := j.newHome(u); gone && module != "" && p.Relocate != nil {
		p.moves = append(p.moves, rewrite.Move{At: u.At, To: module, Name: name, Outside: true})
		p.say(u, "take "+name+" from "+module, doubt)
		return true
	}
	return false
}

func (u use) has(name string) bool {
	for i := range u.Tokens {
		if u.Is(i, name) && !u.Selected(i) {
			return true
		}
	}
	return false
}

func (p *plan) say(u use, title, doubt string) {
	if slices.Contains(p.Titles, title) {
		return
	}
	p.Titles = append(p.Titles, title)
	if doubt != "" {
		p.Others = append(p.Others,
			policy.Guess.Says("%s, and %s; make sure that it does the same: %s.", u.upgrade, doubt, title))
	}
}

func (p *plan) finish(s *rewrite.Source) propose.Candidate {
	if len(p.moves) > 0 {
		p.Relocate(s, p.moves)
	}
	text := p.draft.Text(s)
	if p.Finish != nil {
		text = p.Finish(s, text)
	}
	p.Edits, p.FromChange = patch.Edits{s.Path: patch.Change{Before: s.Text, After: text}.Edits()}, true
	return p.Candidate
}
