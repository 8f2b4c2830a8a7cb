package project

import (
	"os"
	"path/filepath"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

// A Finder knows projects by the manifests of its toolchains.
type Finder struct{ Toolchains toolchain.Set }

// Locate returns the root of the project that holds a file or folder: the folder
// of a settings file with checks of its own, or else that of the nearest
// manifest. folder is the editor's workspace folder, or empty.
func (f Finder) Locate(path, folder string) (root string, ok bool) {
	dir := config.Canonical(path)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	if file := f.settingsFile(dir, folder); file != "" && config.HasChecks(file) {
		return filepath.Dir(file), true
	}
	// A Go file under a folder with a package.json still belongs to the Go module above.
	own := slices.DeleteFunc(slices.Clone(f.Toolchains), func(t *toolchain.Toolchain) bool {
		return !slices.Contains(t.Extensions, filepath.Ext(path))
	})
	for _, toolchains := range []toolchain.Set{own, f.Toolchains} {
		if root, ok := f.nearestManifest(dir, toolchains); ok {
			return root, true
		}
	}
	// A script in the home folder must not make all of that a project.
	home, _ := os.UserHomeDir()
	home = config.Canonical(home)
	if len(own) > 0 && own[0].Loose && !config.Within(dir, home) {
		return dir, true
	}
	for _, above := range toolchain.InRepository(dir) {
		if !config.Within(above, home) && f.isLastResort(above) {
			return above, true
		}
	}
	return "", false
}

// isLastResort reports whether a folder is checked by its own Makefile or the like, and not only as the projects under it.
func (f Finder) isLastResort(dir string) bool {
	own := f.lastResortIn(dir, dir)
	return own != nil && slices.ContainsFunc(f.detect(dir), func(c check.Check) bool { return c.Group == own[0].Group })
}

// RootFor returns the root to open for a folder that a person named: that of the
// project which holds it, or else itself. Commands from the command line run in the folder itself.
func (f Finder) RootFor(dir string, options Options) string {
	if root, ok := f.Locate(dir, ""); ok && options.Flags["check"] == nil {
		return root
	}
	return dir
}

func (f Finder) nearestManifest(dir string, toolchains toolchain.Set) (root string, ok bool) {
	for len(toolchains) > 0 {
		unwanted := func(t *toolchain.Toolchain) bool { return !slices.Contains(toolchains, t) }
		if found := slices.DeleteFunc(f.toolchainsIn(dir), unwanted); len(found) > 0 {
			if found[0].Workspace != nil {
				return found[0].Workspace(dir), true
			}
			return dir, true
		}
		// A repository inside another project's folder is not part of that project.
		if exists(filepath.Join(dir, ".git")) || filepath.Dir(dir) == dir {
			break
		}
		dir = filepath.Dir(dir)
	}
	return "", false
}

// settingsFile returns the nearest project settings at or above dir. It looks
// no further up than the repository, the workspace folder or the manifest: a
// file beyond those may be anybody's.
func (f Finder) settingsFile(dir, folder string) string {
	top := dir
	repository, _ := ignore.Repository(dir)
	manifest, _ := f.nearestManifest(dir, f.Toolchains)
	for _, above := range []string{repository, folder, manifest} {
		if above != "" && config.Within(above, top) {
			top = above
		}
	}
	for ; ; dir = filepath.Dir(dir) {
		if file := filepath.Join(dir, config.ProjectFile); exists(file) {
			return file
		}
		if dir == top {
			return ""
		}
	}
}

// Projects lists the roots of the projects at and under a folder.
func (f Finder) Projects(folder string) []string {
	var roots []string
	marks := append(f.manifests(), config.ProjectFile)
	ignore.Walk(folder, ignore.At(folder, folder), func(dir string, files []string) bool {
		if notProjects(folder, dir) {
			return false
		}
		if dir == folder || slices.ContainsFunc(files, func(name string) bool { return slices.Contains(marks, name) }) {
			if root, ok := f.Locate(dir, folder); ok && !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
		return true
	})
	return roots
}

// notProjects reports whether the manifests under dir are somebody else's, or test data.
func notProjects(root, dir string) bool {
	return dir != root && filepath.Base(dir)[0] == '.' || toolchain.Foreign(root, dir)
}

func (f Finder) manifests() []string {
	var names []string
	for _, t := range f.Toolchains {
		names = append(names, t.Manifests...)
	}
	return names
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
