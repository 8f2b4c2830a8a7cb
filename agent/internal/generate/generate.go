// Package generate supplies the starting state of a run that writes new code: the model's first draft over the
// user's files, with the checks that the draft calls for. From there the loop is the ordinary one.
package generate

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
	"selfrepair/agent/internal/loop"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/verify"
	"selfrepair/internal/journal"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/run"
)

// maxRequirement bounds a requirement, which every request carries whole.
const maxRequirement = 32 << 10

// A Drafter writes new files over a tree, and then hears how they fared.
type Drafter interface {
	Draft(ctx context.Context, tree *shadow.Tree, files []string) (draft patch.Patch, title string, err error)
	Learn(propose.Outcome)
}

// A Job is the writing of new files in one view of a project.
type Job struct {
	run.Generation
	Checker *verify.Checker
	// Guard is the one that the model's patches meet.
	Guard func(*shadow.Tree) guard.Guard
	// Drafter is nil if there is no model.
	Drafter Drafter
}

// Start returns the first draft or, after a restart or a resume, what has become of it.
func (j Job) Start(ctx context.Context) (*loop.State, error) {
	recorder := j.Checker.Recorder
	kept := recorder.Best()
	if kept == nil {
		return j.draft(ctx)
	}
	draft, conflict := kept.Patch.Open(j.Checker.View.With(nil).Read)
	if conflict != "" {
		return nil, &run.Stop{Outcome: run.Conflict,
			Advice: conflict + " was written or changed meanwhile, so nothing was applied"}
	}
	s, err := j.adopt(ctx, draft, kept.Titles, kept.Doubts)
	if err == nil {
		recorder.Note("%s", s)
	}
	return s, err
}

func (j Job) draft(ctx context.Context) (*loop.State, error) {
	recorder, tree := j.Checker.Recorder, j.Checker.View.With(nil)
	if err := j.validate(tree); err != nil {
		return nil, err
	}
	recorder.Stand(false, lines.Some(j.Files, ", ")+" to be written")
	recorder.Announce()
	if j.Drafter == nil {
		return nil, run.GiveUp(run.NoModel, "Only a model can write new code")
	}
	manifests := scaffold(j.Checker.Project.Toolchains, tree, j.Files)
	draft, title, err := j.Drafter.Draft(ctx, tree.Then(manifests), j.Files)
	if err != nil {
		return nil, err
	}
	recorder.Enter(run.Verifying)
	title = cmp.Or(title, "write "+lines.Clip(lines.First(j.Requirement), 80))
	s, err := j.adopt(ctx, manifests.Then(draft), []string{title}, nil)
	if err != nil {
		return nil, err
	}
	outcome := propose.Outcome{Verdict: run.Progress, Feedback: "the first draft: " + s.String(), Report: s.Report}
	if s.Solved() {
		outcome.Verdict = run.Solved
	}
	// The draft must be on record before the reply that it came from is let go.
	recorder.SetBest(s.Patch, journal.Best{Titles: s.Titles, Doubts: s.Doubts()})
	j.Drafter.Learn(outcome)
	return s, nil
}

// validate finds what is wrong with the task before a token is spent on it.
func (j Job) validate(tree *shadow.Tree) error {
	switch {
	case strings.TrimSpace(j.Requirement) == "":
		return errors.New("the requirement is empty; say what the code must do")
	case len(j.Requirement) > maxRequirement:
		return fmt.Errorf("the requirement has more than %d kB; put the details in a file of the project, and name that",
			maxRequirement>>10)
	case len(j.Files) == 0:
		return errors.New("no file to write was named")
	}
	for _, file := range j.Files {
		if err := j.Guard(tree).Editable(file); err != nil {
			return fmt.Errorf("cannot write %w", err)
		}
		if _, err := os.Lstat(filepath.Join(tree.Root(), file)); (err == nil || tree.Has(file)) && !j.Replace {
			return fmt.Errorf("%s exists already; name another file, or ask for it to be replaced (--replace)", file)
		}
	}
	p, checkable := j.Checker.Project, false
	for t := range byToolchain(p.Toolchains, j.Files) {
		checkable = checkable || t.Checks != nil
	}
	if len(p.Checks()) == 0 && !checkable {
		return fmt.Errorf("no check could tell whether %s works; name one with --check", lines.Some(j.Files, ", "))
	}
	return nil
}

// adopt checks a draft, with the checks that it calls for.
func (j Job) adopt(ctx context.Context, draft patch.Patch, titles, doubts []string) (*loop.State, error) {
	c := j.Checker
	drafted, _ := c.Recorder.Drafted()
	if drafted == nil {
		drafted = draft.Paths()
		c.Recorder.SetDrafted(drafted, nil)
	}
	wider, err := withChecksFor(ctx, c.Project, c.View.With(draft), drafted)
	if err != nil {
		return nil, err
	}
	c.Project = wider
	s, err := c.Start(ctx, draft)
	if err != nil {
		return nil, err
	}
	s.Titles, s.Concerns, s.ByModel = titles, policy.Carried.Each(doubts...), true
	if s.Solved() {
		err = c.DoubtDependents(ctx, s)
	}
	return s, err
}

// Kept notes the tests that a state has added, and those of the run's own that have now passed.
func (j Job) Kept(s *loop.State) {
	recorder := j.Checker.Recorder
	drafted, passed := recorder.Drafted()
	for _, c := range s.Patch {
		if c.Created && j.Checker.Project.Toolchains.IsTest(c.Path) && !slices.Contains(drafted, c.Path) {
			drafted = append(drafted, c.Path)
		}
	}
	recorder.SetDrafted(drafted, passed)
	recorder.SetDrafted(drafted, j.Guard(j.Checker.View.With(s.Patch)).Settle(s.Fullest))
}

// Failure is the summary of a run that got no further than its start, which is nil if it has none.
func (Job) Failure(start *loop.State) string {
	if start == nil {
		return "not generated: the model gave no usable draft"
	}
	return "not generated: the draft fails: " + start.String()
}
