package loop

import (
	"fmt"
	"slices"

	"selfrepair/agent/internal/judge"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A State is the snapshot plus a patch, as the checks found it.
type State struct {
	Patch  patch.Patch
	Report *problem.Report
	// Fullest is the report with the most checks in it, which the result shows.
	Fullest *problem.Report
	// Open are the goal's problems that remain. Unseen are those of another tool
	// that no check can see, and that no step has been aimed at yet.
	Open, Unseen []problem.Problem
	// Aimed were unseen until a step was aimed at them. Nothing shows that they are gone.
	Aimed []problem.Problem
	// Kin are outside the goal, but have the cause of a problem that it gave. They are fixed too where that is free.
	Kin    []problem.Problem
	causes map[problem.Cause]bool

	Titles   []string
	Finishes []problem.Place
	Concerns []policy.Concern
	// suspects are doubts too, for as long as they remain.
	suspects []judge.Suspect
	ByModel  bool
	// Rival is the state after another last step that was as good.
	Rival *State

	// Verdict and Feedback are about the step that led here, as are cured and caused.
	Verdict  run.Verdict
	Feedback string
	cured    map[problem.ID]bool
	caused   []problem.Problem
	// sure is the state before the first step that was a guess, if one was.
	sure *State
	// base is set for a draft, which is worked on although it has not been kept. It is the state that it began at.
	base *State
}

// Start is the state that a search for a goal begins at. paths lists the source files, and is called only for a log.
func Start(goal run.Goal, p patch.Patch, report *problem.Report, paths func() []string) *State {
	s := &State{Patch: p, Report: report, Fullest: report, causes: map[problem.Cause]bool{}}
	s.Open, s.Unseen = judge.Match(goal.Problems, report)
	for _, given := range s.Open {
		if cause, shared := given.Cause(); shared && len(goal.Only) == 0 {
			s.causes[cause] = true
		}
	}
	if goal.Log != "" {
		s.Open, s.Unseen = judge.MatchLog(goal.Log, report, paths())
	}
	s.Open = slices.DeleteFunc(s.Open, func(p problem.Problem) bool { return slices.ContainsFunc(goal.Only, p.Under) })
	// What another tool reports of a project with conflicts only follows from them.
	if slices.ContainsFunc(report.Problems, problem.Problem.BlocksChecks) {
		s.Unseen, s.Open = nil, slices.DeleteFunc(s.Open, problem.Problem.BlocksChecks)
	}
	s.Open = append(s.Open, judge.Open(goal, report)...)
	s.findKin()
	return s
}

func (s *State) findKin() {
	if len(s.causes) == 0 {
		return
	}
	open := setOf(problem.IDs(s.Open))
	for _, p := range s.Report.Problems {
		if cause, _ := p.Cause(); s.causes[cause] && !open[p.ID()] {
			s.Kin = append(s.Kin, p)
		}
	}
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Solved reports whether the goal is met.
func (s *State) Solved() bool { return len(s.Open) == 0 && len(s.Unseen) == 0 }

// Improved reports whether the step that led here is worth keeping.
func (s *State) Improved() bool { return s.Verdict == run.Solved || s.Verdict == run.Progress }

// Weigh adds what a check beyond the goal's has found.
func (s *State) Weigh(j judge.Judgement) {
	s.Concerns = append(s.Concerns, judge.Concerns(j.Suspects)...)
	if j.Verdict == run.Regression {
		s.Verdict, s.Feedback = j.Verdict, j.Feedback
	}
}

// Doubts are those that the patch still gives rise to.
func (s *State) Doubts() []string {
	return policy.Doubts(slices.Concat(s.Concerns, judge.Concerns(s.suspects)), s.Patch)
}

// String says in a line where the state stands.
func (s *State) String() string {
	open, others := slices.Concat(s.Open, s.Unseen), s.Report.Problems
	passed := problem.Names(s.Report.Checks, problem.Passed)
	switch {
	case len(open) > 1:
		return fmt.Sprintf("%s (and %d more)", lines.Clip(open[0].String(), 300), len(open)-1)
	case len(open) == 1:
		return lines.Clip(open[0].String(), 300)
	case len(others) > 0:
		return fmt.Sprintf("nothing to fix in what you asked for; %d elsewhere, such as %s",
			len(others), lines.Clip(others[0].String(), 200))
	case passed == "":
		return "no check ran"
	}
	return "passes " + passed
}
