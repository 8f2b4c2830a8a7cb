package judge

import (
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A comparison is a case with each problem followed across the step.
type comparison struct {
	Case
	shifts map[string]patch.Shift
	// became has, for each problem of Before, its index in After, or -1.
	became map[problem.ID]int
	// introduced are the problems that Before did not have.
	introduced []problem.Problem
	// listed has, for each check whose list was cut in Before, the last line that it named in each file.
	listed map[string]map[string]int
}

func compare(of Case) comparison {
	c := comparison{Case: of, shifts: of.Step.Shifts(), became: map[problem.ID]int{}, listed: map[string]map[string]int{}}
	for _, check := range c.Before.Checks {
		if check.Cut {
			c.listed[check.Name] = map[string]int{}
		}
	}
	for _, p := range c.Before.Problems {
		if ends, cut := c.listed[p.Check]; cut {
			_, last := c.shifts[p.Path].Follow(p.Line)
			ends[p.Path] = max(ends[p.Path], last)
		}
	}
	followed := problem.Follow(c.Before.Problems, c.After.Problems, c.shifts, c.unlisted)
	old := map[int]bool{}
	for _, at := range followed {
		old[at] = true
	}
	introducedAt := map[spot]int{}
	for i, p := range c.After.Problems {
		if !old[i] {
			c.introduced, introducedAt[spotOf(p)] = append(c.introduced, p), i
		}
	}
	for i, p := range c.Before.Problems {
		c.became[p.ID()] = followed[i]
		if at, ok := c.reworded(p, introducedAt); ok && followed[i] < 0 {
			c.became[p.ID()] = at
		}
	}
	return c
}

// unlisted reports whether a problem of After lies past the end of a list that was cut in Before.
func (c comparison) unlisted(p problem.Problem) bool {
	ends, cut := c.listed[p.Check]
	return cut && p.Line > ends[p.Path]
}

// A spot is a kind of problem in one place.
type spot struct {
	path, code   string
	line, column int
	category     problem.Category
}

func spotOf(p problem.Problem) spot { return spot{p.Path, p.Code, p.Line, p.Column, p.Category} }

// reworded finds a compiler's error that only names other types or names than it
// did: it is of the same category, in the same place of an untouched line.
func (c comparison) reworded(was problem.Problem, introducedAt map[spot]int) (at int, ok bool) {
	shift := c.shifts[was.Path]
	was.Line, _ = shift.Follow(was.Line)
	at, ok = introducedAt[spotOf(was)]
	return at, ok && was.Stage.Compiles() && was.Path != "" && !shift.Wrote(was.Line)
}
