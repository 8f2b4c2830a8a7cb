package rules

import (
	"maps"
	"slices"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// elsewhereCost is what a name costs more when the file itself does not have it.
const elsewhereCost = 4

// nameMoves respells an unknown name as one that the tool hints at, or that the project uses in the same way.
func (g Grammar) nameMoves(site Site, recent patch.Patch) []Move {
	c, typed := site.Corpus(), site.Name.Text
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
	for _, name := range g.Members {
		if isMember {
			offer(name, elsewhereCost)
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

// member reports whether a token is selected from something.
func member(tokens []lex.Token, i int) bool {
	return i > 0 && slices.Contains([]string{".", "->", "::"}, tokens[i-1].Text)
}
