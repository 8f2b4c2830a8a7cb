package judge_test

import (
	"testing"

	"selfrepair/agent/internal/judge"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

func TestParseErrorInAFileThatWasNotReached(t *testing.T) {
	syntax := func(file string) problem.Unit { return problem.Unit{Stage: problem.Syntax, Name: file} }
	build := func(file string) problem.Unit { return problem.Unit{Stage: problem.Build, Name: file} }
	before := &problem.Report{Problems: []problem.Problem{{Path: "a.c", Line: 1, Stage: problem.Build}},
		Units: problem.Units{build("a.c"): problem.Failed, syntax("b.c"): problem.NotRun, build("b.c"): problem.NotRun}}
	after := &problem.Report{Problems: []problem.Problem{{Path: "b.c", Line: 1, Stage: problem.Syntax}},
		Units: problem.Units{build("a.c"): problem.NotRun, syntax("b.c"): problem.Failed}}
	if j := judge.Judge(judge.Case{Before: before, After: after, Open: before.Problems}); j.Verdict != run.Progress {
		t.Errorf("verdict = %s (%s), want progress", j.Verdict, j.Feedback)
	}
}
