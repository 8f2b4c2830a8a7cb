package agent

import (
	"os"
	"path/filepath"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

// Locate returns the root of the project that holds a file or folder: the folder
// of a settings file with checks of its own, or else that of the nearest
// manifest. folder is the editor's workspace folder, or empty.
func Locate(path, folder string) (root string, ok bool) {
	dir := config.Canonical(path)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	if file := settingsFile(dir, folder); file != "" && config.HasChecks(file) {
		return filepath.Dir(file), true
	}
	return nearestManifest(dir)
}

func nearestManifest(dir string) (root string, ok bool) {
	for {
		if found := toolchainsIn(dir); len(found) > 0 {
			if found[0].Workspace != nil {
				return found[0].Workspace(dir), true
			}
			return dir, true
		}
		// A repository inside another project's folder is not part of that project.
		if exists(filepath.Join(dir, ".git")) || filepath.Dir(dir) == dir {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}

// settingsFile returns the nearest project settings at or above dir. It looks
// no further up than the repository, the workspace folder or the manifest: a
// file beyond those may be anybody's.
func settingsFile(dir, folder string) string {
	top := dir
	repository, _ := ignore.Repository(dir)
	manifest, _ := nearestManifest(dir)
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
func Projects(folder string) []string {
	var roots []string
	marks := append(manifests(), config.ProjectFile)
	ignore.Walk(folder, ignore.At(folder, folder), func(dir string, files []string) bool {
		if dir != folder && notProjects(dir) {
			return false
		}
		if dir == folder || slices.ContainsFunc(files, func(name string) bool { return slices.Contains(marks, name) }) {
			if root, ok := Locate(dir, folder); ok && !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
		return true
	})
	return roots
}

// notProjects reports whether the manifests under dir are somebody else's, or test data.
func notProjects(dir string) bool {
	name := filepath.Base(dir)
	return name[0] == '.' || slices.Contains([]string{"vendor", "third_party", "testdata", "fixtures"}, name)
}

// detect returns the checks of the project at root. A root with no manifest of
// its own is checked as all of the outermost projects under it.
func detect(root string) []check.Check {
	var checks []check.Check
	ignore.Walk(root, ignore.At(root, root), func(dir string, _ []string) bool {
		if dir != root && notProjects(dir) {
			return false
		}
		rel, _ := filepath.Rel(root, dir)
		found := toolchainsIn(dir)
		for _, t := range found {
			for _, c := range t.Checks(root, filepath.ToSlash(rel)) {
				if rel != "." {
					c.Name += " (" + filepath.ToSlash(rel) + ")"
				}
				checks = append(checks, c)
			}
		}
		return len(found) == 0
	})
	return checks
}

func toolchainsIn(dir string) toolchain.Set {
	return slices.DeleteFunc(slices.Clone(all.Toolchains), func(t *toolchain.Toolchain) bool {
		return !slices.ContainsFunc(t.Manifests, func(name string) bool { return exists(filepath.Join(dir, name)) })
	})
}

func manifests() []string {
	var names []string
	for _, t := range all.Toolchains {
		names = append(names, t.Manifests...)
	}
	return names
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
