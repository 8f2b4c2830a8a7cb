package loop

import (
	"context"
	"slices"

	"selfrepair/agent/internal/judge"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A Checker says how the project fares with a patch.
type Checker interface {
	// Screen may reject a step on fewer checks than Check runs. Otherwise its report is nil.
	Screen(ctx context.Context, from *State, step patch.Patch) (*problem.Report, judge.Judgement, error)
	// Check runs the checks that the goal needs.
	Check(context.Context, patch.Patch) (*problem.Report, error)
	// Confirm weighs an improved state by whatever else it must pass before it is kept.
	Confirm(context.Context, *State) error
}

// A Reviewer says what speaks against a step from a tree with known problems.
type Reviewer interface {
	Review(from *shadow.Tree, known []problem.Problem, step patch.Patch, of []propose.Evidence) []policy.Concern
}

// An Observer is told what the loop does.
type Observer interface {
	Enter(phase string)
	Note(format string, args ...any)
	Refused(why error)
	Keep(*State)
}

// A Step leads on from some state.
type Step struct {
	Patch    patch.Patch
	Titles   []string
	Concerns []policy.Concern
	// Claims are the problems that it is aimed at.
	Claims []problem.ID
	// Finishes are the lines of the user's change that call for it.
	Finishes []problem.Place
	ByModel  bool
}

// retiresTests reports whether the policy has let the step remove tests, now or in an earlier run.
func (s Step) retiresTests() bool {
	return slices.ContainsFunc(s.Concerns, func(c policy.Concern) bool {
		return c.Kind == policy.WeakensTest || c.Kind == policy.Carried
	})
}

// guesses reports whether a step has a doubt that it does what was meant, and not only one of what it is.
func (s Step) guesses() bool {
	kinds := []policy.Kind{policy.Guess, policy.Unsure, policy.Removes, policy.Deletes, policy.Invents, policy.EditsTest}
	return slices.ContainsFunc(s.Concerns, func(c policy.Concern) bool { return slices.Contains(kinds, c.Kind) })
}

// Review returns the concerns about a step from a state, and an error if the policy refuses it.
func (l *Loop) Review(from *State, step patch.Patch, of ...propose.Evidence) ([]policy.Concern, error) {
	known := slices.Concat(from.Fullest.Problems, from.Unseen)
	concerns := l.Reviewer.Review(l.Snapshot.With(from.Patch), known, step, of)
	for _, e := range of {
		concerns = append(append(concerns, e.Concern), e.Others...)
	}
	concerns = slices.DeleteFunc(concerns, policy.Concern.Sure)
	return concerns, policy.Refusal(concerns)
}

// Take checks a step that the policy allows, and judges it.
func (l *Loop) Take(ctx context.Context, from *State, step Step) (*State, error) {
	report, j, err := l.Checker.Screen(ctx, from, step.Patch)
	if err == nil && report == nil {
		if report, err = l.Checker.Check(ctx, from.Patch.Then(step.Patch)); err == nil {
			j = l.judge(from, step, report)
		}
	}
	if err != nil {
		return nil, err
	}
	return l.arrive(ctx, from, step, report, j)
}

func (l *Loop) judge(from *State, step Step, report *problem.Report) judge.Judgement {
	return judge.Judge(judge.Case{Goal: l.Goal, Before: from.Report, After: report, Open: from.Open, Causes: from.causes,
		Suspects: from.suspects, Step: step.Patch, Recorded: l.Recorded, Retires: step.retiresTests()})
}

// arrive returns the state after a step that has been judged.
func (l *Loop) arrive(
	ctx context.Context, from *State, step Step, report *problem.Report, j judge.Judgement,
) (next *State, err error) {
	next = &State{Patch: from.Patch.Then(step.Patch), Report: report, Fullest: report, Open: j.Open, causes: from.causes,
		Titles: slices.Concat(from.Titles, step.Titles), Finishes: slices.Concat(from.Finishes, step.Finishes),
		Concerns: slices.Concat(from.Concerns, step.Concerns), suspects: j.Suspects, ByModel: from.ByModel || step.ByModel,
		Verdict: j.Verdict, Feedback: j.Feedback, cured: j.Cured, caused: j.Caused}
	if next.sure = from.sure; next.sure == nil && step.guesses() {
		next.sure = from
	}
	next.findKin()
	next.weighOutsiders(from, step)
	// What comes of a draft is confirmed once it has been judged as a whole.
	if next.Improved() && from.base == nil {
		err = l.Checker.Confirm(ctx, next)
	}
	return next, err
}

// weighOutsiders corrects the verdict for the problems that the judge was not asked about: the unseen and the kin.
func (s *State) weighOutsiders(from *State, step Step) {
	helped := slices.ContainsFunc(from.Kin, func(p problem.Problem) bool { return s.cured[p.ID()] })
	claimed, seen := setOf(step.Claims), s.nowSeen(from.Unseen)
	s.Aimed = slices.Clip(from.Aimed)
	for _, p := range from.Unseen {
		// No check can say whether another tool's problem is gone. It is enough that a step was aimed at it.
		_, touched := step.Patch.Find(p.Path)
		if claimed[p.ID()] && (len(from.Open) == 0 || touched) && s.cured != nil {
			s.cured[p.ID()], helped = true, helped || len(from.Open) == 0
			s.Aimed = append(s.Aimed, p)
		} else if !seen[p.ID()] {
			s.Unseen = append(s.Unseen, p)
		}
	}
	switch {
	case s.Verdict == run.Solved && len(from.Open) == 0 && !helped:
		s.Verdict, s.Feedback = run.NoChange, "it fixes nothing that was asked for"
	case s.Verdict == run.Solved && !s.Solved():
		s.Verdict, s.Feedback = run.Progress, "another tool still reports "+s.Unseen[0].String()
	case s.Verdict == run.NoChange && helped:
		s.Verdict = run.Progress
	}
}

// nowSeen returns those of another tool's problems that had only been hidden from the checks, and are open now.
func (s *State) nowSeen(unseen []problem.Problem) map[problem.ID]bool {
	if len(unseen) == 0 {
		return nil
	}
	open, seen, shifts := map[problem.Place]bool{}, map[problem.ID]bool{}, s.Patch.Shifts()
	for _, p := range s.Open {
		open[problem.Place{Path: p.Path, Line: p.Line}] = true
	}
	for _, p := range unseen {
		line, _ := shifts[p.Path].Follow(p.Line)
		seen[p.ID()] = p.Path != "" && open[problem.Place{Path: p.Path, Line: line}]
	}
	return seen
}
