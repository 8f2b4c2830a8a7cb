package shadow

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

const (
	// minAncestors is how many folders above a project stay reachable through "..".
	// Inside a repository, all of its folders do.
	minAncestors = 4
	maxSiblings  = 5000
)

// ancestors lists the folders above root that the shadow mirrors, outermost first.
func ancestors(root string) []string {
	repository, inRepository := ignore.Repository(root)
	var above []string
	for dir := root; filepath.Dir(dir) != dir; {
		dir = filepath.Dir(dir)
		if len(above) >= minAncestors && (!inRepository || !config.Within(repository, dir)) {
			break
		}
		above = append(above, dir)
	}
	slices.Reverse(above)
	return above
}

// copyDir is where the copy of the project's root lies.
func (s *Shadow) copyDir() string {
	above := ancestors(s.root)
	if s.options.Mounted || len(above) == 0 {
		return filepath.Join(s.home, "fs")
	}
	return filepath.Join(s.home, "fs", strings.TrimPrefix(s.root, above[0]))
}

// linkSiblings makes the copy's folder. Around it, links stand in
// for the original's neighbours, so that `replace ../x` and its kind resolve.
func (s *Shadow) linkSiblings() error {
	above := ancestors(s.root)
	mirror := filepath.Join(s.home, "fs")
	for i, dir := range above {
		next := s.root
		if i+1 < len(above) {
			next = above[i+1]
		}
		if err := linkEntries(dir, mirror, filepath.Base(next)); err != nil {
			return err
		}
		mirror = filepath.Join(mirror, filepath.Base(next))
	}
	return realFolder(mirror)
}

// linkEntries fills mirror with a link to each entry of dir but one.
func linkEntries(dir, mirror, except string) error {
	if err := realFolder(mirror); err != nil {
		return err
	}
	wanted := map[string]bool{}
	if f, err := os.Open(dir); err == nil {
		names, _ := f.Readdirnames(maxSiblings)
		_ = f.Close()
		for _, name := range names {
			// Through a link to .git, a check could change the user's repository.
			wanted[name] = name != except && name != ".git"
		}
	}
	present, err := os.ReadDir(mirror)
	if err != nil {
		return err
	}
	for _, e := range present {
		if !wanted[e.Name()] && e.Name() != except && (e.Name() != ".git" || !e.IsDir()) {
			if err := remove(filepath.Join(mirror, e.Name())); err != nil {
				return err
			}
		}
	}
	for name, linked := range wanted {
		if linked {
			// Windows allows links only in developer mode, and most projects need no neighbour.
			_ = relink(filepath.Join(dir, name), filepath.Join(mirror, name))
		}
	}
	return nil
}

// realFolder makes dir a folder that can be written, whatever was there. A link
// left by a check would otherwise lead later writes out of the shadow.
func realFolder(dir string) error {
	info, err := os.Lstat(dir)
	switch {
	case err != nil:
	case info.IsDir() && info.Mode().Perm()&0o700 == 0o700:
		return nil
	case info.IsDir():
		return os.Chmod(dir, 0o755)
	default:
		if err := os.Remove(dir); err != nil {
			return err
		}
	}
	return os.Mkdir(dir, 0o755)
}

// remove deletes a tree, even one whose folders a check made read-only.
func remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(dir string, e os.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(dir, 0o755)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// ToUserPaths rewrites the copy's paths in text to those of the user's own folders.
func (c *Copy) ToUserPaths(text string) string {
	mirror := filepath.Join(c.shadow.home, "fs")
	if !strings.Contains(text, filepath.Base(c.shadow.home)) {
		return text
	}
	if c.shadow.options.Mounted {
		return strings.NewReplacer(c.Original, c.shadow.root, c.Dir, c.shadow.root).Replace(text)
	}
	rel, _ := filepath.Rel(mirror, c.Dir)
	outermost := strings.TrimSuffix(strings.TrimSuffix(c.shadow.root, rel), string(filepath.Separator))
	text = strings.ReplaceAll(text, mirror, outermost)
	return strings.ReplaceAll(text, filepath.ToSlash(mirror), filepath.ToSlash(outermost))
}
