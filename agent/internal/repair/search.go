package repair

import (
	"context"
	"errors"
	"slices"
	"time"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/preexisting"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/recorder"
	"selfrepair/agent/internal/redact"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/triage"
	"selfrepair/agent/internal/verify"
	"selfrepair/internal/journal"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A Kit is what a job and the proposers work with, in one view of the project.
type Kit struct {
	*recorder.Recorder
	Checker  *verify.Checker
	History  *baseline.History
	Secrets  *redact.Secrets
	Triage   *triage.Triage
	Agenda   *preexisting.Agenda
	Made     guard.Made
	Deadline time.Time

	inEditor bool
}

// HasModel reports whether the run may ask a model.
func (k Kit) HasModel() bool {
	return k.Checker.Project.Settings().Model.Name != "" && !k.Task().NoModel
}

// Guard returns the guard for patches that start from a tree.
func (k Kit) Guard(tree *shadow.Tree) guard.Guard {
	p := k.Checker.Project
	g := guard.Guard{Toolchains: p.Toolchains, Tree: tree, Commands: p.Commands(), AllowTestEdits: k.Task().AllowTestEdits}
	g.Made = k.Made
	if files, passed := k.Drafted(); files != nil {
		g.Drafted = &guard.Drafted{Files: files, Passed: passed}
	}
	return g
}

// A search is all that a run does in one view of the project.
type search struct {
	Kit
	job  Job
	loop *loop.Loop
	// start is the job's starting state, and best the furthest so far.
	start, best *loop.State
	// old are the best state's problems that the baseline has too, as far as that has been looked into.
	old map[problem.ID]bool
}

// begin takes a view and checks it. If the run already has a patch, from before a restart or a resume, it carries that over.
func (r *Run) begin(ctx context.Context) error {
	buffers := func() map[string]string {
		if r.host.Buffers == nil {
			return nil
		}
		return r.host.Buffers()
	}
	r.Recorder.Enter(run.Checking)
	view, err := r.Project.Look(ctx, buffers)
	if err != nil {
		return err
	}
	r.Secrets.Learn(view.With(nil))
	task := r.Recorder.Task()
	if r.made == nil {
		r.made = guard.Made{}
	}
	kit := Kit{Recorder: r.Recorder, Made: r.made, Secrets: r.Secrets, Deadline: r.deadline, inEditor: r.host.inEditor(),
		Checker: &verify.Checker{Project: r.Project, View: view, Buffers: buffers, Recorder: r.Recorder, Stash: r.Stash},
		History: &baseline.History{Snapshot: view.Snapshot, Since: task.Since, Hidden: task.NoHistory}}
	kit.Agenda = &preexisting.Agenda{Finder: preexisting.Finder{Checker: kit.Checker, History: kit.History}}
	kit.Checker.Notice, kit.Checker.Unblocked = r.Secrets.Notice, r.unblocked
	kit.Triage = &triage.Triage{Checker: kit.Checker}
	if kit.HasModel() {
		kit.Triage.Withheld = r.Secrets.Why
	}
	r.search = &search{Kit: kit, job: r.Wiring.Job(kit)}
	if r.search.job == nil {
		r.search.job = &mending{checker: kit.Checker, history: kit.History, made: r.made}
	}
	return r.search.begin(ctx)
}

func (s *search) begin(ctx context.Context) error {
	// A revision that does not exist is a mistake to be told of at once, even if the checks pass.
	if s.Task().Since != "" {
		if _, err := s.History.Change(ctx, false); err != nil {
			return err
		}
	}
	earlier := s.Best()
	start, err := s.job.Start(ctx)
	if err != nil {
		return err
	}
	s.start = start
	s.loop = &loop.Loop{
		Snapshot: s.Checker.View.Snapshot, Goal: s.Task().Goal,
		Recorded: s.Checker.Project.RecordedTests(), Deadline: s.Deadline,
		Checker: s.Checker, Reviewer: newReviewer(ctx, s.Kit), Observer: s,
	}
	s.Keep(start)
	if earlier == nil || start.Solved() {
		return nil
	}
	return s.carry(ctx, earlier)
}

// Keep makes a state the best so far.
func (s *search) Keep(state *loop.State) {
	s.best = state
	s.job.Kept(state)
	s.History.Reached(s.Checker.View.With(state.Patch), state.Open)
	s.Stand(state.Solved(), state.String())
	if len(state.Patch) > 0 {
		s.SetBest(state.Patch, journal.Best{Titles: state.Titles, Doubts: state.Doubts(),
			ByRules: !state.ByModel, Files: s.Checker.View.Name()})
	}
}

// run takes the best state as far as it will go. It returns a *run.Stop if that is short of the goal.
func (s *search) run(ctx context.Context, wiring Wiring) error {
	tiers := wiring.Tiers(ctx, s.Kit)
	err := s.loop.Run(ctx, s.best, tiers)
	if isStop(err) {
		err = s.turnToOld(ctx, tiers, err)
	}
	stop, stopped := errors.AsType[*run.Stop](err)
	if err != nil && !stopped {
		return err
	}
	s.Announce()
	switch {
	case err == nil:
		return s.job.Finish(ctx, s.loop, s.best)
	case stop.Reason == run.NoModel && !s.HasModel():
		// Naming a model is poor advice where none could help.
		in := propose.Input{Tree: s.loop.Snapshot.With(s.best.Patch),
			Problems: slices.Concat(s.best.Open, s.best.Unseen), Report: s.best.Report}
		if _, hopeless := s.Triage.Worth(ctx, in); hopeless != nil {
			return hopeless
		}
		if s.Task().NoRules {
			return run.GiveUp(run.NoModel, "The rules were not to be tried")
		}
	}
	return err
}

// baseline is the one that the search used, or would have. A start with nothing wrong calls for none.
func (s *search) baseline(ctx context.Context) *run.Baseline {
	if s.History.Used() == nil && s.start != nil && !s.start.Solved() {
		_, _ = s.History.Change(ctx, false) // it fails only for a run that is cancelled
	}
	return s.History.Used()
}
