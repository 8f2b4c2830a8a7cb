// Package slips holds the rules for Go.
//
// It works on one file at a time. For each error it generates the moves that
// could cure it, type-checks every move in process, and keeps the one that
// leaves the fewest errors at the lowest cost. Winners are chained, so several
// slips reach the real check as one candidate. A tie ends the chain.
package slips

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

const (
	maxFiles = 50
	maxSlips = 50
	// maxMoves is how many moves are type-checked for one error.
	maxMoves = 16
	// errorCost outweighs any move's own cost.
	errorCost = 1000
)

// Propose returns a choice for each file in which the rules can fix something.
func Propose(ctx context.Context, in rules.Input) []rules.Choice {
	byFile := map[string][]problem.Problem{}
	var files []string
	for _, p := range in.Goal {
		if path.Ext(p.Path) == ".go" && p.Stage != problem.Test {
			if byFile[p.Path] == nil {
				files = append(files, p.Path)
			}
			byFile[p.Path] = append(byFile[p.Path], p)
		}
	}
	worlds := map[string]*world{}
	var choices []rules.Choice
	for _, file := range files[:min(len(files), maxFiles)] {
		text, ok := in.Tree.Read(file)
		if !ok || ctx.Err() != nil || !slices.ContainsFunc(byFile[file], func(p problem.Problem) bool { return p.Stage != problem.Lint || p.Code == "" }) {
			continue
		}
		dir := moduleOf(in.Tree, file)
		if worlds[dir] == nil {
			worlds[dir] = newWorld(ctx, in, dir)
		}
		// Until the clause is right, the other errors are its echoes, and curing them would spread the slip.
		for _, p := range byFile[file] {
			if choice := worlds[dir].clauseChoice(p); len(choice) > 0 {
				return []rules.Choice{choice}
			}
		}
		if choice := repair(worlds[dir].open(file, text), byFile[file], in.Everything); len(choice) > 0 {
			choices = append(choices, choice)
		}
	}
	return choices
}

// An outcome is a file after a move.
type outcome struct {
	*version
	move rules.Move
	cost int
}

func repair(first *version, goal []problem.Problem, everything bool) rules.Choice {
	wanted := first.wanted(goal, everything)
	now, stuck := first, map[string]bool{}
	var titles, doubts []string
	var last []outcome
	for len(titles) < maxSlips {
		options := now.next(wanted, stuck)
		if len(options) == 0 {
			break
		}
		tied := len(options) > 1 && options[0].cost == options[1].cost
		declaration, misdeclared := now.misdeclaredAmong(options)
		if (tied || misdeclared) && len(last) > 0 {
			break // it gets a round of its own
		} else if misdeclared {
			return rules.Choice{declaration}
		}
		if len(last) > 0 && last[0].move.Doubt != "" {
			doubts = append(doubts, last[0].move.Doubt)
		}
		wanted = wanted.after(now, options[0].version)
		now, last, titles = options[0].version, options, append(titles, options[0].move.Title)
		if tied {
			break
		}
	}
	// Runners-up matter where a test can tell them from the winner.
	if len(titles) > 1 {
		last = last[:1]
	}
	var choice rules.Choice
	for _, o := range last {
		if len(o.errors) <= len(last[0].errors) {
			choice = append(choice, rules.Candidate{
				Patch:  patch.Of(patch.Change{Path: first.path, Before: first.text, After: o.text}),
				Titles: append(slices.Clone(titles[:len(titles)-1]), o.move.Title),
				Cost:   o.cost,
				Doubts: slices.Compact(slices.DeleteFunc(append(slices.Clone(doubts), o.move.Doubt, last[0].move.Doubt), func(d string) bool { return d == "" })),
			})
		}
	}
	return choice.Sorted()
}

// next returns the ways to cure the first error that has any, best first.
func (v *version) next(wanted wants, stuck map[string]bool) []outcome {
	if !v.parsed {
		if wanted.has(v.errors[0]) {
			return v.mend()
		}
		return nil
	}
	// An unused name is often the other half of a misspelt one, so those errors wait.
	errs := slices.Clone(v.errors)
	slices.SortStableFunc(errs, func(a, b fault) int { return cmp.Compare(a.waits(), b.waits()) })
	unusedWanted := slices.ContainsFunc(errs, func(e fault) bool { return e.unused && wanted.has(e) })
	undefined := false
	for _, e := range errs {
		if !stuck[e.message] && (wanted.has(e) || unusedWanted && !e.unused) {
			// The cure for a name that is still undefined may need this import.
			if e.unused && undefined {
				continue
			}
			if options := v.screen(v.moves(e), wanted); len(options) > 0 {
				return doubtRenamed(options)
			}
			stuck[e.message] = true
		}
		undefined = undefined || !e.unused && wanted.has(e) && strings.HasPrefix(e.message, "undefined")
	}
	return nil
}

func (v *version) moves(e fault) []rules.Move {
	moves := slices.Concat(v.importMoves(e), v.wrongImportMoves(e), v.nameMoves(e), v.operatorMoves(e), v.pointerMoves(e))
	slices.SortStableFunc(moves, func(a, b rules.Move) int { return cmp.Compare(a.Cost, b.Cost) })
	var distinct []rules.Move
	for _, move := range moves {
		if !slices.ContainsFunc(distinct, func(o rules.Move) bool { return slices.Equal(o.Edits, move.Edits) }) && len(distinct) < maxMoves {
			distinct = append(distinct, move)
		}
	}
	return distinct
}

// screen keeps the moves that cure a wanted error and cause none in their own lines.
func (v *version) screen(moves []rules.Move, wanted wants) []outcome {
	var kept []outcome
	for _, move := range moves {
		text, err := rules.Splice(v.text, move.Edits...)
		if err != nil {
			continue
		}
		after := v.with(text)
		shift := patch.Change{Before: v.text, After: text}.Shift()
		cured, caused := false, false
		followed := v.follow(after, shift)
		for i, e := range v.errors {
			cured = cured || followed[i] < 0 && wanted.has(e)
		}
		for i, e := range after.errors {
			caused = caused || !slices.Contains(followed, i) && (shift.Wrote(e.line) || !after.parsed)
		}
		if cured && !caused {
			kept = append(kept, outcome{after, move, len(after.errors)*errorCost + move.Cost})
		}
	}
	slices.SortStableFunc(kept, func(a, b outcome) int { return cmp.Compare(a.cost, b.cost) })
	return kept
}

// follow finds each of v's errors in a later version, or gives -1.
func (v *version) follow(after *version, shift patch.Shift) []int {
	followed := make([]int, len(v.errors))
	for i, e := range v.errors {
		first, last := shift.Follow(e.line)
		followed[i] = -1
		for j, other := range after.errors {
			if first <= other.line && other.line <= last && sameComplaint(other.message, e.message) && !slices.Contains(followed[:i], j) {
				followed[i] = j
				break
			}
		}
	}
	return followed
}

// sameComplaint ignores the depth of pointers. Otherwise each * that is added to
// a declaration would seem to cure the errors at its uses, without end.
func sameComplaint(a, b string) bool {
	return a == b || strings.ReplaceAll(a, "*", "") == strings.ReplaceAll(b, "*", "")
}

// wants are the errors of one version that are the goal. Nil means all of them.
type wants map[fault]bool

func (w wants) has(e fault) bool { return w == nil || w[e] }

func (v *version) wanted(goal []problem.Problem, everything bool) wants {
	if everything {
		return nil
	}
	w := wants{}
	for _, p := range goal {
		// The compiler and go/parser give up at different places.
		if !v.parsed {
			w[v.errors[0]] = true
		}
		exact := slices.ContainsFunc(v.errors, func(e fault) bool { return e.offset == p.Start })
		for _, e := range v.errors {
			if e.offset == p.Start || !exact && e.line == lines.Of(v.text, p.Start) {
				w[e] = true
			}
		}
	}
	return w
}

// after carries the goal from one version to the next.
func (w wants) after(from, to *version) wants {
	if w == nil {
		return nil
	}
	next := wants{}
	shift := patch.Change{Before: from.text, After: to.text}.Shift()
	followed := from.follow(to, shift)
	for i, old := range from.errors {
		first, last := shift.Follow(old.line)
		for j, e := range to.errors {
			// What a cure uncovers in the same line is part of the same job.
			uncovered := !slices.Contains(followed, j) && first <= e.line && e.line <= last
			next[e] = next[e] || w[old] && (followed[i] == j || uncovered)
		}
	}
	return next
}
