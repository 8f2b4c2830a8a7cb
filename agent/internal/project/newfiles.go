package project

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
)

// ChecksAround returns the checks of the project under root that holds a new file of toolchain t.
// Where none does and t needs none, they are those of the folder that holds all of its kind.
func (f Finder) ChecksAround(t *toolchain.Toolchain, root, file string, kind []string) (_ []check.Check, found bool) {
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		abs := filepath.Join(root, dir)
		for _, owner := range f.toolchainsIn(abs) {
			if !slices.Contains(owner.Extensions, path.Ext(file)) {
				continue
			}
			if owner.Workspace != nil && strings.HasPrefix(owner.Workspace(abs), root) {
				abs = owner.Workspace(abs)
			}
			return checksOf(toolchain.Set{owner}, root, abs), true
		}
	}
	if !t.Loose {
		return nil, false
	}
	common := path.Dir(file)
	for _, other := range kind {
		for common != "." && !strings.HasPrefix(other, common+"/") {
			common = path.Dir(common)
		}
	}
	return checksOf(toolchain.Set{t}, root, filepath.Join(root, common)), true
}

// WithChecks returns the project with more checks, which the user's adjustments apply to.
func (p *Project) WithChecks(more []check.Check) (*Project, error) {
	more, err := adjust(more, p.settings.Adjustments)
	if err != nil {
		return nil, err
	}
	next := *p
	next.checks, next.last = slices.Clone(p.checks), new(atomic.Pointer[remembered])
	for _, c := range more {
		if !slices.ContainsFunc(next.checks, func(had check.Check) bool { return had.Name == c.Name }) {
			next.checks = append(next.checks, c)
		}
	}
	// Each new file has a smoke run of its own, for which that of a lone script only stands in.
	next.checks = slices.DeleteFunc(next.checks, func(c check.Check) bool {
		name, _, _ := strings.Cut(c.Name, " (")
		return name == toolchain.SmokeRun
	})
	return &next, nil
}
