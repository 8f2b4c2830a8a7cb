// Package typo offers fixes for everyday slips, with no model.
//
// A file that does not parse gets a search over single token edits. A name that
// is unknown is respelt, imported or renamed, or its declaration is respelt.
// All that is the same in every language. What differs comes from the
// toolchain's grammar, which may also add moves of its own.
package typo

import (
	"context"
	"slices"
	"sync"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/workshop"
	"selfrepair/internal/problem"
)

// A Proposer is what the rules need of a project. It asks for the change only for an unknown name.
type Proposer struct{ workshop.Workshop }

// Propose implements propose.Proposer.
func (p Proposer) Propose(ctx context.Context, in propose.Input) (choices []propose.Choice, err error) {
	done := map[*rules.Grammar]bool{nil: true}
	for _, t := range p.Toolchains {
		if !done[t.Rules] {
			done[t.Rules] = true
			choices = append(choices, p.job(ctx, t, in).choices()...)
		}
	}
	return choices, ctx.Err()
}

// A job is the work on one language's problems in one state.
type job struct {
	*rules.Grammar
	ctx      context.Context
	in       propose.Input
	language *toolchain.Language
	project  *rules.Project
	read     func(file string) string
	// files are those that have problems, and byPath finds them.
	files  []*rules.File
	byPath map[string]*rules.File
	// unknown holds the places of the names that are reported.
	unknown map[place]bool
	// missed counts those places by name, and missedWords the corpus's mentions of those names by word.
	missed      map[string]int
	missedWords func() map[string]int
	// hidden is what the grammar's Hidden has returned.
	hidden func(*rules.Site) string

	corpus  func() *corpus
	history func() history
	// beforeUpgrade is the baseline if the change moves one of the language's packages, and otherwise nil.
	beforeUpgrade func() *shadow.Tree
	// faulted has the lines that do not parse, and for which a compiler knows a cure of their own.
	faulted func() map[problem.Place]bool
}

type place struct {
	path   string
	offset int
}

func (p Proposer) job(ctx context.Context, t *toolchain.Toolchain, in propose.Input) *job {
	j := &job{Grammar: t.Rules, ctx: ctx, in: in, language: &t.Language, read: rules.Reader(in.Tree),
		byPath: map[string]*rules.File{}, unknown: map[place]bool{}, missed: map[string]int{}}
	j.missedWords = sync.OnceValue(j.countMissedWords)
	j.faulted = sync.OnceValue(func() map[problem.Place]bool {
		places := map[problem.Place]bool{}
		for _, one := range in.Problems {
			if rules.Unparsed(one) && len(one.Fixes) > 0 {
				places[problem.Place{Path: one.Path, Line: one.Line}] = true
			}
		}
		return places
	})
	j.history = sync.OnceValue(func() history { return readHistory(ctx, p.Change().Patch, j.language) })
	j.beforeUpgrade = sync.OnceValue(func() *shadow.Tree { return p.beforeUpgrade(t, in.Tree) })
	j.corpus = sync.OnceValue(func() *corpus {
		files := rules.Around(ctx, in.Tree, j.files, t.Extensions, t.Syntax)
		return newCorpus(rules.NewCorpus(in.Tree, files, j.Bindings), j.Keywords)
	})
	j.project = p.Project(t, in.Tree)
	j.project.Corpus = func() *rules.Corpus { return j.corpus().Corpus }
	return j
}

func (j *job) choices() []propose.Choice {
	sites := j.sites()
	if len(sites) == 0 {
		return nil
	}
	if choices := j.unfence(sites); choices != nil {
		return choices
	}
	var all []*rules.Site
	var unparsed, parsed []*site
	for _, s := range sites {
		all = append(all, &s.Site)
		switch {
		case j.evident(s):
		case rules.Unparsed(s.Problem):
			unparsed = append(unparsed, s)
		default:
			parsed = append(parsed, s)
		}
	}
	if j.Clause != nil {
		if moves := j.Clause(j.project, all); len(moves) > 0 {
			return []propose.Choice{clauseChoice(sites, moves)}
		}
	}
	sift := func() {}
	if j.Inspect != nil {
		sift = j.Inspect(j.ctx, j.project, all)
	}
	j.gather(parsed)
	sift()
	j.mend(unparsed)
	for _, s := range sites {
		if j.ctx.Err() != nil {
			return nil
		}
		j.settle(s)
		if j.takenByUpgrade(s) {
			s.Moves = slices.DeleteFunc(s.Moves, func(m rules.Move) bool { return m.Meant != "" })
		}
	}
	keepNeededImports(parsed)
	return offer(sites)
}

// gather adds to each site every move that might cure it.
func (j *job) gather(sites []*site) {
	for _, s := range sites {
		if at := (place{s.Path, s.Name.Start}); s.Name.Text != "" && !j.unknown[at] {
			j.unknown[at] = true
			j.missed[s.Name.Text]++
		}
		s.Moves = append(s.Moves, rules.Suggested(s.Problem, j.read)...)
	}
	for _, c := range byCause(sites) {
		for _, s := range c.sites {
			if j.ctx.Err() != nil {
				return
			}
			var own []rules.Move
			if j.Moves != nil {
				own = j.Moves(&s.Site)
			}
			s.Moves = append(s.Moves, own...)
			if s.named(own) {
				s.Moves = slices.Concat(s.Moves, j.importMoves(c, s), j.nameMoves(c, s))
			}
		}
	}
}

// weighedLead puts what a grammar has weighed before the same fixes as the tool gave them.
const weighedLead = 1000

// settle puts a site's moves in their final order.
func (j *job) settle(s *site) {
	theirs := rules.Suggested(s.Problem, j.read)
	j.asTag(s)
	s.Moves = s.distinct(rules.Sort(s.Moves))
	if j.Weigh != nil {
		s.Moves = rules.Sort(j.Weigh(&s.Site, s.Moves))
	}
	s.CompareImports(j.Origin)
	switch {
	case s.Name.Text != "":
		s.Moves = j.decide(s)
	case j.Binds != nil && s.Problem.Stage == problem.Build && !rules.Unparsed(s.Problem):
		s.Moves = j.shadowing(s)
	}
	if s.Name.Text == "" && !rules.Unparsed(s.Problem) && slices.ContainsFunc(s.Moves, respellsAny) {
		s.Moves = j.questionRespellings(s, s.Moves, j.history())
	}
	fewest := 0
	if len(s.Moves) > 0 {
		fewest = s.Moves[0].Left
	}
	s.Moves = slices.DeleteFunc(s.Moves, func(m rules.Move) bool {
		// Package suggested offers a tool's fix where nothing is to be said of it, but no respelling.
		same := func(other rules.Move) bool { return other.Title == m.Title && other.Cost == m.Cost }
		return m.Left > fewest || j.Weigh == nil && m.FromTool && m.Meant == "" && slices.ContainsFunc(theirs, same)
	})
	if j.Weigh != nil && !rules.Unparsed(s.Problem) {
		for i := range s.Moves {
			s.Moves[i].Cost -= weighedLead
		}
	}
}
