// Package shadow keeps a private, persistent copy of a project, in which every
// check runs. The copy lasts because build caches are keyed by path.
//
// A save costs what it changed, not what the project holds. Snapshots, the copy's
// manifest and the history are all kept by folder, and in a large project a
// follower on each side says which folders need not be read again. Where none
// works, hints give a first answer, which a full comparison then confirms.
//
// A shadow's folder holds:
//
//	lock        taken, across processes, for one sync and check
//	fs/PATH     the copy of each path of the user's: the project, and what it needs around it
//	layers/     what checks wrote to the folders that a sandbox overlays
//	original/   where a sandbox mounts the user's repository
//	project     the project's path, and by its time the last use
//	scratch/    build folders that outlive a check
//	blobs/      the contents of files as they last passed
//	the rest    caches: anything missing or unreadable is made anew
package shadow

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"selfrepair/agent/internal/sandbox"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

// Options say how a project is copied.
type Options struct {
	// IgnoredLimit is the size, in bytes, above which an ignored file or folder is left out.
	IgnoredLimit int64
	// Skip are absolute folders that are never copied, such as the one that holds the shadows.
	Skip []string
	// Mounted is set when checks see the copy at the project's own path. Build
	// outputs record paths, so such a copy is kept apart from a plain one.
	Mounted bool
	// CacheLimit is the size, in bytes, above which the least recently used shadows go.
	CacheLimit int64
	// SizeLimit is the most bytes that the copy may take from the user's files. Zero means no limit.
	SizeLimit int64
	// Requires lists the local projects that this one builds against. Optional.
	Requires func() []string
	// WholeSeconds reports whether a build tool tells the times of files apart only by the second. Optional.
	WholeSeconds func() bool
	// CanMount reports whether the sandbox can make some mounts. Without it, nothing is overlaid.
	CanMount func([]sandbox.Mount) bool
}

// A Shadow is the copy of one project. It is safe for concurrent use.
type Shadow struct {
	root    string
	home    string
	options Options

	scanned scanned
	synced  synced
	history history
	listing atomic.Pointer[listing]
	// suspects has, as keys, the paths of the hints since the last scan.
	suspects sync.Map
	// sweeping is set once this process has begun a sweep, and sweeps are those under way.
	sweeping atomic.Bool
	sweeps   sync.WaitGroup
}

// Open returns the shadow of the project at root, kept under cache. It writes nothing yet.
func Open(cache, root string, options Options) *Shadow {
	sum := sha256.Sum256(fmt.Append(nil, root, options.Mounted, cacheVersion))
	// Tools that resolve links must print the same paths as those that do not.
	home := filepath.Join(config.Canonical(cache), "shadows", fmt.Sprintf("%x", sum[:8]))
	s := &Shadow{root: root, home: home, options: options}
	s.scanned.hashes = newLedger[map[string]File](s, "hashes")
	s.synced.manifest = newLedger[placedFolder](s, "manifest")
	s.history.folders = newLedger[passedFolder](s, "passed")
	return s
}

// A Copy is the shadow, locked and equal to one tree.
type Copy struct {
	// Dir is the copy of the project's root.
	Dir string
	// Scratch is a folder for build outputs that lasts between checks.
	Scratch string
	// Visible is the path at which checks see the copy.
	Visible string
	// Top is the user's folder at which the copy is rooted.
	Top string
	// Mounts put the copy in the place of the user's folders, in a sandbox. The outer ones come first.
	Mounts []sandbox.Mount

	shadow *Shadow
	tree   *Tree
	want   folders
	lock   *flock.Flock

	// roots are Top and those of the required folders that lie outside it. repository is the nearest one.
	roots, required []string
	repository      string
	// tripwires are the paths that have one, and leftOut those that would if they worked.
	tripwires, leftOut []string
	missed             bool
	// repositories are the copied folders outside the project that have a .git.
	repositories []string
	audit        *audit
	// wasTidy is set if no check has run since the copy was last compared.
	wasTidy bool
	// installing is set once a package manager may have run in this checkout.
	installing bool

	noting  sync.Mutex // guards reached, and the lists of a mirror
	reached places

	// Mounted is held while a command has overlays mounted, since two mounts cannot share a layer.
	Mounted sync.Mutex
	// complaining guards what Complained notes, since commands may run side by side.
	complaining sync.Mutex
}

// Checkout waits for the shadow's lock and brings the copy to tree. The caller
// must Close the result.
func (s *Shadow) Checkout(ctx context.Context, tree *Tree) (*Copy, error) {
	c, err := s.hold(ctx, tree)
	if err != nil {
		return nil, err
	}
	// The sweep also follows a sync that failed: it may have been for want of room.
	isNew := s.use()
	defer s.sweepIfDue(isNew)
	if err := c.update(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("updating the private copy: %w", err)
	}
	return c, nil
}

// hold waits for the shadow's lock.
func (s *Shadow) hold(ctx context.Context, tree *Tree) (*Copy, error) {
	c := &Copy{Scratch: filepath.Join(s.home, "scratch"), shadow: s, tree: tree, want: tree.folders(), lock: flock.New(filepath.Join(s.home, "lock"))}
	if err := os.MkdirAll(s.home, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the private copy: %w; set SELFREPAIR_HOME to a folder with room", err)
	}
	if _, err := c.lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	c.wasTidy = os.Remove(s.cache("tidy")) == nil
	return c, nil
}

// locate works out the copy's paths, and makes its outermost folders.
func (c *Copy) locate() error {
	s := c.shadow
	c.Top, c.Dir, c.reached = Top(s.root), s.inCopy(s.root), s.reached()
	c.Visible = c.Dir
	c.repository, _ = ignore.Repository(s.root)
	c.findRoots()
	err := errors.Join(s.realFolders(c.Dir), realFolder(c.Scratch))
	if s.options.Mounted {
		c.Visible = s.root
		err = errors.Join(err, realFolder(c.OriginalOf(c.Top)))
	}
	return err
}

func (c *Copy) update(ctx context.Context) error {
	err := c.locate()
	if err == nil {
		_, err = c.sync(ctx, c.wasTidy && c.tree.Snapshot.glanced)
	}
	if err == nil {
		err = c.undoInstall()
	}
	if err == nil {
		err = c.layer(ctx)
	}
	if err != nil {
		return err
	}
	return c.mirrorRepositories()
}

// checkSize refuses a copy of too many bytes.
func (s *Shadow) checkSize(size int64) error {
	if limit := s.options.SizeLimit; limit > 0 && size > limit {
		return fmt.Errorf("the private copy of %s would take more than %d MB; "+
			"raise repair.max_copy_mb, or have git ignore large files that no check needs", s.root, limit>>20)
	}
	return nil
}

// Lost reports whether the shadow's folder has been deleted since the checkout,
// and the lock with it. What a check found there then means nothing.
func (c *Copy) Lost() bool {
	held, err := c.lock.Stat()
	now, nowErr := os.Stat(c.lock.Path())
	return err == nil && (nowErr != nil || !os.SameFile(held, now))
}

// Close releases the lock.
func (c *Copy) Close() {
	c.endAudit()
	_ = c.lock.Unlock()
}

// Remove deletes a file or folder from the copy. The next sync restores it if the project has it.
func (c *Copy) Remove(name string) error {
	root, err := os.OpenRoot(c.Dir) // no link leads the removal out of the copy
	if err != nil {
		return err
	}
	return errors.Join(root.RemoveAll(filepath.FromSlash(name)), root.Close())
}
