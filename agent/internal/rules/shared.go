package rules

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A Grammar is what the shared rules need to know of a language.
type Grammar struct {
	Extensions []string
	Syntax     lex.Syntax
	Keywords   []string
	// Builtins are the names that are in scope everywhere. Optional.
	Builtins []string
	// Members are the commonest members of the standard library's types and modules. Optional.
	Members []string
	// Moves adds the language's own moves for a problem, such as an import. Optional.
	Moves func(Site) []Move
	// Screen counts the errors that each text of one file would have, far more
	// cheaply than a check does. A negative count rules a text out. It returns nil
	// if it cannot tell. Optional.
	Screen func(ctx context.Context, in Input, file string, texts []string) []int
}

// A Site is a problem, in the file that has it.
type Site struct {
	Problem problem.Problem
	Text    string
	// Name is the token that the problem says is unknown, if it does.
	Name   lex.Token
	Corpus func() *Corpus
}

const (
	maxSites    = 8
	maxScreened = 40
	// screenRounds is how many batches are screened while none has a text without errors.
	screenRounds = 4
	// sharedCost puts a tool's own suggestion first: the tool knows the types.
	sharedCost = 20
	// rivalMargin is how much likelier a token edit must be than another that passes
	// the checks too. Where they only parse the file, most do.
	rivalMargin = 8
)

// Shared offers what can be done for any language with no more than its tokens:
// one token edit for a file that does not parse, and a respelling, from the
// project's own names, for a name that is unknown.
func Shared(ctx context.Context, in Input, g Grammar) (choices []Choice) {
	corpora, unparsed := map[string]func() *Corpus{}, map[string]bool{}
	goal := slices.Clone(in.Goal)
	slices.SortStableFunc(goal, func(a, b problem.Problem) int { return cmp.Compare(a.Stage.Rank(), b.Stage.Rank()) })
	for _, p := range goal {
		site, ok := g.site(in, p)
		file := site.Problem.Path
		if !ok || unparsed[file] || len(choices) == maxSites || ctx.Err() != nil {
			continue
		}
		if corpora[file] == nil {
			corpora[file] = sync.OnceValue(func() *Corpus { return ReadCorpus(in.Tree, file, g.Extensions, g.Syntax) })
		}
		site.Corpus = corpora[file]
		var moves []Move
		margin := 1
		if unparsed[file] = p.Stage == problem.Syntax; unparsed[file] {
			search := &Search{Text: site.Text, Syntax: g.Syntax, Keywords: g.Keywords, Offset: p.Start, End: p.End, Corpus: site.Corpus}
			moves, margin = g.reweigh(site.Text, search.Rank(search.Moves())), site.Corpus().margin()
		} else if site.Name.Text != "" {
			moves = g.nameMoves(site, in.Recent())
		}
		if g.Moves != nil {
			moves = append(moves, g.Moves(site)...)
		}
		if choice := g.choose(ctx, in, site, moves, margin); len(choice) > 0 {
			choices = append(choices, choice.For(p))
		}
	}
	return choices
}

// choose screens moves and turns the best into candidates. Costs within margin of each other count as equal.
func (g Grammar) choose(ctx context.Context, in Input, site Site, moves []Move, margin int) (choice Choice) {
	slices.SortStableFunc(moves, func(a, b Move) int { return cmp.Compare(a.Cost, b.Cost) })
	text := func(m Move) string {
		after, _ := Splice(site.Text, m.Edits...)
		return after
	}
	if site.Name.Text != "" && site.Problem.Stage != problem.Syntax {
		choice = site.otherEnds(moves, in.Recent())
	}
	if g.Screen != nil && len(moves) > 1 {
		moves = g.screen(ctx, in, site, moves, text)
	}
	for _, m := range moves[:min(len(moves), maxScreened)] {
		candidate := Candidate{Patch: patch.Of(patch.Change{Path: site.Problem.Path, Before: site.Text, After: text(m)}), Titles: []string{m.Title}, Cost: sharedCost}
		behind := m.Cost - moves[0].Cost
		if behind >= margin {
			candidate.Cost += behind
		}
		if site.Problem.Stage == problem.Syntax {
			candidate.behind, candidate.margin = behind, max(margin, rivalMargin)
		}
		if m.Doubt != "" {
			candidate.Doubts = []string{m.Doubt}
		}
		choice = append(choice, candidate)
	}
	return choice.Sorted()
}

// screen keeps the moves that leave the fewest errors. It takes them in batches, cheapest first.
func (g Grammar) screen(ctx context.Context, in Input, site Site, moves []Move, text func(Move) string) (kept []Move) {
	fewest := -1
	for batch := range slices.Chunk(moves[:min(len(moves), screenRounds*maxScreened)], maxScreened) {
		var texts []string
		for _, m := range batch {
			texts = append(texts, text(m))
		}
		counts := g.Screen(ctx, in, site.Problem.Path, texts)
		if len(counts) != len(batch) {
			return moves
		}
		for i, count := range counts {
			if count < 0 {
				continue
			}
			if fewest < 0 || count < fewest {
				fewest, kept = count, nil
			}
			if count == fewest {
				kept = append(kept, batch[i])
			}
		}
		if fewest == 0 {
			break
		}
	}
	return kept
}
