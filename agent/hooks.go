package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/git"
	"selfrepair/agent/internal/project"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
	"selfrepair/internal/problem"
)

// A Commit is what is staged in the work tree around a folder.
type Commit struct {
	Dir string
	// Index is GIT_INDEX_FILE as git gives it to a hook, or empty.
	Index string
}

// A StagedReport is what one project's checks found in a commit.
type StagedReport = project.StagedReport

func workTree(dir string) (string, error) {
	top, ok := ignore.Repository(dir)
	if !ok {
		return "", fmt.Errorf("%s is not in a git repository", dir)
	}
	return top, nil
}

// Check runs, up to a stage, the checks of the projects that the commit affects, or with no change staged of all.
// It changes neither the work tree nor the index.
func (c Commit) Check(ctx context.Context, options Options, stage problem.Stage) (reports []StagedReport, _ error) {
	top, err := workTree(c.Dir)
	if err != nil {
		return nil, err
	}
	index := git.Index(c.Index)
	if c.Index != "" && !filepath.IsAbs(c.Index) {
		index = git.Index(filepath.Join(top, c.Index))
	}
	roots := []string{c.Dir}
	if options.Flags["check"] == nil {
		if roots, err = affected(ctx, top, index); err != nil {
			return nil, err
		}
	}
	for _, root := range roots {
		p, err := finder.Open(root, options)
		if errors.Is(err, ErrNoProject) {
			continue
		} else if err != nil {
			return nil, err
		}
		report, err := p.CheckStaged(ctx, top, index, check.Scope{Stage: stage})
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func affected(ctx context.Context, top string, index git.Index) ([]string, error) {
	files, err := index.Files(ctx, top)
	if err != nil {
		return nil, err
	}
	changed, err := index.Changed(ctx, top)
	if err != nil {
		return nil, err
	}
	all := slices.Collect(maps.Keys(files))
	// Projects are found on disk, so one that is not there would pass unchecked.
	for _, name := range all {
		if !finder.Toolchains.IsManifest(name) && path.Base(name) != config.ProjectFile {
			continue
		}
		inside := func(file string) bool {
			return config.Within(filepath.Join(top, path.Dir(name)), filepath.Join(top, file))
		}
		if _, err := os.Lstat(filepath.Join(top, name)); err != nil && slices.ContainsFunc(changed, inside) {
			return nil, fmt.Errorf("cannot check what is staged beside %s, which is not on disk; stage its removal, or put it back", name)
		}
	}
	if len(changed) == 0 {
		changed = all
	}
	// A project that is only on disk is no part of the commit.
	return slices.DeleteFunc(finder.Affected(top, changed), func(root string) bool {
		return !slices.ContainsFunc(all, func(name string) bool { return config.Within(root, filepath.Join(top, name)) })
	}), nil
}

// GitHooks returns the folder in which git looks for the hooks of the work tree
// around dir, and whether all of the user's repositories share it.
func GitHooks(ctx context.Context, dir string) (hooks string, global bool, err error) {
	top, err := workTree(dir)
	if err != nil {
		return "", false, err
	}
	return git.Hooks(ctx, top)
}

// Fingerprint is equal for as long as nothing that the checks read has changed.
func (p *Project) Fingerprint(ctx context.Context) (string, error) {
	view, err := p.inner.Look(ctx, nil)
	if err != nil {
		return "", err
	}
	return view.Name(), nil
}
