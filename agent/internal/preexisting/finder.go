// Package preexisting tells what the user's change broke from what was failing before, and says which to mend when.
package preexisting

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/verify"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A Finder checks the baseline when it must: each test once, and the other checks once.
type Finder struct {
	Checker *verify.Checker
	History *baseline.History

	// static is the baseline's report from the checks that are not tests.
	static *problem.Report
	// tests has the baseline's problems for each test that has been run on it.
	tests map[problem.Unit][]problem.Problem
}

// Find returns the problems of a tree that the baseline has in the same way. Unless it is to be
// exact, it takes a problem that the change plainly explains for new, which spares most runs a check.
func (f *Finder) Find(ctx context.Context, tree *shadow.Tree, report *problem.Report, exact bool) (map[problem.ID]bool, error) {
	var static, tests []problem.Problem
	for _, c := range report.Checks {
		if c.Status != problem.Failed {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(report.Problems), func(p problem.Problem) bool { return p.Check != c.Name })
		if c.Stage == problem.Test || f.Checker.Project.OnDemand(c.Name) {
			tests = append(tests, own...)
		} else {
			static = append(static, own...)
		}
	}
	old := map[problem.ID]bool{}
	for i, problems := range [][]problem.Problem{static, tests} {
		if err := f.findAmong(ctx, tree, problems, i == 1, exact, old); err != nil {
			return nil, err
		}
	}
	return old, nil
}

func (f *Finder) findAmong(
	ctx context.Context, tree *shadow.Tree, problems []problem.Problem, areTests, exact bool, old map[problem.ID]bool,
) error {
	if len(problems) == 0 {
		return nil
	}
	change, err := f.History.Change(ctx, areTests)
	passed := change.Baseline.Kind == run.BaselinePassed && (!areTests || change.Tested)
	if err != nil || passed || change.Baseline.Kind == run.BaselineNone {
		return err
	}
	problems = slices.DeleteFunc(slices.Clone(problems), upgraded(f.Checker.Project.Toolchains, change.Patch))
	edits := change.InPlace()
	suspects, shifts := problems, edits.Then(tree.Patch).Shifts()
	if !exact {
		suspects = slices.DeleteFunc(slices.Clone(problems), explainedBy(edits, shifts))
	}
	if len(suspects) == 0 {
		return nil
	}
	var before []problem.Problem
	if areTests {
		before, err = f.runTests(ctx, change.Patch.Inverse(), suspects)
	} else {
		before, err = f.runStatic(ctx, change.Patch.Inverse())
	}
	if err != nil {
		return err
	}
	before = atNewPaths(before, change.Moved)
	for i, at := range problem.Follow(before, problems, shifts, nil) {
		if at >= 0 && wording(before[i]) == wording(problems[at]) {
			old[problems[at].ID()] = true
		}
	}
	// Where a linter did not get to see the baseline, a warning is as old as its file.
	for _, p := range suspects {
		_, touched := edits.Find(p.Path)
		warning := p.Stage == problem.Lint && p.Path != "" && !p.Category.Unresolved()
		if !areTests && warning && !touched && !sawAll(f.static, p.Check) {
			old[p.ID()] = true
		}
	}
	return nil
}

// atNewPaths places the baseline's problems in their files as those are named now.
func atNewPaths(problems []problem.Problem, moved map[string]string) []problem.Problem {
	now := map[string]string{}
	for to, from := range moved {
		now[from] = to
	}
	problems = slices.Clone(problems)
	for i, p := range problems {
		problems[i].Path = cmp.Or(now[p.Path], p.Path)
	}
	return problems
}

// sawAll reports whether a check ran on all of the project, and listed all that it found.
func sawAll(report *problem.Report, check string) bool {
	return slices.ContainsFunc(report.Checks, func(c problem.CheckResult) bool {
		return c.Name == check && c.Status != problem.NotRun && c.NotReached == 0 && !c.Cut
	})
}

// explainedBy returns a test for the problems that a change plainly explains: those in the lines written
// since the baseline, and compile errors in its files or about a name in the lines that it took away.
func explainedBy(change patch.Patch, shifts map[string]patch.Shift) func(problem.Problem) bool {
	removed := map[string]bool{}
	for _, c := range change {
		for _, h := range c.Hunks() {
			for word := range strings.FieldsFuncSeq(c.Before[h.Start:h.End], func(r rune) bool { return !lex.IsName(r) }) {
				removed[word] = true
			}
		}
	}
	return func(p problem.Problem) bool {
		_, touched := change.Find(p.Path)
		name := p.Symbol[strings.LastIndexFunc(p.Symbol, func(r rune) bool { return !lex.IsName(r) })+1:]
		return p.Test == "" && shifts[p.Path].Wrote(p.Line) || p.Stage.Compiles() && (touched || removed[name])
	}
}

func (f *Finder) runStatic(ctx context.Context, back patch.Patch) ([]problem.Problem, error) {
	if f.static == nil {
		scope := f.Checker.Scope()
		scope.Quick, scope.Eager = true, true
		if scope.Stage == problem.Test {
			scope.Stage = ""
		}
		report, err := f.Checker.CheckBaseline(ctx, back, scope)
		if err != nil {
			return nil, err
		}
		f.static = report
	}
	return f.static.Problems, nil
}

func (f *Finder) runTests(ctx context.Context, back patch.Patch, failing []problem.Problem) (before []problem.Problem, _ error) {
	scope := f.Checker.Scope()
	scope.Eager = true
	for _, p := range failing {
		if _, known := f.tests[p.TestUnit()]; !known && !slices.Contains(scope.Tests, p.TestUnit()) {
			scope.Tests = append(scope.Tests, p.TestUnit())
		}
	}
	if len(scope.Tests) > 0 {
		report, err := f.Checker.CheckIn(ctx, back, scope)
		if err != nil {
			return nil, err
		}
		found := map[problem.Unit][]problem.Problem{}
		for _, unit := range scope.Tests {
			found[unit] = nil
		}
		for _, p := range report.Problems {
			if earlier, asked := found[p.TestUnit()]; asked {
				found[p.TestUnit()] = append(earlier, p)
			}
		}
		maps.Copy(found, f.tests)
		f.tests = found
	}
	for _, problems := range f.tests {
		before = append(before, problems...)
	}
	return before, nil
}

// volatile matches what differs from run to run, or with the lines above: addresses,
// timings, the numbers in temporary names, ports and line numbers. It leaves a test's values.
var volatile = regexp.MustCompile(`0x[0-9a-f]{6,}|\(\d+(\.\d+)? ?[nµm]?s\)|\b(in|after|took) \d+(\.\d+)? ?[nµm]?s\b|` +
	`/[\w.-]*\d{5,}|pytest-\d+|(\.\w+|localhost)(:\d+)+|\bline \d+`)

// wording is how a problem fails. A test that now gets another value fails in another way.
func wording(p problem.Problem) string {
	text := p.Message
	if p.Path == "" && p.Test == "" {
		text = p.Detail // no reader understood it
	}
	return volatile.ReplaceAllString(text, "")
}
