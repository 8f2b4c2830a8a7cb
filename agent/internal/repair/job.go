package repair

import (
	"context"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/shrink"
	"selfrepair/agent/internal/verify"
	"selfrepair/internal/policy"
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
	history *baseline.History
	made    guard.Made
	// start is the user's own state, and ruled the last that no model had a part in.
	start, ruled *loop.State
	faults       shrink.Faults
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
	m.faults.Add(s.Open, m.checker.View.With(s.Patch).Read)
	if !s.ByModel {
		m.ruled = s
	}
}

func (*mending) Concerns(*loop.State) []policy.Concern { return nil }

func (*mending) Failure(start *loop.State) string { return "not repaired: " + start.String() }
