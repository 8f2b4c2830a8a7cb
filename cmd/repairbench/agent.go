package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// agentTool names the -agent command in the scores.
const agentTool = "agent"

// tryAgent runs the -agent command on a copy of the breakage that is checked out, and brings back what it leaves.
func (r *replayer) tryAgent(ctx context.Context, c replay) (replayed, error) {
	// The copy is outside the scratch folder, whose clones have the author's fix.
	dir, err := os.MkdirTemp("", "project-")
	if err != nil {
		return replayed{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	broken, err := r.snapshot(ctx, string(r.repository))
	if err != nil {
		return replayed{}, err
	}
	if err := r.export(ctx, dir, broken); err != nil {
		return replayed{}, err
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", r.agent)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, r.log, r.log
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SELFREPAIR_HOME=") || strings.HasPrefix(variable, "OLDPWD=")
	}), "REPAIRBENCH_STAGE="+string(r.stageFor(c)))
	began := time.Now()
	if err := cmd.Run(); err != nil {
		_, _ = fmt.Fprintln(r.log, "-agent:", err) // only its files are judged
	}
	theirs := replayed{replay: c, tool: agentTool, took: time.Since(began)}
	left, err := r.snapshot(ctx, dir)
	if err != nil {
		return theirs, err
	}
	if theirs.diff, err = r.diff(ctx, broken, left); err != nil {
		return theirs, err
	}
	return theirs, r.update(ctx, string(r.repository), broken, left)
}

// export makes an empty folder a repository with the files of HEAD as its only commit, and a tree's over them.
func (r repository) export(ctx context.Context, dir, tree string) error {
	if err := r.update(ctx, dir, "--empty", "HEAD"); err != nil {
		return err
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "-Af"}, {"commit", "-q", "-m", "Start"}} {
		if _, err := repository(dir).git(ctx, args...); err != nil {
			return err
		}
	}
	err := errors.Join(r.update(ctx, dir, "HEAD", tree), repository(dir).excludePackages())
	packages := filepath.Join(string(r), "node_modules")
	if _, missing := os.Stat(packages); err != nil || missing != nil {
		return err
	}
	return exec.CommandContext(ctx, "cp", "-RP", packages, dir).Run()
}

// snapshot stores the files of a folder, apart from ignored ones, and returns the id of their tree.
func (r repository) snapshot(ctx context.Context, dir string) (string, error) {
	if _, err := r.git(ctx, "--work-tree", dir, "add", "-A"); err != nil {
		return "", err
	}
	id, err := r.git(ctx, "write-tree")
	return strings.TrimSpace(id), err
}

// update changes the files of a folder from those of one tree to those of another.
func (r repository) update(ctx context.Context, dir, from, to string) error {
	if _, err := r.git(ctx, "read-tree", from); err != nil {
		return err
	}
	_, err := r.git(ctx, "--work-tree", dir, "read-tree", "-u", "--reset", to)
	return err
}

func (r repository) diff(ctx context.Context, from, to string) (string, error) {
	return r.git(ctx, "diff", "--no-ext-diff", "--no-color", from, to)
}
