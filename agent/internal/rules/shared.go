package rules

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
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
	// Moves adds the language's own moves for a problem, such as an import. Optional.
	Moves func(Site) []Move
	// Screen counts the errors that each text of one file would have, far more
	// cheaply than a check does. It returns nil if it cannot tell. Optional.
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
			search := &Search{Text: site.Text, Syntax: g.Syntax, Keywords: g.Keywords, Offset: p.Start, Corpus: site.Corpus}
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

var (
	unknownName = regexp.MustCompile(`(?i)not defined|undefined|undeclared|not declared|cannot find|can't find|not found|has no (attribute|exported member|member)|does not exist|` +
		`no (member|method|field|module|variant|function|associated item)|unresolved|unknown|implicit declaration|cannot import name|is not a (function|constructor)|unexpected keyword|failed to resolve`)
	hintStart = regexp.MustCompile(`id you mean|; maybe `)
	// lackedName is for messages that also quote the name's owner, on which their range starts.
	lackedName = regexp.MustCompile(`(?:has no attribute|keyword argument|cannot import name|Cannot access attribute) ['"]([\pL_][\pL\d_]*)['"]`)
	quotedName = regexp.MustCompile("[`'\"‘]([\\pL_$][\\pL\\d_$]*)[`'\"’]|([\\pL_$][\\pL\\d_$]*) is not (?:defined|a )|symbol:\\s+\\w+ ([\\pL_$][\\pL\\d_$]*)")
)

// site finds the file and the unknown name of a problem. Where nothing checks
// names before the code runs, a test's crash is the first to tell of one.
func (g Grammar) site(in Input, p problem.Problem) (Site, bool) {
	places := append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...)
	unknown := unknownName.MatchString(p.Message)
	for _, place := range places {
		text, ok := in.Tree.Read(place.Path)
		if !ok || !unknown || !slices.Contains(g.Extensions, path.Ext(place.Path)) {
			continue
		}
		start, end := lines.Span(text, place.Line)
		line := lex.Between(g.Syntax.Code(text), start, end)
		var named []string
		for _, m := range quotedName.FindAllStringSubmatch(hintStart.Split(p.Message, 2)[0], -1) {
			named = append(named, cmp.Or(m[1:]...))
		}
		if m := lackedName.FindStringSubmatch(p.Message); m != nil {
			named = m[1:]
		}
		// The problem's own range says which; failing that, the name that a message gives last.
		at := slices.IndexFunc(line, func(t lex.Token) bool {
			return p.Stage != problem.Test && t.Start == p.Start && t.Kind == lex.Name && (named == nil || slices.Contains(named, t.Text))
		})
		for _, name := range slices.Backward(named) {
			if at < 0 {
				at = slices.IndexFunc(line, func(t lex.Token) bool { return t.Text == name })
			}
		}
		if at >= 0 {
			p.Path = place.Path
			return Site{Problem: p, Text: text, Name: line[at]}, true
		}
	}
	text, ok := in.Tree.Read(p.Path)
	return Site{Problem: p, Text: text}, ok && p.Stage != problem.Test && slices.Contains(g.Extensions, path.Ext(p.Path))
}

const (
	// swallowedCost is what a quote costs more for each token that it takes into a string.
	swallowedCost = 6
	// doubledGain is what it costs less to remove a mark that was struck twice.
	doubledGain = 8
)

// reweigh adds what habits cannot see: a quote that hides much code leaves
// nothing to find odd, and a key struck twice is likelier than a stray one.
func (g Grammar) reweigh(text string, moves []Move) []Move {
	for i, m := range moves {
		if e := m.Edits[0]; e.New == "" && e.End == e.Start+1 && (strings.HasPrefix(text[e.End:], text[e.Start:e.End]) || strings.HasSuffix(text[:e.Start], text[e.Start:e.End])) {
			moves[i].Cost -= doubledGain
		}
		if added := m.Edits[0].New; len(added) == 1 && strings.Contains(g.Syntax.Quotes, added) {
			after, _ := Splice(text, m.Edits...)
			line := lines.Of(text, m.Edits[0].Start)
			moves[i].Cost += swallowedCost * (len(g.Syntax.Code(lines.Text(text, line))) - len(g.Syntax.Code(lines.Text(after, line))))
		}
	}
	return moves
}

// elsewhereCost is what a name costs more when the file itself does not have it.
const elsewhereCost = 4

// nameMoves respells an unknown name as one that the tool hints at, or that the project uses in the same way.
func (g Grammar) nameMoves(site Site, recent patch.Patch) []Move {
	c, typed := site.Corpus(), site.Name.Text
	member := func(tokens []lex.Token, i int) bool {
		return i > 0 && slices.Contains([]string{".", "->", "::"}, tokens[i-1].Text)
	}
	own := c.Files[0].Tokens
	isMember := member(own, len(lex.Between(own, 0, site.Name.Start)))
	extra := map[string]int{}
	offer := func(name string, cost int) {
		if was, known := extra[name]; !known || cost < was {
			extra[name] = cost
		}
	}
	for n, f := range c.Files {
		for i, t := range f.Tokens {
			// A member may have been seen only where it is declared, but a plain name must be in the file to be in scope.
			if t.Kind == lex.Name && (isMember || !member(f.Tokens, i)) {
				offer(t.Text, min(n, 1)*elsewhereCost)
			}
		}
	}
	if parts := hintStart.Split(site.Problem.Message+"\n"+site.Problem.Detail, 2); len(parts) == 2 {
		for _, m := range quotedName.FindAllStringSubmatch(lines.First(parts[1]), -1) {
			offer(m[1], -1)
		}
	}
	for _, name := range slices.Concat(g.Keywords, g.Builtins) {
		if !isMember {
			offer(name, 0)
		}
	}
	moves := Respellings(typed, site.Name.Start, slices.Collect(maps.Keys(extra)))
	for i := range moves {
		moves[i].Cost += extra[moves[i].Meant]
	}
	for _, renamed := range Renames(recent, g.Syntax)[typed] {
		moves = append(moves, Move{Title: typed + " → " + renamed, Edits: []patch.Edit{{Start: site.Name.Start, End: site.Name.End(), New: renamed}}, Cost: 2})
	}
	return moves
}

// choose screens moves and turns the best into candidates. Costs within margin of the best count as equal.
func (g Grammar) choose(ctx context.Context, in Input, site Site, moves []Move, margin int) (choice Choice) {
	byCost := func(a, b Move) int { return cmp.Compare(a.Cost, b.Cost) }
	slices.SortStableFunc(moves, byCost)
	text := func(m Move) string {
		after, _ := Splice(site.Text, m.Edits...)
		return after
	}
	if g.Screen != nil && len(moves) > 1 {
		moves = g.screen(ctx, in, site, moves, text)
	}
	moves = moves[:min(len(moves), maxScreened)]
	for i, m := range moves {
		cost := sharedCost + m.Cost - moves[0].Cost
		if m.Cost-moves[0].Cost < margin {
			cost = sharedCost
		}
		candidate := Candidate{Patch: patch.Of(patch.Change{Path: site.Problem.Path, Before: site.Text, After: text(m)}), Titles: []string{m.Title}, Cost: cost}
		if m.Doubt != "" {
			candidate.Doubts = []string{m.Doubt}
		}
		if step, ok := site.misdeclared(m, in); ok && i == 0 {
			// This goes before a tool's suggestion too, which would spread the slip to every use.
			choice = append(choice, Candidate{Patch: step, Titles: []string{m.Meant + " → " + m.Typed}, Cost: -1})
		}
		choice = append(choice, candidate)
	}
	return choice.Sorted()
}

func (s Site) misdeclared(m Move, in Input) (patch.Patch, bool) {
	if m.Meant == "" {
		return nil, false
	}
	return s.Corpus().Misdeclared(m.Typed, m.Meant, in.Recent())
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
