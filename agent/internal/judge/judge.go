// Package judge says what a patch did, from the reports before and after it.
//
// Errors hide errors, so it never counts them. It follows each problem across
// the patch, and compares how far each unit got.
package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A Case is one patch to judge.
type Case struct {
	Goal          run.Goal
	Before, After *problem.Report
	// Open are the goal's problems in Before.
	Open []problem.Problem
	// Step leads from the one state to the other.
	Step patch.Patch
	// Recorded are the last known results of tests, for those that Before did not reach.
	Recorded problem.Units
}

// A Judgement is the answer to a Case.
type Judgement struct {
	Verdict run.Verdict
	// Open are the goal's problems in After.
	Open []problem.Problem
	// Feedback tells the model, and the person, what happened.
	Feedback string
	Doubts   []string
}

// Open returns the problems of a report that a goal covers by itself, which a
// goal of given problems does not.
func Open(goal run.Goal, report *problem.Report) []problem.Problem {
	return slices.DeleteFunc(slices.Clone(report.Problems), func(p problem.Problem) bool {
		return !goal.Everything() && !slices.ContainsFunc(goal.Only, p.Under)
	})
}

// Judge decides a case.
func Judge(c Case) Judgement {
	j := Judgement{Open: Open(c.Goal, c.After)}
	gone, fresh := false, c.fresh()
	for i, at := range problem.Follow(c.Open, c.After.Problems, c.Step) {
		if at < 0 {
			at = c.reworded(c.Open[i], fresh)
		}
		gone = gone || at < 0
		if at >= 0 && !c.Goal.Everything() && !slices.ContainsFunc(c.Goal.Only, c.After.Problems[at].Under) {
			j.Open = append(j.Open, c.After.Problems[at])
		}
	}
	harm := cmp.Or(c.ownLines(fresh), c.setBack(fresh))
	if harm == "" {
		harm, j.Doubts = c.revealed(slices.DeleteFunc(fresh, func(p problem.Problem) bool {
			return slices.ContainsFunc(j.Open, func(open problem.Problem) bool { return open.String() == p.String() })
		}))
	}
	switch {
	case harm != "":
		j.Verdict, j.Feedback = run.Regression, harm
	case len(j.Open) == 0:
		j.Verdict, j.Feedback = run.Solved, "the goal is met"
	case gone || c.Goal.Everything() && c.further():
		j.Verdict, j.Feedback = run.Progress, "it helped, and now: "+list(j.Open)
	default:
		j.Verdict, j.Feedback = run.NoChange, "still failing: "+list(j.Open)
	}
	return j
}

// reworded finds, in After, a compiler's error that only names other types or
// names than it did: it is in the same place of an untouched line, and begins alike. It returns -1 for none.
func (c Case) reworded(was problem.Problem, fresh []problem.Problem) int {
	change, _ := c.Step.Find(was.Path)
	shift := change.Shift()
	line, _ := shift.Follow(was.Line)
	opening := func(p problem.Problem) string {
		words := strings.Fields(p.Message)
		return strings.Join(words[:min(len(words), 2)], " ")
	}
	return slices.IndexFunc(c.After.Problems, func(p problem.Problem) bool {
		return was.Stage.Compiles() && was.Path != "" && p.Path == was.Path && p.Line == line && !shift.Wrote(line) && p.Column == was.Column &&
			p.Code == was.Code && opening(p) == opening(was) && slices.ContainsFunc(fresh, func(f problem.Problem) bool { return f.String() == p.String() })
	})
}

// fresh returns the problems that Before did not have.
func (c Case) fresh() []problem.Problem {
	old := map[int]bool{}
	for _, at := range problem.Follow(c.Before.Problems, c.After.Problems, c.Step) {
		old[at] = true
	}
	var fresh []problem.Problem
	for i, p := range c.After.Problems {
		if !old[i] {
			fresh = append(fresh, p)
		}
	}
	return fresh
}

func (c Case) ownLines(fresh []problem.Problem) string {
	shifts := map[string]patch.Shift{}
	for _, change := range c.Step {
		shifts[change.Path] = change.Shift()
	}
	own := slices.DeleteFunc(slices.Clone(fresh), func(p problem.Problem) bool {
		// An assertion reports its own line, but the fault is in the code that it tests.
		return !shifts[p.Path].Wrote(p.Line) || p.Test != "" && p.Code != "panic"
	})
	if len(own) == 0 {
		return ""
	}
	return "it caused " + list(own)
}

// setBack names a unit that had passed and now fails, or had run and no longer does.
func (c Case) setBack(fresh []problem.Problem) string {
	before, after := subtests(c.Before.Units), subtests(c.After.Units)
	for _, unit := range sorted(c.Before.Units) {
		was, now := c.Before.Units[unit], c.After.Units[unit]
		// A subtest's name may be made from values that differ from run to run.
		renamed := now == "" && parent(unit) != unit && after[parent(unit)] >= before[parent(unit)]
		switch {
		case was == problem.Skipped || was == problem.NotRun || renamed:
		case len(fresh) > 0 && (now == "" || was == problem.Passed && now == problem.Failed):
			return fmt.Sprintf("it broke %s: %s", unit, list(fresh))
		case was == problem.Passed && now == problem.Failed:
			return fmt.Sprintf("it broke %s", unit)
		case now == "" || now == problem.Skipped:
			return fmt.Sprintf("%s ran before and no longer does; every test must still run", unit)
		}
	}
	return ""
}

func parent(u problem.Unit) problem.Unit {
	u.Test, _, _ = strings.Cut(u.Test, "/")
	return u
}

func subtests(units problem.Units) map[problem.Unit]int {
	counts := map[problem.Unit]int{}
	for unit, status := range units {
		if status != problem.Skipped {
			counts[parent(unit)]++
		}
	}
	return counts
}

// sorted orders units by stage, and a package's tests before the package.
func sorted(units problem.Units) []problem.Unit {
	return slices.SortedFunc(maps.Keys(units), func(a, b problem.Unit) int {
		return cmp.Or(cmp.Compare(a.Stage.Rank(), b.Stage.Rank()), cmp.Compare(a.Name, b.Name), cmp.Compare(b.Test, a.Test))
	})
}

// revealed weighs new problems that lie outside the goal and the patch's lines.
// They may have been there all along, hidden by what the patch fixed.
func (c Case) revealed(fresh []problem.Problem) (harm string, doubts []string) {
	for _, p := range fresh {
		unit := problem.Unit{Check: p.Check, Stage: p.Stage, Name: p.Unit, Test: p.Test}
		_, reached := c.Before.Units[problem.Unit{Check: p.Check, Stage: p.Stage, Name: p.Unit}]
		switch {
		case p.Stage == problem.Test && c.Recorded[unit] == problem.Failed:
		case p.Stage == problem.Test && c.Recorded[unit] == problem.Passed && !reached:
			return fmt.Sprintf("%s passed when it last ran, and fails with this patch: %s", unit, p), nil
		case len(doubts) == 3:
		case p.Stage == problem.Test:
			doubts = append(doubts, fmt.Sprintf("%s fails with the patch, and it is not known whether it would without: %s", unit, p))
		case reached && p.Stage.Compiles():
			doubts = append(doubts, fmt.Sprintf("With the patch there is an error that was not reported before: %s", p))
		}
	}
	return "", doubts
}

// further reports whether some unit got further than before.
func (c Case) further() bool {
	before, after := subtests(c.Before.Units), subtests(c.After.Units)
	for unit, now := range c.After.Units {
		was := c.Before.Units[unit]
		if was == problem.Failed && now == problem.Passed || was == "" && after[parent(unit)] > before[parent(unit)] {
			return true
		}
	}
	return false
}

func list(problems []problem.Problem) string {
	var items []string
	for _, p := range problems[:min(len(problems), 3)] {
		items = append(items, p.Where()+": "+lines.Clip(p.Message, 280))
	}
	if more := len(problems) - len(items); more > 0 {
		items = append(items, fmt.Sprintf("(and %d more)", more))
	}
	return strings.Join(items, "\n")
}
