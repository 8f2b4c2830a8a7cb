package shadow

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

// A depth is how much the copy has of a path outside the project.
type depth int

const (
	absent depth = iota
	// wired is a tripwire in its place.
	wired
	// passage is a folder with nothing but the way to other places.
	passage
	// listed is a folder with a tripwire for each entry.
	listed
	// opened is a folder with its small files, and a tripwire for each other entry.
	opened
	whole
)

const (
	// minAncestors is how many folders above a project can be reached through "..", in a repository or not.
	minAncestors = 4
	// smallFolder is the number of entries up to which a folder costs too little to put off.
	smallFolder = 500
)

// places are what has to be copied, by the user's absolute paths.
type places map[string]depth

// deepen raises the depth of a path, and makes a way to it.
func (p places) deepen(path string, to depth) {
	p[path] = max(p[path], to)
	if parent := filepath.Dir(path); parent != path {
		p.deepen(parent, passage)
	}
}

// copyAround copies the dependency folders, and of what surrounds the project as much as its
// checks have ever reached for. Tripwires stand for the rest. Where those do not work, the
// whole repository is copied, and the small files above it.
func (c *Copy) copyAround(ctx context.Context, installed []string, sameState, wasQuiet bool) (quiet bool, err error) {
	s := c.shadow
	lazy := tripwiresWork(filepath.Join(s.home, "tripwire"))
	if c.reached[c.Top] < opened && c.Top != s.root {
		c.reached[c.Top] = s.depthFor(c.Top)
	}
	for dir, f := range c.want {
		for _, name := range f.links {
			c.linkTarget(filepath.Join(s.root, dir, name), f.files[name].Link, s.root)
		}
	}
	// A link in what is copied may lead to one more place.
	quiet = wasQuiet || !sameState
	var skipped []stop
	for count := -1; count != len(c.reached); {
		count = len(c.reached)
		m := &mirror{Copy: c, ctx: ctx, places: c.wanted(lazy), lazy: lazy, skipInstalled: sameState || wasQuiet}
		if err := m.run(installed); err != nil {
			return false, err
		}
		skipped, quiet = m.skipped, quiet && !m.changedInstalled.Load()
		c.tripwires, c.leftOut, c.repositories = m.tripwires, m.leftOut, m.repositories
	}
	if !maps.Equal(s.reached(), c.reached) {
		if err := store(s.cache("reached"), c.reached); err != nil {
			return false, err
		}
	}
	if !sameState && len(skipped) > 0 {
		c.startAudit(ctx, skipped)
	}
	return quiet, nil
}

// reached returns the places that checks and links have led to, and that still exist.
func (s *Shadow) reached() places {
	all := places{}
	load(s.cache("reached"), &all)
	maps.DeleteFunc(all, func(path string, _ depth) bool {
		_, err := os.Lstat(path)
		return err != nil
	})
	return all
}

func (c *Copy) wanted(lazy bool) places {
	s, all := c.shadow, places{}
	all.deepen(s.root, passage)
	for path, to := range c.reached {
		if !lazy && (path == c.Top || !under(path, s.root)) {
			to = whole
		}
		all.deepen(path, to)
	}
	for _, dir := range c.required {
		all.deepen(dir, whole)
	}
	for dir, up := s.root, 0; filepath.Dir(dir) != dir; up++ {
		if dir = filepath.Dir(dir); under(c.Top, dir) {
			all.deepen(dir, opened)
		} else if up < minAncestors && !s.options.Mounted {
			all.deepen(dir, listed)
			if !lazy && mayHoldSettings(dir) {
				all.deepen(dir, opened)
			}
		}
	}
	return all
}

// mayHoldSettings reports whether a folder above a project is small, and neither the home folder nor a shared one.
func mayHoldSettings(dir string) bool {
	home, _ := os.UserHomeDir()
	entries, _ := os.ReadDir(dir)
	shared := under(dir, config.Canonical(home)) || under(dir, config.Canonical(os.TempDir()))
	return !shared && len(entries) <= smallFolder
}

// depthFor is whole for a file, a small folder or installed packages, and else opened.
func (s *Shadow) depthFor(path string) depth {
	count := 0
	_ = filepath.WalkDir(path, func(dir string, e fs.DirEntry, err error) error {
		if count++; count > smallFolder {
			return fs.SkipAll
		}
		if err == nil && e.IsDir() && (dir == s.root || ignore.Classify(dir) != ignore.Ordinary) {
			return fs.SkipDir
		}
		return nil
	})
	if count > smallFolder {
		return opened
	}
	return whole
}

// tripwiresWork tries one. A file system that keeps no access times has none.
var tripwiresWork = func(probe string) bool {
	err := setTripwire(probe)
	_, _ = os.Stat(probe)
	return err == nil && tripped(probe)
}

// Complained takes a failed command's log, in the user's paths. Where tripwires do
// not work, a neighbour that it names counts as reached for.
func (c *Copy) Complained(log string) {
	c.complaining.Lock()
	defer c.complaining.Unlock()
	c.giveUpOverlays(log)
	c.leftOut = slices.DeleteFunc(c.leftOut, func(path string) bool {
		relative := filepath.Join("..", filepath.Base(path))
		named := slices.ContainsFunc([]string{path, relative, filepath.ToSlash(relative)}, func(name string) bool {
			_, rest, found := strings.Cut(log, name)
			return found && endsName(rest)
		})
		if named {
			c.tripwires = append(c.tripwires, path)
		}
		return named
	})
}

func tripped(tripwire string) bool {
	info, err := os.Lstat(tripwire)
	return err != nil || !untripped(info)
}

// Missed reports whether a command has reached for something that was not copied yet.
// What the checks found then means nothing. The next checkout has it.
func (c *Copy) Missed() bool {
	c.noting.Lock()
	defer c.noting.Unlock()
	s, before := c.shadow, len(c.tripwires)
	c.tripwires = slices.DeleteFunc(c.tripwires, func(path string) bool {
		if !tripped(s.inCopy(path)) {
			return false
		}
		// A large folder is taken in two steps, since a check often wants one part of it.
		parent := filepath.Dir(path)
		if c.reached[path] == absent && (c.reached[parent] != opened || parent == c.Top) {
			c.reached[path] = s.depthFor(path)
		} else {
			c.reached[path] = whole
		}
		return true
	})
	if len(c.tripwires) < before && !c.Lost() {
		_ = os.Remove(s.cache("state"))
		c.missed = store(s.cache("reached"), c.reached) == nil
	}
	return c.missed
}

// linkTarget returns where the copy of a link leads: to the copy of its target, for which it makes a place.
// The link lies in the folder within, all of which is copied.
func (c *Copy) linkTarget(link, target, within string) string {
	s, from := c.shadow, filepath.Dir(link)
	if !filepath.IsAbs(target) && under(within, filepath.Join(from, target)) {
		return target
	}
	final := target
	if !filepath.IsAbs(target) {
		final = filepath.Join(from, target)
	}
	final = config.Canonical(final)
	place := final
	for dir := final; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "node_modules" {
			place = dir // a package needs those beside it
		}
	}
	if !inAny(c.roots, final) && (s.options.Mounted || place == final && isMachines(final)) {
		return target
	}
	if _, err := os.Lstat(place); err == nil && !under(s.root, final) {
		c.noting.Lock()
		c.reached[place] = max(c.reached[place], wired)
		c.noting.Unlock()
	}
	rel, _ := filepath.Rel(s.inCopy(from), s.inCopy(final))
	return rel
}

// isMachines reports whether a path is a device or an installed program, such as
// a virtualenv's interpreter. Neither would work as a copy.
func isMachines(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	inBin := slices.Contains([]string{"bin", "sbin"}, filepath.Base(filepath.Dir(path)))
	return !info.Mode().IsRegular() || inBin && info.Mode()&0o111 != 0
}

// ChangedAround calls found with each file and folder that has changed since the snapshot was taken,
// among those outside the project that checks may read. It passes over what git ignores.
func (s *Snapshot) ChangedAround(found func(path string)) {
	look := func(path string) {
		if info, err := os.Lstat(path); err == nil && stamp(info) > s.taken.UnixNano() {
			found(path)
		}
	}
	top := Top(s.Root)
	all := s.shadow.reached()
	maps.DeleteFunc(all, func(path string, _ depth) bool { return under(top, path) })
	for _, path := range s.outwardLinks() {
		all[path] = max(all[path], s.shadow.depthFor(path))
	}
	all[top] = whole
	for path, reach := range all {
		if info, err := os.Stat(path); err != nil || !info.IsDir() || ignore.Classify(path) != ignore.Ordinary {
			look(path)
			continue
		}
		ignore.Walk(path, ignore.At(path, path), func(dir string, files []string) bool {
			if dir == s.Root || slices.Contains(s.shadow.options.Skip, dir) {
				return false
			}
			look(dir)
			if under(dir, s.Root) {
				look(filepath.Join(dir, "node_modules"))
			}
			for _, name := range files {
				look(filepath.Join(dir, name))
			}
			return reach == whole
		})
	}
}

func (s *Snapshot) outwardLinks() (targets []string) {
	for dir, f := range s.folders {
		for _, name := range f.links {
			target := config.Canonical(filepath.Join(s.Root, dir, name))
			if !under(s.Root, target) && !isMachines(target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}
