package shadow

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"selfrepair/agent/internal/sandbox"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

// findRoots lists the user's folders that checks get private versions of: the repository,
// and outside it the local projects and the linked dependency folders that the project needs.
func (c *Copy) findRoots() {
	s := c.shadow
	if s.options.Requires != nil {
		c.required = slices.DeleteFunc(s.options.Requires(), func(dir string) bool {
			return under(dir, s.root) || under(s.root, dir)
		})
	}
	for _, dir := range c.tree.Snapshot.dependencies {
		target := config.Canonical(filepath.Join(s.root, dir))
		if !under(s.root, target) && ignore.Classify(target) == ignore.Dependencies {
			c.required = append(c.required, target)
		}
	}
	slices.Sort(c.required)
	c.roots = []string{c.Top}
	for _, dir := range c.required {
		if info, err := os.Stat(dir); err == nil && info.IsDir() && !inAny(c.roots, dir) && !under(dir, c.Top) {
			c.roots = append(c.roots, dir)
		}
	}
}

// A turn is what one checkout tells the next of the layers.
type turn struct {
	State string
	// Quiet is set if the copied dependencies needed no change, and so probably need none next time.
	Quiet bool
}

// layer gives the checks private versions of what the snapshot does not hold: the dependency folders and
// all that is around the project. Those are overlays where the sandbox can mount them, and else copies.
func (c *Copy) layer(ctx context.Context) (err error) {
	s := c.shadow
	var installed []string
	for _, name := range c.tree.Snapshot.dependencies {
		dir := filepath.Join(s.root, name)
		if target, notLink := os.Readlink(dir); notLink == nil {
			err = errors.Join(err, c.linkFor(dir, target, s.root).put())
		} else if info, gone := os.Lstat(dir); gone == nil && info.IsDir() {
			installed = append(installed, dir)
			err = errors.Join(err, realFolder(s.inCopy(dir)))
		}
	}
	if err != nil {
		return err
	}
	// What a state's checks wrote among the dependencies stays until another state's turn.
	var last turn
	now := turn{State: fmt.Sprintf("%d %d %x", os.Getpid(), c.tree.Snapshot.taken.UnixNano(), c.want.key())}
	load(s.cache("state"), &last)
	_ = os.Remove(s.cache("state")) // layers that are half made are no state's
	if c.overlay(installed) {
		err = c.clearOverlays(now.State == last.State)
	} else {
		c.Mounts = nil
		for _, root := range c.roots {
			c.Mounts = append(c.Mounts, sandbox.Mount{At: root, From: s.inCopy(root)})
		}
		now.Quiet, err = c.copyAround(ctx, installed, now.State == last.State, last.Quiet)
	}
	if err != nil {
		return err
	}
	return store(s.cache("state"), now)
}

// overlay plans the mounts that show the user's folders under a layer for writes, and reports whether they work.
func (c *Copy) overlay(installed []string) bool {
	s := c.shadow
	around := slices.DeleteFunc(slices.Clone(c.roots), func(dir string) bool { return dir == s.root })
	var renames bool
	load(s.cache("renames"), &renames)
	if !s.options.Mounted || renames || inAny(around, s.home) {
		return false
	}
	add := func(kind string, dirs []string) {
		for _, dir := range dirs {
			layer := filepath.Join(s.home, "layers", fmt.Sprintf("%s-%.8x", kind, sha256.Sum256([]byte(dir))))
			c.Mounts = append(c.Mounts, sandbox.Mount{At: dir, From: layer, Work: layer + ".work"})
		}
	}
	add("around", around)
	c.Mounts = append(c.Mounts, sandbox.Mount{At: s.root, From: c.Dir})
	add("installed", installed)
	if len(c.Mounts) == 1 {
		return true
	}
	// Trying costs as much as a small check, so the answer is kept for an hour.
	var tried struct {
		Mounts string
		Work   bool
	}
	load(s.cache("overlays"), &tried)
	if mounts := fmt.Sprint(c.Mounts, time.Now().Unix()/3600); tried.Mounts != mounts {
		tried.Mounts = mounts
		tried.Work = s.options.CanMount != nil && c.clearOverlays(false) == nil && s.options.CanMount(c.Mounts)
		_ = store(s.cache("overlays"), tried)
	}
	return tried.Work
}

// crossDevice is how programs say that a rename was refused between two mounts, or of a folder in an overlay.
var crossDevice = regexp.MustCompile(`(?i)\bEXDEV\b|cross-device link`)

// giveUpOverlays has copies take their place from now on, if a failed command may have stumbled over them.
func (c *Copy) giveUpOverlays(log string) {
	isOverlay := func(m sandbox.Mount) bool { return m.Work != "" }
	if slices.ContainsFunc(c.Mounts, isOverlay) && crossDevice.MatchString(log) {
		c.noting.Lock()
		defer c.noting.Unlock()
		_ = os.Remove(c.shadow.cache("state"))
		c.missed = store(c.shadow.cache("renames"), true) == nil
	}
}

// clearOverlays throws away what checks wrote, except among the dependencies of the same state.
func (c *Copy) clearOverlays(sameState bool) (err error) {
	for _, m := range c.Mounts {
		if m.Work == "" {
			continue
		}
		err = errors.Join(err, os.MkdirAll(m.Work, 0o700), realFolder(m.From))
		for _, written := range list(m.From) {
			if !sameState || ignore.Classify(m.At) != ignore.Dependencies {
				err = errors.Join(err, remove(filepath.Join(m.From, written.Name())))
			}
		}
	}
	return err
}
