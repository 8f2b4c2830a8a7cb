package project

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/git"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/staged"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// Affected lists the roots of the projects that hold some of a repository's files, or build against one that does.
// Any project may read a file that none holds, unless it is prose.
func (f Finder) Affected(top string, files []string) (roots []string) {
	asked, shared := map[[2]string]bool{}, false
	for _, file := range files {
		kind := [2]string{path.Dir(file), path.Ext(file)}
		if asked[kind] {
			continue
		}
		asked[kind] = true
		root, held := f.Locate(ownPart(top, file), "")
		if held && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
		shared = shared || !held && !slices.Contains([]string{"", ".md", ".rst", ".adoc"}, kind[1])
	}
	holders := slices.Clone(roots)
	isHeld := func(dir string) bool {
		root, _ := f.Locate(dir, "")
		return slices.Contains(holders, root)
	}
	for _, root := range f.Projects(top) {
		repository, _ := ignore.Repository(root)
		if repository == top && !slices.Contains(roots, root) && (shared || slices.ContainsFunc(f.requirements(root), isHeld)) {
			roots = append(roots, root)
		}
	}
	slices.Sort(roots)
	return roots
}

// ownPart cuts a file's path before any folder whose manifests make no project of the repository, such as test data.
func ownPart(top, file string) string {
	own := top
	for part := range strings.SplitSeq(file, "/") {
		next := filepath.Join(own, part)
		if notProjects(top, next) || exists(filepath.Join(next, ".git")) {
			break
		}
		own = next
	}
	return own
}

// A StagedReport is what the checks found in what is staged.
type StagedReport struct {
	*problem.Report
	// Root is the folder that its paths start from.
	Root string
	// Unstaged are the source files and manifests that are not staged as they are on disk.
	Unstaged []string
}

// CheckStaged runs the checks on what an index of the work tree at top holds.
func (p *Project) CheckStaged(ctx context.Context, top string, index git.Index, scope check.Scope) (StagedReport, error) {
	p = p.withRequirements(top)
	for try := 1; ; try++ {
		report, err := p.checkStaged(ctx, top, index, scope)
		if !errors.Is(err, shadow.ErrStale) || try == MaxRestarts {
			return report, err
		}
	}
}

// withRequirements widens the project to hold those of the repository that it builds against, since they are committed too.
func (p *Project) withRequirements(top string) *Project {
	wide := *p
	for _, root := range p.requirements(p.root) {
		for config.Within(top, root) && !config.Within(wide.root, root) {
			wide.root = filepath.Dir(wide.root)
		}
	}
	if wide.root == p.root {
		return p
	}
	return wide.together([]*Project{p})
}

func (p *Project) checkStaged(ctx context.Context, top string, index git.Index, scope check.Scope) (StagedReport, error) {
	r := StagedReport{Root: p.root}
	snap, err := p.Snapshot(ctx, nil)
	if err != nil {
		return r, err
	}
	overlay, err := staged.Of(ctx, snap, top, index)
	if err != nil {
		return r, err
	}
	noCode := func(name string) bool { return !p.Toolchains.IsSource(name) && !p.Toolchains.IsManifest(name) }
	if left := slices.DeleteFunc(overlay.Left, noCode); len(left) > 0 {
		return r, fmt.Errorf("cannot check what is staged of %s, because of a git filter or the size; "+
			"stage or stash the rest of the changes there", lines.Some(left, ", "))
	}
	r.Unstaged = slices.DeleteFunc(overlay.Patch.Paths(), noCode)
	r.Report, err = p.Pass(ctx, snap.With(overlay.Patch), scope, nil)
	return r, err
}
