// Package command proposes what a command changes in the copy: the project's package manager, or one of its fixers.
package command

import (
	"context"
	"errors"
	"fmt"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A Runner runs the commands of one run.
type Runner struct {
	// Written runs a job in the copy of a tree, and returns what it changed. With ready, the job gets
	// the packages that the tree asks for. Without, it may install its own.
	Written func(ctx context.Context, tree *shadow.Tree, ready bool, job func(*check.Session) error) (patch.Patch, error)
	// Made tells the guard what is a command's own work.
	Made guard.Made
	// Warn tells the user of a command that failed.
	Warn func(string)
}

// A job is one command, with the name, folder, variables and time limit of a check.
type job struct {
	check.Check
	ready bool
	run   func(context.Context, *check.Session) error
}

// changes returns what a job changes in a tree. One that fails is no reason to end the run.
func (r Runner) changes(ctx context.Context, tree *shadow.Tree, j job) (written patch.Patch, failure, err error) {
	written, err = r.Written(ctx, tree, j.ready, func(s *check.Session) error {
		bounded, cancel := context.WithTimeout(ctx, j.Timeout)
		defer cancel()
		s.Check = j.Check
		failure = j.run(bounded, s)
		return nil
	})
	if errors.Is(err, shadow.ErrStale) || ctx.Err() != nil {
		return nil, nil, errors.Join(ctx.Err(), err)
	}
	if err != nil {
		return nil, fmt.Errorf("what it wrote cannot be read: %w", err), nil
	}
	return written, failure, nil
}

const (
	fixerTime   = 5 * time.Minute
	managerTime = 10 * time.Minute
)

func candidate(title string, written patch.Patch, cures []problem.Problem) propose.Candidate {
	return propose.Candidate{Edits: written.Edits(), Deletes: written.Deleted(), Titles: []string{title},
		Claims: problem.IDs(cures), Evidence: propose.Evidence{Origin: propose.Tool}}
}
