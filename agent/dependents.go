package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"

	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// requirements lists the folders of the local projects that the one at root builds against, however indirectly.
func requirements(root string) []string {
	found := []string{root}
	for i := 0; i < len(found); i++ {
		for _, t := range toolchainsIn(found[i]) {
			if t.Requires == nil {
				continue
			}
			for _, dir := range t.Requires(found[i]) {
				if dir = config.Canonical(dir); !slices.Contains(found, dir) {
					found = append(found, dir)
				}
			}
		}
	}
	return found[1:]
}

// dependents are the other projects of a repository or workspace folder that build against this one.
type dependents struct {
	// all has their checks, in a folder wide enough to hold them and this project. It is nil if there are none.
	all *Project
	// skipped names those that could not be checked, and why.
	skipped []string
}

func (p *Project) dependents() *dependents {
	top, ok := ignore.Repository(p.root)
	if home, _ := os.UserHomeDir(); !ok || top == home {
		top = p.root
	}
	if folder := p.options.Folder; folder != "" && config.Within(folder, top) {
		top = folder
	}
	d := &dependents{}
	var others []*Project
	common := p.root
	for _, root := range Projects(top) {
		// Checks of the user's own are all that this project has asked for.
		if root == p.root || len(p.settings.Checks) > 0 || !slices.ContainsFunc(requirements(root), func(dir string) bool {
			owner, _ := Locate(dir, p.options.Folder)
			return owner == p.root
		}) {
			continue
		}
		other, err := Open(root, p.options)
		if err == nil && p.options.Editor != nil && !other.settings.Trusted {
			if trusted, _ := p.dirs.Trusts(root, other.Commands()); !trusted {
				err = errors.New("it is not trusted")
			}
		}
		if err != nil {
			d.skipped = append(d.skipped, fmt.Sprintf("%s depends on this project and was not checked: %v.", root, err))
			continue
		}
		for others = append(others, other); !config.Within(common, root); {
			common = filepath.Dir(common)
		}
	}
	if others == nil {
		return d
	}
	d.all = &Project{root: common, dirs: p.dirs, options: p.options, settings: p.settings, last: new(atomic.Pointer[remembered])}
	// They share one sandbox, which must not be looser than any of them asks for.
	if i := slices.IndexFunc(others, (*Project).strict); i >= 0 {
		d.all.settings.Repair.Sandbox, d.all.settings.Sources = "strict", others[i].settings.Sources
	}
	d.all.openShadow()
	for _, other := range others {
		dir, _ := d.all.Rel(other.root)
		for _, c := range other.checks {
			c.Name, c.Group, c.Dir = c.Name+" ("+dir+")", c.Group+dir, path.Join(dir, c.Dir)
			if c.Settings.EnvFile != "" {
				c.Settings.EnvFile = path.Join(dir, c.Settings.EnvFile)
			}
			d.all.checks = append(d.all.checks, c)
		}
	}
	return d
}

// meetDependents runs the checks of the projects that build against this one, with a patch that has met the goal.
func (r *repair) meetDependents(ctx context.Context, s *state) error {
	if r.others == nil {
		r.others = r.dependents()
	}
	s.doubts = append(s.doubts, plainDoubts(r.others.skipped)...)
	wide := r.others.all
	if wide == nil {
		return nil
	}
	prefix, _ := wide.Rel(r.root)
	moved := slices.Clone(s.patch)
	for i := range moved {
		moved[i].Path = path.Join(prefix, moved[i].Path)
	}
	snap, err := wide.snapshot(ctx, r.request.Buffers)
	if err != nil {
		return err
	}
	scope := r.scope()
	scope.Eager, scope.Quick = true, scope.Quick && (!s.byModel || r.background())
	after, j, err := r.harm(wide, moved, true, func(p patch.Patch) (*problem.Report, error) {
		r.record.Result.CheckRuns++
		return wide.pass(ctx, snap.With(p), scope, nil)
	})
	if err == nil {
		fullest := *s.fullest
		fullest.Checks = slices.Concat(fullest.Checks, after.Checks)
		s.fullest = &fullest
		s.weigh(j)
	}
	return err
}
