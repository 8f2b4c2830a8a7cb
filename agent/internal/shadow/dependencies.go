package shadow

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/internal/config"
)

// toolCaches are what tools write inside node_modules. They are left for the copy to have its own.
var toolCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro"}

// linkDependencies gives the copy each dependency folder as a real folder of
// links, one for each package. A single link would let a package manager empty
// the original, and would lead workspace packages back to the user's files.
func (c *Copy) linkDependencies() error {
	for _, dir := range c.tree.Snapshot.dependencies {
		if err := c.linkPackages(dir, 0); err != nil {
			return err
		}
	}
	return nil
}

func (c *Copy) linkPackages(dir string, depth int) error {
	farm := filepath.Join(c.Dir, dir)
	entries, _ := os.ReadDir(filepath.Join(c.shadow.root, dir)) // it may be being reinstalled
	if err := realFolder(farm); err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, e := range entries {
		name := filepath.Join(dir, e.Name())
		var err error
		switch wanted[e.Name()] = true; {
		case slices.Contains(toolCaches, e.Name()):
		case e.IsDir() && depth == 0 && (e.Name() == ".bin" || strings.HasPrefix(e.Name(), "@")):
			err = c.linkPackages(name, depth+1)
		default:
			err = relink(c.packageTarget(name, e), filepath.Join(c.Dir, name))
		}
		if err != nil {
			return err
		}
	}
	present, err := os.ReadDir(farm)
	for _, e := range present {
		if !wanted[e.Name()] && !slices.Contains(toolCaches, e.Name()) {
			err = errors.Join(err, remove(filepath.Join(farm, e.Name())))
		}
	}
	return err
}

// packageTarget returns where the copy's link for an entry of a dependency folder leads.
func (c *Copy) packageTarget(name string, e os.DirEntry) string {
	root := c.shadow.root
	if !e.IsDir() && !e.Type().IsRegular() {
		target := config.Canonical(filepath.Join(root, name))
		rel, _ := filepath.Rel(root, target)
		if !config.Within(root, target) {
			return target
		}
		// A workspace package, or its program, is the project's own source.
		if !slices.ContainsFunc(c.tree.Snapshot.dependencies, func(dir string) bool { return config.Within(filepath.Join(root, dir), target) }) {
			inCopy, _ := filepath.Rel(filepath.Dir(filepath.Join(root, name)), target)
			return inCopy
		}
		name = rel
	}
	return filepath.Join(c.Original, name)
}

func relink(target, link string) error {
	if current, err := os.Readlink(link); err == nil && current == target {
		return nil
	}
	if err := remove(link); err != nil {
		return err
	}
	return os.Symlink(target, link)
}

// Dependencies lists the project's dependency folders, as absolute paths of the user's.
func (c *Copy) Dependencies() (dirs []string) {
	for _, dir := range c.tree.Snapshot.dependencies {
		if info, err := os.Lstat(filepath.Join(c.shadow.root, dir)); err == nil && info.IsDir() {
			dirs = append(dirs, filepath.Join(c.shadow.root, dir))
		}
	}
	return dirs
}
