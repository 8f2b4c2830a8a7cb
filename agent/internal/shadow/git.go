package shadow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"selfrepair/agent/internal/git"
)

// mirrorRepositories gives the copy a repository of its own wherever the project
// has one, so that a build can ask git for its version and a test can commit
// without the user's repository changing. It has copies of the references and the
// index, and borrows the objects.
func (c *Copy) mirrorRepositories() error {
	tops := slices.Clone(c.repositories)
	for _, dir := range c.tree.Snapshot.repositories {
		tops = append(tops, filepath.Join(c.shadow.root, dir))
	}
	var err error
	for _, top := range tops {
		gitDir, common, _ := git.Dirs(top)
		err = errors.Join(err, c.mirrorRepository(gitDir, common, filepath.Join(c.shadow.inCopy(top), ".git")))
	}
	return err
}

// elsewhere matches the settings that would point git at the user's files, or run their programs.
var elsewhere = regexp.MustCompile(`(?im)^\s*(worktree|worktreeConfig|bare|fsmonitor|hooksPath)\s*=.*$`)

func (c *Copy) mirrorRepository(gitDir, common, mirror string) error {
	sources := map[string]string{"HEAD": filepath.Join(gitDir, "HEAD"), "index": filepath.Join(gitDir, "index")}
	shared, _ := fs.Glob(os.DirFS(gitDir), "sharedindex.*") // the rest of a split index
	for _, name := range shared {
		sources[name] = filepath.Join(gitDir, name)
	}
	for _, name := range []string{"refs", "reftable", "packed-refs", "shallow", "info/exclude", "config"} {
		_ = filepath.WalkDir(filepath.Join(common, name), func(path string, e fs.DirEntry, err error) error {
			if rel, _ := filepath.Rel(common, path); err == nil && e.Type().IsRegular() {
				sources[rel] = path
			}
			return nil
		})
	}
	if err := realFolder(mirror); err != nil {
		return err
	}
	// What a check added goes, and what is still as it was copied stays.
	err := filepath.WalkDir(mirror, func(path string, e fs.DirEntry, err error) error {
		switch rel, _ := filepath.Rel(mirror, path); {
		case err != nil:
			return err
		case e.IsDir():
			return realFolder(path)
		case sameTime(sources[rel], e):
			delete(sources, rel)
			return nil
		}
		return os.Remove(path)
	})
	if err != nil {
		return err // a link that is still there would lead the writes below astray
	}
	objects := c.OriginalOf(filepath.Join(common, "objects"))
	err = errors.Join(os.MkdirAll(filepath.Join(mirror, "refs"), 0o755), writeFile(filepath.Join(mirror, "objects", "info", "alternates"), []byte(objects+"\n")))
	for name, source := range sources {
		info, statErr := os.Stat(source)
		if statErr != nil || !info.Mode().IsRegular() {
			continue // the repository is new
		}
		data, readErr := os.ReadFile(source)
		if readErr != nil {
			continue // git is at work
		}
		if name == "config" {
			data = elsewhere.ReplaceAll(data, nil)
		}
		path := filepath.Join(mirror, name)
		err = errors.Join(err, writeFile(path, data), os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
	return err
}

func sameTime(source string, copied fs.DirEntry) bool {
	want, err := os.Stat(source)
	have, infoErr := copied.Info()
	return err == nil && infoErr == nil && have.Mode().IsRegular() && want.ModTime().Equal(have.ModTime())
}

// writeFile replaces even a folder, since the branch "fix" may follow the branch "fix/one".
func writeFile(path string, data []byte) error {
	return errors.Join(remove(path), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
}
