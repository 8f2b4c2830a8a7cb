package rules

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// Compiled is Shared for a language whose compiler guesses at syntax errors. Such
// a guess is made where the parser stopped, which is often well past the slip,
// so a clear winner of the token search goes before it. mistyped says which
// problems a token edit may cure, whatever their stage.
func Compiled(ctx context.Context, in Input, g Grammar, mistyped func(problem.Problem) bool) []Choice {
	in.Goal = slices.Clone(in.Goal)
	searched := map[string]problem.Problem{}
	for i, p := range in.Goal {
		if mistyped(p) {
			in.Goal[i].Stage, searched[p.String()] = problem.Syntax, p
		} else if p.Stage == problem.Syntax {
			in.Goal[i].Stage = problem.Build
		}
	}
	choices := Shared(ctx, in, g)
	for _, choice := range choices {
		p, ok := searched[choice[0].target]
		best := choice[:len(choice)-len(slices.DeleteFunc(slices.Clone(choice), func(c Candidate) bool { return c.Cost == choice[0].Cost }))]
		// Only a few candidates are checked, and the compiler's must stay among them.
		if ok && len(best) <= 2 && !g.agrees(in, p, best) {
			for i := range best {
				best[i].Cost = -1
			}
		}
	}
	return choices
}

// agrees reports whether a tool's first suggestion is one of the candidates, but for spacing.
func (g Grammar) agrees(in Input, p problem.Problem, candidates Choice) bool {
	if len(p.Fixes) == 0 {
		return false
	}
	step, _ := apply(in.Tree, p.Fixes[0])
	code := func(step patch.Patch) []string {
		change, _ := step.Find(p.Path)
		return lex.Texts(g.Syntax.Code(change.After))
	}
	return slices.ContainsFunc(candidates, func(c Candidate) bool { return slices.Equal(code(c.Patch), code(step)) })
}

var (
	guessing  = regexp.MustCompile(`similar name|^use '`)
	plainName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
)

// StrangerDoubt is set for a compiler's guess at a name that is too far off for
// a slip of the fingers. A sibling of the name that was meant compiles just as well.
func StrangerDoubt(fix problem.Fix, read func(file string) string) string {
	for file, edits := range fix.Edits {
		text := read(file)
		for _, e := range edits {
			if e.Start < 0 || e.Start > e.End || e.End > len(text) || !guessing.MatchString(fix.Title) {
				continue
			}
			if typed := text[e.Start:e.End]; plainName.MatchString(typed) && plainName.MatchString(e.New) &&
				!strings.EqualFold(typed, e.New) && spell.Cost(typed, e.New) > 2*spell.Keystroke {
				return e.New + " is only the compiler's guess for " + typed + "; make sure that it is what was meant."
			}
		}
	}
	return ""
}

// Comparisons turns each "=" in the line of a problem into "==".
func Comparisons(site Site, syntax lex.Syntax) (moves []Move) {
	start, end := lines.Span(site.Text, site.Problem.Line)
	for _, t := range lex.Between(syntax.Code(site.Text), start, end) {
		if t.Text == "=" {
			moves = append(moves, Move{Title: "= → ==", Edits: []patch.Edit{{Start: t.Start, End: t.End(), New: "=="}}})
		}
	}
	return moves
}
