package shadow

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// BeginInstall must come before a command that may install packages. The next checkout then takes all of them away,
// even for the same tree, and even if this process is killed.
func (c *Copy) BeginInstall() error {
	c.installing = true
	if err := store(c.shadow.cache("installed"), true); err != nil {
		return err
	}
	return remove(c.shadow.cache("state"))
}

// Installed reports whether an install in this checkout has left something at a path of the user's.
func (c *Copy) Installed(path string) bool {
	if !c.installing {
		return false
	}
	places := []string{c.shadow.inCopy(path)}
	for _, m := range c.Mounts {
		if rel, _ := filepath.Rel(m.At, path); m.Work != "" && filepath.IsLocal(rel) {
			places = append(places, filepath.Join(m.From, rel))
		}
	}
	return slices.ContainsFunc(places, func(place string) bool {
		_, err := os.Lstat(place)
		return err == nil
	})
}

// undoInstall removes the dependency folders that the user does not have, which a sync takes for build outputs.
func (c *Copy) undoInstall() (err error) {
	var installed bool
	if load(c.shadow.cache("installed"), &installed); !installed {
		return nil
	}
	for dir := range c.want {
		name := join(dir, "node_modules")
		if !slices.Contains(c.tree.Snapshot.dependencies, name) {
			err = errors.Join(err, c.Remove(name))
		}
	}
	if err != nil {
		return err
	}
	return remove(c.shadow.cache("installed"))
}
