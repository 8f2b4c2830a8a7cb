package shadow

import (
	"os"
	"path/filepath"
)

// A link is the copy of one of the user's.
type link struct {
	path, target string
	// junction is set for a link to a folder on Windows, where any other kind needs a privilege.
	junction bool
}

// linkFor plans the copy of a link of the user's, which lies in the folder within.
func (c *Copy) linkFor(original, target, within string) link {
	l := link{path: c.shadow.inCopy(original), target: c.linkTarget(original, target, within)}
	if makeJunction == nil {
		return l
	}
	// The target's copy may not be there yet. A package that was removed leaves a junction to nowhere.
	if info, err := os.Stat(original); err != nil || info.IsDir() {
		l.junction = true
		if !filepath.IsAbs(l.target) {
			l.target = filepath.Join(filepath.Dir(l.path), l.target)
		}
	}
	return l
}

func (l link) isThere() bool {
	current, err := os.Readlink(l.path)
	return err == nil && current == l.target
}

// put makes the link, in place of whatever is there.
func (l link) put() error {
	if l.isThere() {
		return nil
	}
	if err := remove(l.path); err != nil {
		return err
	}
	if l.junction {
		return makeJunction(l.target, l.path)
	}
	return symlink(l.target, l.path)
}
