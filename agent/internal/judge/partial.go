package judge

import (
	"fmt"
	"maps"
	"slices"

	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// Harm judges a patch by checks that the goal did not need, so the only
// question is whether it makes anything worse.
func Harm(before, after *problem.Report, step patch.Patch, recorded problem.Units) Judgement {
	// A build that fails anyway, in its dependencies say, may stop at another unit each time.
	earlier := *before
	earlier.Units = maps.Clone(before.Units)
	maps.DeleteFunc(earlier.Units, func(unit problem.Unit, _ problem.Status) bool {
		failed := func(c problem.CheckResult) bool { return c.Name == unit.Check && c.Status == problem.Failed }
		return unit.Test == "" && after.Units[unit] == "" && slices.ContainsFunc(before.Checks, failed)
	})
	c := compare(Case{Goal: run.Goal{Problems: []problem.Problem{{}}},
		Before: &earlier, After: after, Step: step, Recorded: recorded})
	j := c.judge()
	// Code that uses what was broken could not be compiled before, so there is nothing to compare.
	for _, p := range c.introduced {
		if p.Stage.Compiles() && len(j.Suspects) == 0 {
			j.Suspects = []Suspect{{p, "With the patch there is an error that could not be seen before"}}
		}
	}
	return j
}

// Early rejects a patch on a pass that ran only some tests: when something that
// had passed now fails, or when all of the goal's tests ran and still fail.
func Early(before, some *problem.Report, open []problem.Problem, step patch.Patch) (j Judgement, rejected bool) {
	c := compare(Case{Before: before, After: some, Step: step})
	for _, unit := range sorted(some.Units) {
		if before.Units[unit] == problem.Passed && some.Units[unit] == problem.Failed {
			return Judgement{Verdict: run.Regression, Feedback: fmt.Sprintf("it broke %s: %s", unit, list(c.introduced))}, true
		}
	}
	if slices.ContainsFunc(open, func(p problem.Problem) bool { return c.became[p.ID()] < 0 }) {
		return j, false
	}
	return Judgement{Verdict: run.NoChange, Feedback: "still failing: " + list(some.Problems)}, true
}
