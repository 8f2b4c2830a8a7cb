package shadow

import (
	"context"
	"os"
	"path"
	"slices"
)

// Where no follower works, a file watcher's events and the editor's open files say where to look first. They may
// come late or never, so they give only a glance: a snapshot that takes every other folder to be as it last was.
// What checks find on it counts once Confirm has compared every file of the project and of the copy.

// glanceFrom is the number of files from which a full scan keeps the user waiting.
var glanceFrom = 2_000

// A witness says where a scan need not look.
type witness interface {
	// clean reports whether a folder is as it was when last read.
	clean(dir string) bool
	// under reports whether something has happened at or under a path.
	under(name string) bool
}

// hints has the paths that may have changed, and the folders around them.
type hints map[string]bool

func (h hints) add(name string) {
	for ; !h[name]; name = path.Dir(name) {
		h[name] = true
	}
}

func (h hints) clean(dir string) bool  { return !h[dir] }
func (h hints) under(name string) bool { return h[name] }

// Hint notes that a file or folder, named from the project's root, may have changed. The next scan reads it.
func (s *Shadow) Hint(name string) { s.suspects.Store(name, true) }

// Glance is a Snapshot that reads only the folders of the hints and of the buffers.
// It returns nil where a Snapshot is about as quick, or is needed first.
func (s *Shadow) Glance(ctx context.Context, buffers map[string]string) *Snapshot {
	if !s.scanned.slow.Load() {
		return nil
	}
	for name := range buffers {
		s.Hint(name)
	}
	snap, _ := s.snapshot(ctx, buffers, true) // a Snapshot says what is wrong
	return snap
}

// Glanced reports whether the snapshot may have missed a change.
func (s *Snapshot) Glanced() bool { return s.glanced }

// Confirm reports, once the checks have ended, whether they saw the source that a later snapshot has.
// If so, it has also tidied the copy.
func (c *Copy) Confirm(ctx context.Context, now *Snapshot) bool {
	if now.glanced || now.Key() != c.want.key() {
		return false
	}
	wrong, err := c.tidy(ctx)
	return err == nil && !slices.ContainsFunc(wrong, func(name string) bool {
		f, _ := c.want.file(name)
		return !f.Ignored // checks rewrite their own outputs
	})
}

// Tidy undoes now what checks have done to the copy, so that the checkout of the next glance need not look for that.
func (s *Shadow) Tidy(ctx context.Context, buffers map[string]string) {
	if _, err := os.Stat(s.cache("tidy")); err == nil {
		return
	}
	snap := s.Glance(ctx, buffers)
	if snap == nil {
		return
	}
	// After a failure, the next checkout compares all.
	if c, err := s.hold(ctx, snap.With(nil)); err == nil {
		defer c.Close()
		if c.locate() == nil {
			_, _ = c.tidy(ctx)
		}
	}
}

// tidy compares every file of the copy, and leaves a mark that the next holder of the lock takes away.
func (c *Copy) tidy(ctx context.Context) (wrong []string, err error) {
	if wrong, err = c.sync(ctx, false); err != nil {
		return nil, err
	}
	return wrong, store(c.shadow.cache("tidy"), true)
}
