package repair

import (
	"context"
	"slices"
	"sync"

	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/shrink"
	"selfrepair/agent/internal/verify"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A Job is what comes before and after the loop, which is the same for all jobs.
type Job interface {
	// Start returns the state that the loop begins at.
	Start(context.Context) (*loop.State, error)
	// Kept is told of each state that becomes the best, the start too.
	Kept(*loop.State)
	// Finish has the last word on a state that meets the goal, or has only old problems left.
	// It gives the loop's observer any better one.
	Finish(context.Context, *loop.Loop, *loop.State) error
	// Concerns are the job's own about the state that a run ends at.
	Concerns(*loop.State) []policy.Concern
	// Failure is the summary of a run that got no further than its start.
	Failure(start *loop.State) string
}

// mending is the job of repairing the user's files.
type mending struct {
	checker *verify.Checker
	// start is the user's own state, and ruled the last that no model had a part in.
	start, ruled *loop.State
}

func (m *mending) Start(ctx context.Context) (_ *loop.State, err error) {
	recorder := m.checker.Recorder
	if m.start, err = m.checker.Start(ctx, nil); err == nil {
		recorder.Start(m.start.Report)
		recorder.Note("%s", m.start)
	}
	return m.start, err
}

func (m *mending) Kept(s *loop.State) {
	if !s.ByModel {
		m.ruled = s
	}
}

// Finish drops the hunks of the model's part of the patch that the checks can do without.
func (m *mending) Finish(ctx context.Context, l *loop.Loop, whole *loop.State) error {
	// For a problem that no check can see, the checks can do without all of it.
	if !whole.ByModel || len(m.start.Unseen) > 0 {
		return nil
	}
	enter := sync.OnceFunc(func() { l.Observer.Enter(run.Shrinking) })
	return shrink.Hunks(whole.Patch.Since(m.ruled.Patch), func(step patch.Patch) (bool, error) {
		enter()
		// A part of a patch can be a cheat that the whole was not, such as half of a move.
		if _, refusal := l.Review(m.ruled, step); refusal != nil {
			return false, nil
		}
		next, err := l.Take(ctx, m.ruled, loop.Step{Patch: step, ByModel: true})
		if err != nil || !asGood(next, whole) {
			return false, err
		}
		next.Titles, next.Concerns = whole.Titles, append(next.Concerns, whole.Concerns...)
		l.Observer.Note("%d changed lines are enough", next.Patch.Size())
		l.Observer.Keep(next)
		return true, nil
	})
}

// asGood reports whether a part of a patch leaves nothing that the whole does not.
func asGood(part, whole *loop.State) bool {
	if whole.Solved() {
		return part.Verdict == run.Solved && len(part.Fullest.Problems) <= len(whole.Fullest.Problems)
	}
	return part.Improved() && !slices.Contains(problem.Follow(part.Open, whole.Open, nil, nil), -1)
}

func (*mending) Concerns(*loop.State) []policy.Concern { return nil }

func (*mending) Failure(start *loop.State) string { return "not repaired: " + start.String() }
