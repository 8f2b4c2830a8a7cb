// Package repair conducts one run: it takes a view of the project, has the loop search it,
// starts again if the files change meanwhile, and delivers what is verified on them as they are now.
package repair

import (
	"context"
	"errors"
	"time"

	"selfrepair/agent/internal/git"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/project"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/recorder"
	"selfrepair/agent/internal/redact"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/verify"
	"selfrepair/internal/run"
)

// A Host is whoever asked for a run. Any part may be nil.
type Host struct {
	Buffers project.Buffers
	// Started is told the run's id before the first event.
	Started func(id string)
	// Turn is called once the run is on record, and returns when it may begin.
	Turn func(context.Context) error
	// Events receives the run's stream, on the goroutine of the run.
	Events func(run.Event)
	// Approve says whether a result's patch is to be applied. It is asked again if the patch has to be verified again.
	Approve func(context.Context, run.Result) bool
	// Wanted names the files of an approved patch that are to change. If it leaves any out,
	// the rest is verified, and Approve is asked about what comes of that.
	Wanted func() []string
	// Typing returns once the person has paused, and reports whether they have typed since it last returned.
	// With unfinished, it first gives them a while to go on.
	Typing func(ctx context.Context, unfinished bool) bool
	// Apply applies it. If that finds its files changed it returns deliver.ErrChanged. Nil makes a dry run.
	Apply func(context.Context, run.Result) error
}

// inEditor reports whether the person has buttons and settings to go on with, and no flags.
func (h Host) inEditor() bool { return h.Buffers != nil }

// Wiring supplies the parts that a run knows only by their roles, for each view that it takes.
type Wiring interface {
	// Job returns nil for a run that mends the user's files.
	Job(Kit) Job
	// Tiers are the proposers, from the cheapest.
	Tiers(context.Context, Kit) []propose.Proposer
}

// A Run is one trip through the loop. Only the goroutine that conducts it touches it.
type Run struct {
	Project  *project.Project
	Recorder *recorder.Recorder
	Secrets  *redact.Secrets
	Wiring   Wiring
	// Stash is nil unless a success is to copy the checks' artifacts into the project.
	Stash *verify.Stash

	host Host
	// branch is what was checked out when the host asked.
	branch   string
	deadline time.Time
	// unblocked is set once an old compile error has been found to keep checks from running.
	unblocked bool
	// made is what its commands have written, in any view.
	made guard.Made
	// search is that of the latest view.
	search *search
}

// Repair conducts the run. It always returns a result, which is also the last event.
func (r *Run) Repair(ctx context.Context, host Host) run.Result {
	return r.conduct(ctx, host, func() {
		end := r.searchAll(ctx)
		r.conclude(ctx, end)
		r.deliver(ctx, end, false)
		r.copyArtifacts(ctx)
	})
}

// Deliver finishes a run that has found its fix in the background. A model's patch must now meet the tests too.
func (r *Run) Deliver(ctx context.Context, host Host) run.Result {
	r.Recorder.Attend()
	return r.conduct(ctx, host, func() { r.deliver(ctx, nil, !r.Recorder.Result().ByRules) })
}

// conduct holds the run's record while its steps are taken, and ends its stream.
func (r *Run) conduct(ctx context.Context, host Host, steps func()) run.Result {
	r.host = host
	finish, err := r.Recorder.Open(host.Events)
	if err == nil && host.Turn != nil {
		r.Recorder.Checkpoint()
	}
	if host.Started != nil {
		host.Started(r.Recorder.RunID())
	}
	if err == nil && host.Turn != nil {
		err = host.Turn(ctx)
	}
	if err != nil {
		r.conclude(ctx, err)
	} else {
		r.branch = git.Branch(r.Project.Root())
		r.deadline = time.Now().Add(time.Duration(r.Project.Settings().Repair.MaxSeconds) * time.Second)
		steps()
	}
	finish()
	return r.Recorder.Result()
}

// searchAll searches for a fix, and again in a new view whenever a file changes under it.
func (r *Run) searchAll(ctx context.Context) error {
	for range 1 + project.MaxRestarts {
		err := r.begin(ctx)
		if err == nil {
			err = r.search.run(ctx, r.Wiring)
		}
		if !r.mustBeginAgain(err) {
			return err
		}
		if err := r.sameBranch(); err != nil {
			return err
		}
	}
	return errRestless
}

// mustBeginAgain reports whether a search ended in a way that a new one gets past.
func (r *Run) mustBeginAgain(end error) bool {
	r.unblocked = r.unblocked || errors.Is(end, errBlocked)
	return errors.Is(end, errBlocked) || errors.Is(end, shadow.ErrStale)
}

func (r *Run) copyArtifacts(ctx context.Context) {
	if r.Stash == nil {
		return
	}
	defer r.Stash.Discard()
	result := r.Recorder.Result()
	if r.host.Apply == nil || !result.Applied && result.Outcome != run.Clean {
		return
	}
	if paths, err := r.search.Checker.CopyArtifacts(ctx); err != nil {
		r.Recorder.Warn("the artifacts were not copied back: " + err.Error())
	} else {
		r.Recorder.Copied(paths)
	}
}
