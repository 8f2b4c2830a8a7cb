package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/model"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/lines"
	"selfrepair/internal/run"
)

// maxRequirement bounds a requirement, which every request carries whole.
const maxRequirement = 32 << 10

func (r *repair) generation() *run.Generation { return r.record.Task.Generate }

// beginDraft is begin for a run that generates code. Its starting state is not
// the user's files but the model's first draft over them, or what has become of
// that since. From there the loop is the ordinary one.
func (r *repair) beginDraft(ctx context.Context) (err error) {
	if err = r.look(ctx); err != nil {
		return err
	}
	if r.record.Best == nil {
		return r.draft(ctx)
	}
	r.enter(run.Checking, len(r.record.Attempts))
	kept := r.record.Best
	draft, conflict := kept.Patch.Open(r.snap.With(nil).Read)
	if conflict != "" {
		return &stop{outcome: run.Conflict, advice: conflict + " was written or changed meanwhile, so nothing was applied"}
	}
	if err := r.adopt(ctx, proposal{step: draft, titles: kept.Titles, doubts: plainDoubts(kept.Doubts)}); err != nil {
		return err
	}
	r.note("%s", describe(r.start))
	return nil
}

// draft asks for the files until a reply has them all.
func (r *repair) draft(ctx context.Context) error {
	r.start, r.best = nil, nil
	if err := r.mayGenerate(); err != nil {
		return err
	}
	files := r.generation().Files
	if !r.announced {
		r.announced = true
		r.emit(run.Build{Message: some(files, ", ") + " to be written"})
	}
	manifests := r.scaffold(files)
	source := r.source(guard.Guard{Toolchains: all.Toolchains, Tree: r.snap.With(manifests)})
	for {
		if err := r.mayAttempt(); err != nil {
			return err
		}
		reply, err := r.converse(ctx, run.Generating, model.DraftInstructions, r.brief(source).DraftRequest(files), source, nil)
		if err != nil {
			return err
		}
		a := run.Attempt{Number: len(r.record.Attempts) + 1, Diagnosis: reply.Diagnosis, Verdict: run.Unusable}
		draft, rejected := reply.Draft(source, files)
		if rejected == nil {
			a.Verdict, rejected = run.Refused, source.Guard.ReviewDraft(draft)
		}
		if r.snap.Stale() {
			return shadow.ErrStale
		} else if rejected != nil {
			a.Feedback = rejected.Error()
			r.conclude(a)
			continue
		}
		r.enter(run.Verifying, a.Number)
		title := cmp.Or(reply.Diagnosis.Summary, "write "+lines.Clip(lines.First(r.generation().Requirement), 80))
		if err := r.adopt(ctx, proposal{step: manifests.Then(draft), titles: []string{title}}); err != nil {
			return err
		}
		a.Verdict, a.Feedback, a.Log = run.Progress, "the first draft: "+describe(r.start), r.failedLogs(r.start.report)
		if r.start.solved() {
			a.Verdict = run.Solved
		}
		r.conclude(a)
		return nil
	}
}

// mayGenerate finds what is wrong with the task before a token is spent on it.
func (r *repair) mayGenerate() error {
	task := r.generation()
	switch {
	case strings.TrimSpace(task.Requirement) == "":
		return errors.New("the requirement is empty; say what the code must do")
	case len(task.Requirement) > maxRequirement:
		return fmt.Errorf("the requirement has more than %d kB; put the details in a file of the project, and name that", maxRequirement>>10)
	case len(task.Files) == 0:
		return errors.New("no file to write was named")
	}
	g := r.source(guard.Guard{Toolchains: all.Toolchains, Tree: r.snap.With(nil)}).Guard
	for _, file := range task.Files {
		if err := g.Editable(file); err != nil {
			return fmt.Errorf("cannot write %w", err)
		}
		if _, err := os.Lstat(filepath.Join(r.root, file)); (err == nil || g.Tree.Has(file)) && !task.Replace {
			return fmt.Errorf("%s exists already; name another file, or ask for it to be replaced (--replace)", file)
		}
	}
	if len(r.checks) == 0 && !slices.ContainsFunc(task.Files, all.Toolchains.IsSource) {
		return fmt.Errorf("no check could tell whether %s works; name one with --check", some(task.Files, ", "))
	}
	return nil
}

// adopt makes a draft the starting state, with the checks that it calls for.
func (r *repair) adopt(ctx context.Context, draft proposal) (err error) {
	if r.record.Drafted == nil {
		r.record.Drafted = draft.step.Paths()
	}
	if r.Project, err = r.withChecksFor(ctx, r.snap.With(draft.step), r.record.Drafted); err != nil {
		return err
	}
	if r.start, err = r.startingState(ctx, draft.step); err != nil {
		return err
	}
	r.start.titles, r.start.doubts, r.start.byModel = draft.titles, draft.doubts, true
	r.ruled, r.abandoned = r.start, nil
	for _, warning := range r.start.report.Warnings {
		r.warn(warning)
	}
	r.keep(r.start)
	if r.start.solved() {
		if err = r.meetDependents(ctx, r.start); r.start.verdict == run.Regression {
			r.start.doubts = append(r.start.doubts, guard.Doubt{Text: "In a project that depends on this one, " + r.start.feedback})
		}
	}
	return err
}

// settle notes the tests that a kept state has added, and those of the run's own that have now passed.
func (r *repair) settle(s *state) {
	for _, c := range s.patch {
		if c.Created && all.Toolchains.IsTest(c.Path) && !slices.Contains(r.record.Drafted, c.Path) {
			r.record.Drafted = append(r.record.Drafted, c.Path)
		}
	}
	r.record.Passed = r.guard(s).Settle(s.fullest)
}
