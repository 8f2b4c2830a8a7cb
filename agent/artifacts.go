package agent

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

// built holds the artifacts of the last state whose checks made them all. They are
// set aside under the same lock as the check, since the next sync may undo them.
type built struct {
	dir string
	// of names the source that they were made from, and err says why there are none.
	of  shadow.Hash
	err error
}

const builtPrefix = "built-"

// artifacts lists what the checks in a scope must make.
func (p *Project) artifacts(scope check.Scope) (paths []string) {
	for _, c := range p.checks {
		for _, artifact := range c.Settings.Artifacts {
			if name := path.Join(c.Dir, filepath.ToSlash(artifact)); scope.Selects(c) && !slices.Contains(paths, name) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// setAside keeps the artifacts of a pass, if the run wants them and every check that has some has passed.
func (r *repair) setAside(s *check.Session, report *problem.Report) {
	if !r.request.Artifacts || len(r.artifacts(r.scope())) == 0 || slices.ContainsFunc(r.checks, func(c check.Check) bool {
		return len(c.Settings.Artifacts) > 0 && r.scope().Selects(c) && !slices.ContainsFunc(report.Checks, func(result problem.CheckResult) bool {
			return result.Name == c.Name && result.Status == problem.Passed
		})
	}) {
		return
	}
	home := filepath.Dir(s.Copy.Scratch)
	r.removeAbandonedArtifacts(home)
	r.built = built{dir: filepath.Join(home, builtPrefix+r.record.ID), of: s.Tree.Key()}
	r.built.err = errors.Join(os.RemoveAll(r.built.dir), os.Mkdir(r.built.dir, 0o700), deliver.CopyOutputs(s.Copy.Dir, r.built.dir, r.artifacts(r.scope())))
}

// removeAbandonedArtifacts deletes what runs that were killed had set aside.
func (p *Project) removeAbandonedArtifacts(home string) {
	entries, _ := os.ReadDir(home)
	for _, e := range entries {
		if id, ok := strings.CutPrefix(e.Name(), builtPrefix); ok {
			if record, err := p.journal().Read(id); err == nil && record.State != journal.Running {
				_ = os.RemoveAll(filepath.Join(home, e.Name()))
			}
		}
	}
}

// bringBack copies the artifacts into the project, once its files are those that made them.
func (r *repair) bringBack(ctx context.Context) {
	defer func() { _ = os.RemoveAll(r.built.dir) }()
	result, names := &r.record.Result, r.artifacts(r.scope())
	if !r.request.Artifacts || r.request.Deliver == nil || !result.Applied && (!result.Success() || len(result.Patch) > 0) {
		return
	}
	now, err := r.snapshot(ctx, r.request.Buffers)
	if err == nil && len(names) > 0 && r.built.of != now.Key() {
		_, err = r.pass(ctx, now.With(nil), r.scope(), r.setAside)
	}
	if err == nil && len(names) == 0 {
		err = errors.New("no check has any; list them in its `artifacts` setting")
	} else if err == nil && r.built.of != now.Key() {
		err = errors.New("the checks did not make them all from the files as they are now")
	}
	if err = errors.Join(err, r.built.err); err == nil {
		err = r.target().ReplaceOutputs(r.built.dir, names)
	}
	if err != nil {
		r.warn("the artifacts were not copied back: " + err.Error())
		return
	}
	result.Artifacts = names
}
