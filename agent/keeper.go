package agent

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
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

// Open is the package's Open, except that after a bad edit to a project's
// settings it goes on with the last good ones. Each result then has a warning.
func (k *Keeper) Open(root string, options Options) (*Project, error) {
	p, err := Open(root, options)
	k.mu.Lock()
	defer k.mu.Unlock()
	if err == nil {
		if k.good == nil || len(k.good) >= maxKept {
			k.good = map[string]Project{}
		}
		k.good[root] = Project{root: p.root, dirs: p.dirs, options: p.options, settings: p.settings, checks: p.checks}
	}
	last, known := k.good[root]
	if p != nil || !known || errors.Is(err, ErrNoProject) || len(last.checks) == 0 && !options.Empty {
		return p, err
	}
	last.settings.Warnings = append(slices.Clip(last.settings.Warnings), err.Error()+". The last good settings stay in use.")
	last.last = new(atomic.Pointer[remembered])
	last.openShadow()
	_, err = last.target().Recover()
	return &last, err
}
