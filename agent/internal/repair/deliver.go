package repair

import (
	"cmp"
	"context"
	"errors"

	"selfrepair/agent/internal/deliver"
	"selfrepair/agent/internal/git"
	"selfrepair/agent/internal/project"
	"selfrepair/internal/run"
)

func outdated(why string) error {
	return &run.Stop{Outcome: run.Conflict, Advice: why + ", so nothing was applied"}
}

var (
	errRestless = outdated("the files kept changing")
	errSpoilt   = outdated("the project changed during the repair and the patch does not verify on it")
)

func (r *Run) sameBranch() error {
	if git.Branch(r.Project.Root()) != r.branch {
		return outdated("another branch was checked out during the repair")
	}
	return nil
}

// deliver offers the result's patch, if it has one. end is how the search ended.
// With stale, the patch is first verified again although nothing may have changed.
func (r *Run) deliver(ctx context.Context, end error, stale bool) {
	if len(r.Recorder.Result().Patch) == 0 {
		return
	}
	if err := r.offerUntilCurrent(ctx, end, stale); err != nil {
		r.conclude(ctx, err)
	}
}

// offerUntilCurrent verifies the patch again whenever something that the checks read has changed.
func (r *Run) offerUntilCurrent(ctx context.Context, end error, stale bool) error {
	tolerated := project.Unchanged
	for try := 0; try < project.MaxRestarts; try++ {
		if stale {
			typed := r.typing(ctx, false)
			if typed {
				try = 0 // a person stops by themselves, and the run's time bounds the wait
			}
			if err := r.verifyAsTyped(ctx, typed); r.mustBeginAgain(err) {
				continue
			} else if err != nil {
				return err
			}
			end = r.endAfterChange(end)
			r.conclude(ctx, end)
		}
		if len(r.search.best.Patch) == 0 {
			return nil
		}
		if err := r.offer(ctx, &end, tolerated); !errors.Is(err, deliver.ErrChanged) {
			return err
		}
		// A log that another program writes would never hold still.
		stale, tolerated = true, project.Beside
	}
	return errRestless
}

// offer asks the host about the best patch, and has it applied. It fails with
// deliver.ErrChanged if the project has drifted further than is tolerated. Taking a part changes end.
func (r *Run) offer(ctx context.Context, end *error, tolerated project.Drift) error {
	if err := cmp.Or(ctx.Err(), r.sameBranch()); err != nil {
		return err
	}
	if !r.Project.Fits(r.search.best.Patch, r.host.Buffers) {
		return deliver.ErrChanged
	}
	if r.host.Apply != nil {
		r.Recorder.Checkpoint() // a recovery can only add that the result was applied
		if approved, err := r.negotiate(ctx, end); !approved {
			return cmp.Or(err, ctx.Err())
		}
	}
	// A person may look at a preview for minutes, so this comes last.
	drift, err := r.search.Checker.Drift(ctx)
	switch err = cmp.Or(err, ctx.Err(), r.sameBranch()); {
	case err != nil:
		return err
	case drift > tolerated:
		return deliver.ErrChanged
	case r.host.Apply == nil:
		return nil
	}
	folders := r.Project.Disk().MissingFolders(r.Recorder.Result().Patch.Paths())
	if err := r.host.Apply(ctx, r.Recorder.Result()); err != nil {
		return err
	}
	r.Recorder.Applied(folders)
	// An editor's next check does this by itself. It only sharpens later repairs, so it may fail.
	if c, best := r.search.Checker, r.search.best; r.host.Buffers == nil {
		_ = c.Project.Adopt(ctx, c.View.With(best.Patch), best.Report, c.Scope())
	}
	return nil
}

// approved asks the host about the best patch and, if that is turned down, about an equally good one.
func (r *Run) approved(ctx context.Context, end error) bool {
	first := r.search.best
	if r.host.Approve == nil || r.host.Approve(ctx, r.Recorder.Result()) {
		return true
	}
	if first.Rival == nil || ctx.Err() != nil {
		return false
	}
	r.search.Keep(first.Rival)
	r.conclude(ctx, end)
	if r.host.Approve(ctx, r.Recorder.Result()) {
		r.Recorder.Checkpoint()
		return true
	}
	r.search.Keep(first)
	r.conclude(ctx, end)
	return false
}

// verifyAgain carries the best patch over to the project as it is now.
func (r *Run) verifyAgain(ctx context.Context) error {
	if err := r.sameBranch(); err != nil {
		return err
	}
	was := r.search
	if _, file := was.best.Patch.Carry(r.Project.Current(r.host.Buffers)); file != "" {
		return outdated("the same lines of " + file + " changed during the repair")
	}
	// The run's own progress may be going to a file in the project, which would then change again.
	r.Recorder.Enter(run.Checking)
	defer r.Recorder.Mute()()
	err := r.begin(ctx)
	if err == nil {
		err = r.search.retrace(ctx, r.Wiring, was)
	}
	if err != nil {
		r.search = was
		return err
	}
	now := r.search
	works := now.start.Solved() && now.start.Report.Green()
	if len(now.start.Patch) > 0 {
		works = now.start.Solved() || !was.best.Solved()
	}
	if now.best == now.start && !works {
		return errSpoilt
	}
	return nil
}

// endAfterChange is how the search counts as having ended, once its patch has been verified again.
func (r *Run) endAfterChange(end error) error {
	switch {
	case r.search.best.Solved():
		return nil
	case end == nil && len(r.search.old) < len(r.search.best.Open):
		return run.GiveUp(run.Changed,
			"The project changed during the repair, and the patch does not fix all of it now. Run it again.")
	}
	return cmp.Or[error](end, run.GiveUp(run.Preexisting, ""))
}
