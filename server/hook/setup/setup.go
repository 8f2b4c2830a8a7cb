// Package setup adds a hook to the file that git or a coding agent reads, and takes it out. The rest of the file stays.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
	"selfrepair/internal/lines"
	"selfrepair/internal/safefile"
	"selfrepair/server/hook"
)

// PreCommit is the name of git's hook.
const PreCommit = "pre-commit"

// Names lists the hooks.
func Names() []string {
	names := []string{PreCommit}
	for _, a := range hook.Agents {
		names = append(names, a.Name)
	}
	return names
}

// A format edits the text of one kind of file. An empty text is a file that has no reason to exist.
type format interface {
	add(text string) (string, error)
	remove(text string) (string, error)
	// empty is the text of such a file where it must stay, behind a link.
	empty() string
}

// A Place is the file in which a hook belongs.
type Place struct {
	File   string
	format format
	// mode is that of a new file.
	mode fs.FileMode
}

// Find returns the place of a hook for the repository or the project that holds dir.
func Find(ctx context.Context, name, dir string) (Place, error) {
	if name == PreCommit {
		return findScript(ctx, dir)
	}
	for _, a := range hook.Agents {
		if a.Name != name {
			continue
		}
		root := agent.RootFor(dir, agent.Options{})
		if home, err := os.UserHomeDir(); err == nil && root == config.Canonical(home) {
			return Place{}, fmt.Errorf("a hook in your home folder would run the checks of any folder that %s opens; "+
				"name a project's folder", a.Title)
		}
		return Place{File: filepath.Join(root, a.File), format: settings{a}, mode: 0o644}, nil
	}
	return Place{}, fmt.Errorf("there is no hook %q; the names are %s", name, strings.Join(Names(), ", "))
}

// Install adds the hook, and reports whether it was missing.
func (p Place) Install() (bool, error) {
	top, inRepository := ignore.Repository(filepath.Dir(p.File))
	if target, err := os.Readlink(p.File); err == nil && inRepository && !config.Within(config.Canonical(top), config.Canonical(p.File)) {
		return false, fmt.Errorf("%s is a link to %s, which other repositories may share; add the hook there yourself", p.File, target)
	}
	// Git passes over a script that cannot be run, and that is how one is turned off. Husky runs its own regardless.
	info, err := os.Stat(p.File)
	husky := filepath.Base(filepath.Dir(p.File)) == ".husky"
	if err == nil && p.mode&0o111 != 0 && info.Mode()&0o111 == 0 && info.Size() > 0 && !husky && runtime.GOOS != "windows" {
		return false, fmt.Errorf("%s is not executable, and so is turned off; make it executable or remove it first", p.File)
	}
	return p.edit(p.format.add, p.mode&0o111)
}

// Uninstall removes the hook, and reports whether it was there.
func (p Place) Uninstall() (bool, error) { return p.edit(p.format.remove, 0) }

// edit changes the file's text, and gives it some more permissions. A link stays a link.
func (p Place) edit(change func(string) (string, error), more fs.FileMode) (changed bool, _ error) {
	file, mode := config.Canonical(p.File), p.mode
	if info, err := os.Stat(file); err == nil {
		mode = info.Mode().Perm()
	}
	data, err := safefile.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	before, hasBOM := strings.CutPrefix(string(data), lines.BOM)
	if strings.Contains(before, "\x00") {
		return false, fmt.Errorf("%s was left as it is: it is binary or UTF-16, and must be text in UTF-8", p.File)
	}
	after, err := change(before)
	switch {
	case err != nil:
		return false, fmt.Errorf("%s was left as it is: %w", p.File, err)
	case after == before && mode|more == mode:
		return false, nil
	case after == before:
		return false, os.Chmod(file, mode|more)
	case after == "" && file == p.File:
		return true, os.Remove(file)
	case after == "":
		after = p.format.empty()
	}
	if hasBOM {
		after = lines.BOM + after
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return false, err
	}
	if err := safefile.Write(file, []byte(after)); err != nil {
		return false, err
	}
	return true, os.Chmod(file, mode|more)
}
