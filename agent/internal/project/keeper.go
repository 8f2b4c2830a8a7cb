package project

import (
	"errors"
	"slices"
	"sync"
)

// maxKept is how many projects' settings a Keeper holds.
const maxKept = 1000

// A Keeper opens projects for a server that outlives edits to their settings.
// The zero Keeper is ready, and safe for concurrent use.
type Keeper struct {
	mu sync.Mutex
	// good has each project as it last opened, without what it has learned since.
	good map[string]Project
}

// Open is the finder's Open, except that after a bad edit to a project's
// settings it goes on with the last good ones. Each result then has a warning.
func (k *Keeper) Open(f Finder, root string, options Options) (*Project, error) {
	p, err := f.Open(root, options)
	k.mu.Lock()
	defer k.mu.Unlock()
	if err == nil {
		if k.good == nil || len(k.good) >= maxKept {
			k.good = map[string]Project{}
		}
		k.good[root] = Project{Finder: f, root: p.root, dirs: p.dirs, options: options,
			settings: p.settings, checks: p.checks}
	}
	last, known := k.good[root]
	if p != nil || !known || errors.Is(err, ErrNoProject) || len(last.checks) == 0 && !options.Empty {
		return p, err
	}
	warning := err.Error() + ". The last good settings stay in use."
	last.settings.Warnings = append(slices.Clip(last.settings.Warnings), warning)
	last.openShadow()
	_, err = last.Disk().Recover()
	return &last, err
}
