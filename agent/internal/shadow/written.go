package shadow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/internal/ignore"
	"selfrepair/internal/patch"
	"selfrepair/internal/safefile"
)

// Written runs a job, and returns what that changed among the copy's source files. What it wrote among the
// ignored files is removed, since no patch could bring that to the user, and a later check must not pass by it.
func (c *Copy) Written(job func() error) (patch.Patch, error) {
	before := c.stamps()
	err := job()
	after := c.stamps()
	var changes []patch.Change
	for name, now := range after {
		if was, existed := before[name]; existed && was == now {
			continue
		}
		if c.ignores(name) {
			err = errors.Join(err, c.Remove(name))
			continue
		}
		data, unreadable := safefile.Read(filepath.Join(c.Dir, name))
		text, existed := c.tree.Read(name)
		if err = errors.Join(err, unreadable); !existed || text != string(data) {
			changes = append(changes, patch.Change{Path: name, Before: text, After: string(data), Created: !existed})
		}
	}
	for name := range before {
		if _, stays := after[name]; !stays && !c.ignores(name) {
			if text, existed := c.tree.Read(name); existed {
				changes = append(changes, patch.Change{Path: name, Before: text, Deleted: true})
			}
		}
	}
	return patch.Of(changes...), err
}

// stamps has the size and the times of each regular file of the copy, outside the folders that belong to tools.
func (c *Copy) stamps() map[string][3]int64 {
	all := map[string][3]int64{}
	_ = fs.WalkDir(os.DirFS(c.Dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return nil
		}
		installed := slices.Contains(c.tree.Snapshot.dependencies, name)
		if e.IsDir() && (installed || ignore.Classify(filepath.Join(c.Dir, name)) != ignore.Ordinary) {
			return fs.SkipDir
		}
		if info, err := e.Info(); err == nil && info.Mode().IsRegular() {
			all[name] = [3]int64{info.Size(), info.ModTime().UnixNano(), stamp(info)}
		}
		return nil
	})
	return all
}

// ignores reports whether git would ignore a file, which the user need not have.
func (c *Copy) ignores(name string) bool {
	if f, known := c.want.file(name); known {
		return f.Ignored
	}
	root := c.shadow.root
	rules, below := ignore.At(root, root), "."
	for part := range strings.SplitSeq(name, "/") {
		below = join(below, part)
		if rules.Ignores(part, below != name) {
			return true
		}
		rules = rules.Enter(filepath.Join(root, below))
	}
	return false
}
