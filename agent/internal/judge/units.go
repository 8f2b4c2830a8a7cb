package judge

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"selfrepair/internal/problem"
)

// setBack names a unit that had passed and now fails, or had run and no longer does.
func (c comparison) setBack() string {
	before, after := subtests(c.Before.Units), subtests(c.After.Units)
	for _, unit := range sorted(c.Before.Units) {
		was, now := c.Before.Units[unit], c.After.Units[unit]
		// A subtest's name may be made from values that differ from run to run.
		renamed := now == "" && parent(unit) != unit && after[parent(unit)] >= before[parent(unit)]
		switch {
		case was == problem.Skipped || was == problem.NotRun || renamed:
		case now == "" && unit.Stage != problem.Test && slices.ContainsFunc(c.Step.Deleted(), func(file string) bool {
			return unit.Name == file || strings.HasSuffix("/"+unit.Name, "/"+path.Dir(file))
		}):
		// A check that failed as a whole has got as far as its parts.
		case was == problem.Failed && now == "" && unit.Name+unit.Test == "" && c.hasUnits(unit.Check):
		case c.Retires && was == problem.Failed && now == "":
		case len(c.introduced) > 0 && (now == "" || was == problem.Passed && now == problem.Failed):
			return fmt.Sprintf("it broke %s: %s", unit, list(c.introduced))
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

// further reports whether some unit got further than before.
func (c comparison) further() bool {
	before, after := subtests(c.Before.Units), subtests(c.After.Units)
	for unit, now := range c.After.Units {
		was := c.Before.Units[unit]
		if was == problem.Failed && now == problem.Passed || was == "" && after[parent(unit)] > before[parent(unit)] {
			return true
		}
	}
	return false
}

func (c comparison) hasUnits(check string) bool {
	for unit := range c.After.Units {
		if unit.Check == check {
			return true
		}
	}
	return false
}
