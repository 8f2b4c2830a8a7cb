// Package rules holds what the toolchains' rules share. A rule offers patches
// for everyday slips with no model; it may be wrong, because every candidate
// meets a real check.
package rules

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// Input is the state that rules start from.
type Input struct {
	Tree *shadow.Tree
	// Goal are the problems to fix. Others are left alone.
	Goal []problem.Problem
	// Everything is set when problems that a fix reveals are to be fixed too.
	Everything bool
	// Recent returns what the user changed since the checks last passed, if that is known.
	Recent func() patch.Patch
	// Flags are those that the user gave the toolchain's first check.
	Flags []string
	// InShadow runs a job, which may run tools, in a folder of the shadow while that holds Tree.
	InShadow func(ctx context.Context, dir string, job func(context.Context, *check.Session) error) error
}

// A Candidate is a patch against the input's tree.
type Candidate struct {
	Patch patch.Patch
	// Titles say what it does, one for each slip.
	Titles []string
	// Cost is lower for a likelier fix. Equal costs mean equally good.
	Cost int
	// Doubts are reasons for a person to see it first.
	Doubts []string

	// target names the problem that it is for, where it is for just one.
	target string
	// echoes is set when that problem, being the compiler's, may have caused others in its file.
	echoes bool
	// behind is how much less likely a token edit is than the likeliest, and margin how much of that counts for nothing.
	behind, margin int
}

// Outranks reports whether a candidate is clearly likelier than another.
func (c Candidate) Outranks(other Candidate) bool {
	if c.margin > 0 && other.margin > 0 {
		return other.behind-c.behind >= c.margin
	}
	return other.Cost > c.Cost
}

// A Choice is a set of candidates for the same problems, cheapest first.
type Choice []Candidate

// Sorted orders a choice and drops candidates that repeat another's patch.
func (c Choice) Sorted() Choice {
	slices.SortStableFunc(c, func(a, b Candidate) int { return cmp.Compare(a.Cost, b.Cost) })
	seen := map[string]bool{}
	return slices.DeleteFunc(c, func(one Candidate) bool {
		key := one.Patch.Key()
		again := seen[key]
		seen[key] = true
		return again || len(one.Patch) == 0
	})
}

// For marks the candidates as being for one problem, so that Arrange can set them against others for it.
func (c Choice) For(p problem.Problem) Choice {
	for i := range c {
		c[i].target, c[i].echoes = p.String(), p.Stage.Compiles()
	}
	return c
}

// Arrange merges the choices that are for the same problem, and puts last those
// that take code away: what looks unused is often the other half of a misspelling.
func Arrange(choices []Choice) (arranged []Choice) {
	for _, choice := range choices {
		if i := slices.IndexFunc(arranged, func(o Choice) bool { return len(choice) > 0 && o[0].target != "" && o[0].target == choice[0].target }); i >= 0 {
			arranged[i] = slices.Concat(arranged[i], choice).Sorted()
		} else if len(choice) > 0 {
			arranged = append(arranged, choice)
		}
	}
	return slices.Concat(slices.DeleteFunc(slices.Clone(arranged), Choice.removes), slices.DeleteFunc(arranged, func(c Choice) bool { return !c.removes() }))
}

// removes reports whether the first candidate leaves fewer words than it found.
func (c Choice) removes() bool {
	words := func(text string) int {
		return len(strings.FieldsFunc(text, func(r rune) bool { return !lex.IsName(r) }))
	}
	return slices.ContainsFunc(c[0].Patch, func(change patch.Change) bool { return words(change.After) < words(change.Before) })
}

// Tied reports whether nothing speaks for the first candidate over the second.
func (c Choice) Tied() bool { return len(c) > 1 && !c[0].Outranks(c[1]) }

// Together joins the clear winners of several choices into one candidate, so
// that several slips cost one check. It leaves out those that touch the same lines.
func Together(choices []Choice) (all Candidate, joined int) {
	for _, choice := range choices {
		if len(choice) == 0 || choice.Tied() || choice.removes() && !choices[0].removes() {
			continue
		}
		// Curing an error and its echo too would pass, with one change too many.
		if choice[0].echoes && slices.ContainsFunc(choice[0].Patch, func(c patch.Change) bool { _, touched := all.Patch.Find(c.Path); return touched }) {
			continue
		}
		step, conflict := choice[0].Patch.Carry(func(path string) (string, bool) {
			if c, ok := all.Patch.Find(path); ok {
				return c.After, true
			}
			c, _ := choice[0].Patch.Find(path)
			return c.Before, !c.Created
		})
		if conflict == "" {
			all.Patch, all.Titles = all.Patch.Then(step), append(all.Titles, choice[0].Titles...)
			all.Doubts = append(all.Doubts, choice[0].Doubts...)
			joined++
		}
	}
	return all, joined
}

// doubtedCost puts a suggestion that a person must see after the rules' likelier candidates.
const doubtedCost = sharedCost + 1

// Suggested turns the fixes that tools attached to the goal's problems into
// choices, ranked in the tool's own order.
func Suggested(in Input) []Choice {
	var choices []Choice
	// What a tool says of a file after its first syntax error is mostly an echo of that.
	first := map[string]int{}
	for i, p := range slices.Backward(in.Goal) {
		if p.Stage == problem.Syntax {
			first[p.Path] = i
		}
	}
	for i, p := range in.Goal {
		if at, unparsed := first[p.Path]; unparsed && at != i {
			continue
		}
		var choice Choice
		for rank, fix := range p.Fixes {
			if step, ok := apply(in.Tree, fix); ok {
				candidate := Candidate{Patch: step, Titles: []string{fix.Title}, Cost: rank}
				if fix.Doubt != "" {
					candidate.Doubts, candidate.Cost = []string{fix.Doubt}, doubtedCost+rank
				}
				choice = append(choice, candidate)
			}
		}
		if choice = choice.Sorted(); len(choice) > 0 {
			choices = append(choices, choice.For(p))
		}
	}
	return choices
}

func apply(tree *shadow.Tree, fix problem.Fix) (patch.Patch, bool) {
	var changes []patch.Change
	for path, edits := range fix.Edits {
		before, ok := tree.Read(path)
		if !ok {
			return nil, false
		}
		after, err := Splice(before, edits...)
		if err != nil {
			return nil, false
		}
		changes = append(changes, patch.Change{Path: path, Before: before, After: after})
	}
	return patch.Of(changes...), true
}

// Splice applies edits, and gives the lines that they add the file's own line end.
func Splice(text string, edits ...patch.Edit) (string, error) {
	edits = slices.Clone(edits)
	for i, e := range edits {
		if strings.Contains(e.New, "\n") && 0 <= e.Start && e.Start <= len(text) {
			edits[i].New = lines.WithEnd(e.New, lines.EndAt(text, e.Start))
		}
	}
	return patch.Apply(text, edits)
}
