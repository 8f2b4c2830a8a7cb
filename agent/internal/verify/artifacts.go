package verify

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/deliver"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/journal"
	"selfrepair/internal/problem"
)

// A Stash holds the artifacts of the last state whose checks made them all. They are
// stashed under the same lock as the check, since the next sync may undo them.
type Stash struct {
	dir string
	// of names the source that they were made from, and err says why there are none.
	of  shadow.Hash
	err error
}

// Discard deletes what the stash holds.
func (s *Stash) Discard() { _ = os.RemoveAll(s.dir) }

const stashPrefix = "built-"

// artifacts lists what the goal's checks must make, and the checks that make them.
func (c *Checker) artifacts() (paths, makers []string) {
	for _, one := range c.Project.Checks() {
		if len(one.Settings.Artifacts) == 0 || !c.Scope().Selects(one) {
			continue
		}
		makers = append(makers, one.Name)
		for _, artifact := range one.Settings.Artifacts {
			if name := path.Join(one.Dir, filepath.ToSlash(artifact)); !slices.Contains(paths, name) {
				paths = append(paths, name)
			}
		}
	}
	return paths, makers
}

// stashArtifacts keeps the artifacts of a pass, if the run wants them and every check that makes some has passed.
func (c *Checker) stashArtifacts(s *check.Session, report *problem.Report) {
	paths, makers := c.artifacts()
	for _, result := range report.Checks {
		if result.Status == problem.Passed {
			makers = slices.DeleteFunc(makers, func(name string) bool { return name == result.Name })
		}
	}
	if c.Stash == nil || len(paths) == 0 || len(makers) > 0 {
		return
	}
	home := filepath.Dir(s.Copy.Scratch)
	removeAbandonedStashes(home, c.Project.Journal())
	dir := filepath.Join(home, stashPrefix+c.Recorder.RunID())
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700), deliver.CopyOutputs(s.Copy.Dir, dir, paths))
	*c.Stash = Stash{dir, s.Tree.Key(), err}
}

// removeAbandonedStashes deletes those of runs that were killed.
func removeAbandonedStashes(home string, runs journal.Journal) {
	entries, _ := os.ReadDir(home)
	for _, e := range entries {
		if id, ok := strings.CutPrefix(e.Name(), stashPrefix); ok {
			if record, err := runs.Read(id); err == nil && record.State != journal.Running {
				_ = os.RemoveAll(filepath.Join(home, e.Name()))
			}
		}
	}
}

// CopyArtifacts copies the artifacts into the project, as its files make them now, and returns their paths.
func (c *Checker) CopyArtifacts(ctx context.Context) ([]string, error) {
	paths, _ := c.artifacts()
	if len(paths) == 0 {
		return nil, errors.New("no check has any; list them in its `artifacts` setting")
	}
	now, err := c.Project.Snapshot(ctx, c.Buffers)
	if err == nil && c.Stash.of != now.Key() {
		_, err = c.Project.Pass(ctx, now.With(nil), c.Scope(), c.stashArtifacts)
	}
	switch {
	case err != nil:
		return nil, err
	case c.Stash.of != now.Key():
		return nil, errors.New("the checks did not make them all from the files as they are now")
	case c.Stash.err != nil:
		return nil, c.Stash.err
	}
	return paths, c.Project.Disk().ReplaceOutputs(c.Stash.dir, paths)
}
