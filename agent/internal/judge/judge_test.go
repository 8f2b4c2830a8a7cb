package judge

import (
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// units reads words such as "a", "!a" and "a:~TestX": package a built, it did
// not, and its TestX was skipped.
func units(text string) problem.Units {
	all := problem.Units{}
	for word := range strings.FieldsSeq(text) {
		status := problem.Passed
		if strings.Contains(word, "!") {
			status = problem.Failed
		} else if strings.Contains(word, "~") {
			status = problem.Skipped
		}
		name, test, isTest := strings.Cut(strings.NewReplacer("!", "", "~", "").Replace(word), ":")
		if isTest {
			all[problem.Unit{Check: "test", Stage: problem.Test, Name: name, Test: test}] = status
		} else {
			all[problem.Unit{Check: "build", Stage: problem.Build, Name: name}] = status
		}
	}
	return all
}

func report(reached string, problems ...problem.Problem) *problem.Report {
	return &problem.Report{Units: units(reached), Problems: problems, Checks: []problem.CheckResult{{Name: "build"}}}
}

func fault(unit string, line int, message string) problem.Problem {
	return problem.Problem{Check: "build", Stage: problem.Build, Unit: unit, Path: unit + "/x.go", Line: line, Message: message}
}

func failure(test string) problem.Problem {
	return problem.Problem{Check: "test", Stage: problem.Test, Unit: "a", Test: test, Code: "test", Path: "a/x_test.go", Line: 2, Message: test + ": bad"}
}

func TestJudge(t *testing.T) {
	// The step writes lines 2 and 3 of a/x.go in place of line 2, and line 2 of its test.
	step := patch.Of(patch.Change{Path: "a/x.go", Before: "1\n2\n3\n4\n5\n", After: "1\nx\ny\n3\n4\n5\n"},
		patch.Change{Path: "a/x_test.go", Before: "1\n2\n", After: "1\nx\n"})
	one, other := fault("a", 2, "one"), fault("b", 9, "other")
	given := run.Goal{Problems: []problem.Problem{one}}
	crash := failure("TestA")
	crash.Code, crash.Path = "panic", "a/x.go"
	for _, c := range []struct {
		name          string
		goal          run.Goal
		before, after *problem.Report
		recorded      string
		verdict       run.Verdict
		says          string
		doubts        int
	}{
		{name: "green", before: report("!a", one), after: report("a"), verdict: run.Solved},
		{name: "only moved", before: report("!a", fault("a", 4, "x")), after: report("!a", fault("a", 5, "x")), verdict: run.NoChange},
		{name: "still on the patched line", before: report("!a", one), after: report("!a", fault("a", 3, "one")), verdict: run.NoChange},
		{name: "one of two twins", before: report("!a", one, fault("a", 4, "one")), after: report("!a", fault("a", 5, "one")), verdict: run.Progress},
		{name: "more revealed than fixed", before: report("!a", one), after: report("a !b", other, fault("b", 10, "more")), verdict: run.Progress},
		{name: "new problem in own lines", before: report("!a", one), after: report("!a", fault("a", 3, "new")), verdict: run.Regression, says: "it caused a/x.go:3"},
		{name: "panic in own lines", before: report("!a", one), after: report("a a:!TestA", crash), verdict: run.Regression},
		{name: "repaired assertion now runs and fails", before: report("!a", one), after: report("a a:!TestA", failure("TestA")), verdict: run.Progress},
		{name: "another package broken", before: report("!a b", one), after: report("a !b", other), verdict: run.Regression, says: "it broke b"},
		{name: "one test for another", before: report("a:!TestA a:TestB", failure("TestA")), after: report("a:TestA a:!TestB", failure("TestB")), verdict: run.Regression, says: "it broke TestB"},
		{name: "failing test gone", before: report("a:!TestA", failure("TestA")), after: report(""), verdict: run.Regression, says: "no longer does"},
		{name: "failing test skipped", before: report("a:!TestA", failure("TestA")), after: report("a:~TestA"), verdict: run.Regression, says: "no longer does"},
		{name: "skipped test still skipped", before: report("!a b:~TestB", one), after: report("a b:~TestB"), verdict: run.Solved},
		{name: "subtest renamed", before: report("!a b:TestB/17", one), after: report("a b:TestB/23"), verdict: run.Solved},
		{name: "subtest dropped", before: report("!a b:TestB/1 b:TestB/2", one), after: report("a b:TestB/1"), verdict: run.Regression},
		{name: "later tests reached", before: report("a:!TestA", failure("TestA")), after: report("a:!TestA a:TestB", failure("TestA")), verdict: run.Progress},

		{name: "unrelated problem left alone", goal: given, before: report("!a !b", one, other), after: report("a !b", other), verdict: run.Solved},
		{name: "outside the folder", goal: run.Goal{Only: []string{"a"}}, before: report("!a !b", one, other), after: report("a !b", other), verdict: run.Solved},
		{name: "only the unrelated fixed", goal: given, before: report("!a !b", one, other), after: report("!a b", one), verdict: run.NoChange},
		{name: "revealed test had passed", goal: given, recorded: "a:TestA", before: report("!a", one), after: report("a a:!TestA", failure("TestA")), verdict: run.Regression, says: "passed when it last ran"},
		{name: "revealed test had failed", goal: given, recorded: "a:!TestA", before: report("!a", one), after: report("a a:!TestA", failure("TestA")), verdict: run.Solved},
		{name: "revealed test has no record", goal: given, before: report("!a", one), after: report("a a:!TestA", failure("TestA")), verdict: run.Solved, doubts: 1},
	} {
		open := slices.Concat(c.goal.Problems, Open(c.goal, c.before))
		j := Judge(Case{Goal: c.goal, Before: c.before, After: c.after, Open: open, Step: step, Recorded: units(c.recorded)})
		if j.Verdict != c.verdict || !strings.Contains(j.Feedback, c.says) || len(Concerns(j.Suspects)) != c.doubts {
			t.Errorf("%s: %s, %q, doubts %v; want %s, %q, %d doubts", c.name, j.Verdict, j.Feedback, Concerns(j.Suspects), c.verdict, c.says, c.doubts)
		}
	}
}

func TestMatch(t *testing.T) {
	found := report("!a", fault("a", 3, "twin"), fault("a", 20, "twin"), fault("a", 30, "ours"))
	foreign := func(line int) problem.Problem {
		return problem.Problem{Check: "linter", Path: "a/x.go", Line: line, Message: "theirs"}
	}
	for _, c := range []struct {
		name   string
		given  problem.Problem
		lines  []int
		unseen int
	}{
		{"the nearer twin", fault("a", 18, "twin"), []int{20}, 0},
		{"another tool's words for the same line", foreign(30), []int{30}, 0},
		{"another tool's own finding", foreign(40), nil, 1},
		{"one of ours that is gone", fault("a", 40, "gone"), nil, 0},
	} {
		open, unseen := Match([]problem.Problem{c.given}, found)
		var lines []int
		for _, p := range open {
			lines = append(lines, p.Line)
		}
		if !slices.Equal(lines, c.lines) || len(unseen) != c.unseen {
			t.Errorf("%s: open %v, unseen %v", c.name, open, unseen)
		}
	}
}

func TestAnErrorThatIsOnlyRewordedHasNotGone(t *testing.T) {
	step := patch.Of(patch.Change{Path: "a/x.go", Before: "1\n2\n3\n", After: "x\n2\n3\n"})
	was := fault("a", 3, "cannot use n (int) as string")
	for category, want := range map[problem.Category]run.Verdict{problem.Other: run.NoChange, problem.ArgumentCount: run.Progress} {
		now := fault("a", 3, "other words")
		now.Category = category
		c := Case{Before: report("!a", was), After: report("!a", now), Open: []problem.Problem{was}, Step: step}
		if got := Judge(c).Verdict; got != want {
			t.Errorf("%q is %s, want %s", category, got, want)
		}
	}
}

func TestTheRestOfACutListIsNotTakenForItsStart(t *testing.T) {
	step := patch.Of(patch.Change{Path: "a/x.go", Before: "1\n2\n3\n4\n", After: "x\ny\n3\n4\n"})
	for cut, want := range map[bool]run.Verdict{true: run.Progress, false: run.NoChange} {
		before := report("!a", fault("a", 1, "twin"), fault("a", 2, "twin"))
		before.Checks[0].Cut = cut
		after := report("!a", fault("a", 3, "twin"), fault("a", 4, "twin"))
		if j := Judge(Case{Before: before, After: after, Open: before.Problems, Step: step}); j.Verdict != want {
			t.Errorf("with Cut = %v the verdict is %s, want %s", cut, j.Verdict, want)
		}
	}
}

func TestASuspectIsADoubtOnlyWhileItRemains(t *testing.T) {
	step := patch.Of(patch.Change{Path: "a/x.go", Before: "1\n2\n3\n", After: "x\n2\n3\n"})
	given, two, three := fault("a", 1, "one"), fault("a", 2, "two"), fault("a", 3, "three")
	c := Case{Goal: run.Goal{Problems: []problem.Problem{given}}, Step: step,
		Before: report("!a", given), After: report("!a", two, three), Open: []problem.Problem{given}}
	c.Before, c.After, c.Open, c.Suspects = c.After, report("!a", three), nil, Judge(c).Suspects
	if doubts := Concerns(Judge(c).Suspects); len(c.Suspects) != 2 || len(doubts) != 1 || !strings.HasSuffix(doubts[0].Text, three.String()) {
		t.Errorf("of %v there remain %v", c.Suspects, doubts)
	}
}

func TestABuildThatFailsAnywayMayStopElsewhere(t *testing.T) {
	failing := func(reached, message string) *problem.Report {
		return &problem.Report{
			Checks:   []problem.CheckResult{{Name: "build", Stage: problem.Build, Status: problem.Failed}},
			Units:    problem.Units{{Check: "build", Stage: problem.Build, Name: reached}: problem.Failed},
			Problems: []problem.Problem{{Check: "build", Stage: problem.Build, Unit: reached, Message: message}},
		}
	}
	j := Harm(failing("library", "expected ;"), failing("tool", "its build script failed"), nil, nil)
	if j.Verdict == run.Regression || len(j.Suspects) != 1 {
		t.Errorf("%s, with the suspects %v", j.Verdict, j.Suspects)
	}
}
