// Package judge says what a patch did, from the reports before and after it.
//
// Errors hide errors, so it never counts them. It follows each problem across
// the patch, and compares how far each unit got.
package judge

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A Case is one patch to judge.
type Case struct {
	Goal          run.Goal
	Before, After *problem.Report
	// Open are the goal's problems in Before.
	Open []problem.Problem
	// Causes are those of the problems that the goal gave. Their other sites may be mended too.
	Causes map[problem.Cause]bool
	// Suspects are those of Before.
	Suspects []Suspect
	// Step leads from the one state to the other.
	Step patch.Patch
	// Retires is set when the step may take out failing tests, since the user has deleted their subject.
	Retires bool
	// Recorded are the last known results of tests, for those that Before did not reach.
	Recorded problem.Units
}

// A Judgement is the answer to a Case.
type Judgement struct {
	Verdict run.Verdict
	// Open are the goal's problems in After.
	Open []problem.Problem
	// Cured are the problems of Before that have gone, and Caused the new ones in the step's own lines.
	Cured  map[problem.ID]bool
	Caused []problem.Problem
	// Feedback tells the model, and the person, what happened.
	Feedback string
	// Suspects are those of After.
	Suspects []Suspect
}

// A Suspect is a problem outside the goal that a patch may have caused, or may only have revealed.
type Suspect struct {
	problem.Problem
	why string
}

// maxDoubts is how many suspects a person is told of.
const maxDoubts = 3

// Concerns are the reasons that suspects give to look at a patch.
func Concerns(suspects []Suspect) (concerns []policy.Concern) {
	for _, s := range suspects[:min(len(suspects), maxDoubts)] {
		concerns = append(concerns, policy.Reveals.Says("%s: %s", s.why, s))
	}
	return concerns
}

// Open returns the problems of a report that a goal covers by itself, which a
// goal of given problems does not.
func Open(goal run.Goal, report *problem.Report) []problem.Problem {
	return slices.DeleteFunc(slices.Clone(report.Problems), func(p problem.Problem) bool { return !covers(goal, p) })
}

func covers(goal run.Goal, p problem.Problem) bool {
	// No check can speak for any goal while there is a conflict in code.
	return goal.Everything() || p.BlocksChecks() || slices.ContainsFunc(goal.Only, p.Under)
}

// Judge decides a case.
func Judge(c Case) Judgement { return compare(c).judge() }

func (c comparison) judge() Judgement {
	j := Judgement{Open: Open(c.Goal, c.After), Cured: map[problem.ID]bool{}, Caused: c.inOwnLines()}
	for id, at := range c.became {
		if at < 0 {
			j.Cured[id] = true
		}
	}
	gone := false
	for _, p := range c.Open {
		if at := c.became[p.ID()]; at < 0 {
			gone = true
		} else if !covers(c.Goal, c.After.Problems[at]) {
			j.Open = append(j.Open, c.After.Problems[at])
		}
	}
	harm := c.setBack()
	if len(j.Caused) > 0 {
		harm = "it caused " + list(j.Caused)
	} else if harm == "" {
		harm, j.Suspects = c.revealed(j.Open)
	}
	// A suspect that a later step cures is no doubt any more.
	for _, s := range c.Suspects {
		if at := c.became[s.ID()]; at >= 0 {
			j.Suspects = append(j.Suspects, Suspect{c.After.Problems[at], s.why})
		}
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

func (c comparison) inOwnLines() []problem.Problem {
	resolved := map[string]bool{}
	for _, p := range c.Before.Problems {
		_, touched := c.Step.Find(p.Path)
		resolved[p.Path] = resolved[p.Path] || touched && p.Category == problem.MergeConflict
	}
	return slices.DeleteFunc(slices.Clone(c.introduced), func(p problem.Problem) bool {
		// A resolution answers for its form. Any other error is one side's change, to be finished in the other's code.
		if resolved[p.Path] {
			return p.Category != problem.BadSyntax && p.Category != problem.Duplicate
		}
		// An assertion reports its own line, but the fault is in the code that it tests.
		return !c.shifts[p.Path].Wrote(p.Line) || p.Test != "" && p.Code != "panic"
	})
}

// revealed weighs new problems that lie outside the goal and the patch's lines.
// They may have been there all along, hidden by what the patch fixed.
func (c comparison) revealed(open []problem.Problem) (harm string, suspects []Suspect) {
	inGoal := map[problem.ID]bool{}
	for _, p := range open {
		inGoal[p.ID()] = true
	}
	for _, p := range c.introduced {
		unit := p.TestUnit()
		_, reached := c.Before.Units[problem.Unit{Check: p.Check, Stage: p.Stage, Name: p.Unit}]
		cause, _ := p.Cause()
		switch {
		case inGoal[p.ID()], c.Causes[cause]:
		case p.Stage == problem.Test && c.Recorded[unit] == problem.Failed:
		case p.Stage == problem.Test && c.Recorded[unit] == problem.Passed && !reached:
			return fmt.Sprintf("%s passed when it last ran, and fails with this patch: %s", unit, p), nil
		case p.Stage == problem.Test:
			suspects = append(suspects, Suspect{p, unit.String() +
				" fails with the patch, and it is not known whether it would without"})
		case reached && p.Stage.Compiles() && !c.unlisted(p):
			suspects = append(suspects, Suspect{p, "With the patch there is an error that was not reported before"})
		}
	}
	return "", suspects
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
