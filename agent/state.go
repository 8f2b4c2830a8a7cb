package agent

import (
	"context"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/judge"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/journal"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A state is the snapshot plus a patch, as the checks found it.
type state struct {
	patch  patch.Patch
	report *problem.Report
	// fullest is the report with the most checks in it, which the result shows.
	fullest *problem.Report
	// open are the goal's problems that remain. unseen are those of another tool
	// that no check can see, and that no patch has addressed yet.
	open, unseen []problem.Problem

	titles  []string
	doubts  []guard.Doubt
	byModel bool
	// rival is the state after another last step that was as good.
	rival *state

	// verdict and feedback are about the step that led here.
	verdict  run.Verdict
	feedback string
}

func (s *state) solved() bool   { return len(s.open) == 0 && len(s.unseen) == 0 }
func (s *state) improved() bool { return s.verdict == run.Solved || s.verdict == run.Progress }

// A proposal is a step from some state, not yet checked.
type proposal struct {
	step    patch.Patch
	titles  []string
	doubts  []guard.Doubt
	byModel bool
}

func plainDoubts(texts []string) (doubts []guard.Doubt) {
	for _, text := range texts {
		doubts = append(doubts, guard.Doubt{Text: text})
	}
	return doubts
}

func (s *state) doubtTexts() []string {
	texts := []string{}
	for _, d := range s.doubts {
		if d.Holds(s.patch) && !slices.Contains(texts, d.Text) {
			texts = append(texts, d.Text)
		}
	}
	return texts
}

func (r *repair) scope() check.Scope {
	task := r.record.Task
	return check.Scope{Stage: task.Stage, Quick: task.Goal.Quick, Eager: !task.Goal.Everything(), Background: r.background()}
}

// recent is what the user changed since the checks last passed, with the tests or without.
func (r *repair) recent(withTests bool) patch.Patch {
	if r.record.Task.NoHistory {
		return nil
	}
	return r.shadow.SincePassed(r.snap, withTests)
}

func (r *repair) guard(s *state) guard.Guard {
	g := guard.Guard{Toolchains: all.Toolchains, Tree: r.snap.With(s.patch), Problems: slices.Concat(s.fullest.Problems, s.unseen),
		Commands: r.Commands(), AllowTestEdits: r.record.Task.AllowTestEdits}
	if r.generation() != nil {
		g.Drafted = &guard.Drafted{Files: r.record.Drafted, Passed: r.record.Passed}
	}
	return g
}

func (r *repair) check(ctx context.Context, p patch.Patch, scope check.Scope) (*problem.Report, error) {
	if len(p) == 0 {
		if report := r.recall(r.snap, scope); report != nil {
			return report, nil
		}
	}
	r.record.Result.CheckRuns++
	return r.pass(ctx, r.snap.With(p), scope, r.setAside)
}

// look takes the snapshot that the run works on from now on.
func (r *repair) look(ctx context.Context) (err error) {
	if r.snap, err = r.snapshot(ctx, r.request.Buffers); err != nil {
		return err
	}
	r.withheld.learn(r.snap.With(nil))
	return nil
}

// begin checks the files as they are now. If the run already has a patch, from
// before a restart or a resume, it carries that over and verifies it again.
func (r *repair) begin(ctx context.Context) (err error) {
	if r.generation() != nil {
		return r.beginDraft(ctx)
	}
	r.enter(run.Checking, len(r.record.Attempts))
	if err = r.look(ctx); err != nil {
		return err
	}
	if r.start, err = r.startingState(ctx, nil); err != nil {
		return err
	}
	r.best, r.ruled, r.abandoned = r.start, r.start, nil
	r.record.Log = r.failedLogs(r.start.report)
	r.note("%s", describe(r.start))
	for _, warning := range r.start.report.Warnings {
		r.warn(warning)
	}
	kept := r.record.Best
	if kept == nil || r.start.solved() {
		return nil
	}
	step, conflict := kept.Patch.Open(r.snap.With(nil).Read)
	if conflict != "" {
		r.note("the earlier patch no longer fits %s", conflict)
		return nil
	}
	next, err := r.verify(ctx, r.start, proposal{step, kept.Titles, plainDoubts(kept.Doubts), !kept.ByRules})
	if err == nil && next.improved() {
		r.note("the earlier patch still helps")
		r.keep(next)
	}
	return err
}

func (r *repair) startingState(ctx context.Context, draft patch.Patch) (*state, error) {
	goal := &r.record.Task.Goal
	report, err := r.check(ctx, draft, r.scope())
	if err != nil {
		return nil, err
	}
	s := &state{patch: draft, report: report, fullest: report}
	s.open, s.unseen = judge.Match(goal.Problems, report)
	if goal.Quick && !r.background() && slices.ContainsFunc(s.unseen, func(p problem.Problem) bool { return all.Toolchains.IsTest(p.Path) }) {
		goal.Quick = false // it may be a test runner's diagnostic
		return r.startingState(ctx, draft)
	}
	if goal.Log != "" {
		s.open, s.unseen = judge.MatchLog(goal.Log, report, r.snap.With(nil).Paths())
	}
	s.open = slices.DeleteFunc(s.open, func(p problem.Problem) bool { return slices.ContainsFunc(goal.Only, p.Under) })
	s.open = append(s.open, judge.Open(*goal, report)...)
	for i, p := range s.unseen {
		if text, _ := r.snap.With(nil).Read(p.Path); p.Path != "" {
			s.unseen[i].SetPosition(text, p.Line, p.Column)
		}
	}
	return s, nil
}

// keep makes a state the best so far.
func (r *repair) keep(s *state) {
	if r.best = s; r.generation() != nil {
		r.settle(s)
	}
	r.record.Best = &journal.Best{Diff: r.redact(s.patch.Diff()), Patch: s.patch.Seal(), Titles: s.titles, Doubts: s.doubtTexts(), ByRules: !s.byModel}
}

func (r *repair) failedLogs(report *problem.Report) string {
	var logs strings.Builder
	for _, c := range report.Checks {
		if c.Status == problem.Failed {
			logs.WriteString("$ " + c.Name + "\n" + lines.Clip(c.Log, 64<<10))
		}
	}
	return r.redact(logs.String())
}

// announceStart sends the build event for the starting state and the rules.
func (r *repair) announceStart() {
	if !r.announced {
		r.announced = true
		r.emit(run.Build{Success: r.best.solved(), Message: r.redact(describe(r.best))})
	}
}
