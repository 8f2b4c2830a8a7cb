// Package sandbox isolates a check with bubblewrap. Checks run code that a
// model wrote, so they see the shadow at the project's own path, and can write
// to nothing else but temporary space and tool caches. Without bubblewrap, a
// Barrier keeps their writes to the same places.
package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/internal/config"
)

// A Plan says what one sandbox shows. All paths are absolute.
type Plan struct {
	// Strict also takes away the network, and all of the home folder that is not listed.
	Strict bool
	// Project is the user's folder, and Copy what is shown in its place.
	Project, Copy string
	// Original is where the user's folder can still be read.
	Original string
	// Overlays are the project's dependency folders, where writes are to be thrown away.
	Overlays []string
	// Readable stay visible where their surroundings are hidden. Guarded stay
	// read-only even inside something Writable.
	Readable, Writable, Guarded []string
}

// Args returns bubblewrap's arguments, up to the command, to run in dir with an environment.
func (p Plan) Args(dir string, env []string) []string {
	args := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--die-with-parent"}
	temporary := existing("/tmp", "/var/tmp")
	hidden := temporary
	home, _ := os.UserHomeDir()
	if home = config.Canonical(home); p.Strict {
		// A socket can be reached through a read-only mount, and these are where sockets live.
		hidden = slices.Concat(temporary, existing("/run", "/home"), slices.DeleteFunc(existing(home), func(d string) bool { return d == "/" }))
		args = append(args, "--unshare-all")
	}
	type mount struct{ option, path string }
	var mounts []mount
	for _, path := range hidden {
		mounts = append(mounts, mount{"--tmpfs", path})
	}
	// The user's PATH, not the check's, which a repository can set to any folder.
	readable := existing(slices.Concat(p.Readable, toolFolders(os.Getenv("PATH"), home))...)
	if !p.Strict {
		readable = append(readable, inTemporary(temporary, append(pathsIn(env), p.Project))...)
	} else if local := config.Canonical(filepath.Join(home, ".local")); slices.Contains(readable, local) {
		// It looks like one tool's installation, but holds every program's data, keyrings included.
		readable = append(slices.DeleteFunc(readable, func(path string) bool { return path == local }), local+"/bin", local+"/lib")
	}
	for _, path := range existing(readable...) {
		if slices.ContainsFunc(hidden, func(h string) bool { return config.Within(h, path) }) && !slices.Contains(hidden, path) {
			mounts = append(mounts, mount{"--ro-bind", path})
		}
	}
	for _, path := range existing(p.Writable...) {
		mounts = append(mounts, mount{"--bind", path})
	}
	guarded := slices.DeleteFunc(existing(p.Guarded...), func(path string) bool {
		return !slices.ContainsFunc(existing(p.Writable...), func(w string) bool { return config.Within(w, path) })
	})
	for _, path := range guarded {
		mounts = append(mounts, mount{"--ro-bind", path})
	}
	// A mount hides those under it, so the outer ones go first.
	slices.SortStableFunc(mounts, func(a, b mount) int { return cmp.Compare(a.path, b.path) })
	for _, m := range slices.Compact(mounts) {
		if m.option == "--tmpfs" {
			args = append(args, m.option, m.path)
		} else if !config.Within(p.Project, m.path) {
			args = append(args, m.option, m.path, m.path)
		}
	}
	args = append(args, "--bind", p.Copy, p.Project)
	for _, m := range mounts {
		if (m.option == "--bind" || slices.Contains(guarded, m.path)) && config.Within(p.Project, m.path) && m.path != p.Project {
			args = append(args, m.option, m.path, m.path) // a cache that is kept inside the project
		}
	}
	// After the copy, which hides this place when the shadows are kept inside the project.
	args = append(args, "--ro-bind", p.Project, p.Original)
	for _, path := range p.Overlays {
		args = append(args, "--overlay-src", path, "--tmp-overlay", path)
	}
	return append(args, "--setenv", "TMPDIR", "/tmp", "--chdir", dir, "--")
}

// existing returns the paths that exist, without links.
func existing(paths ...string) (found []string) {
	for _, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			found = append(found, resolved)
		}
	}
	return found
}

// pathsIn returns the absolute paths that an environment names.
func pathsIn(env []string) (paths []string) {
	for _, pair := range env {
		_, value, _ := strings.Cut(pair, "=")
		paths = append(paths, slices.DeleteFunc(filepath.SplitList(value), func(path string) bool { return !filepath.IsAbs(path) })...)
	}
	return paths
}

// inTemporary returns the outermost folder, under a temporary one, of each path
// there. A project or a tool that is kept in /tmp has neighbours that it needs.
func inTemporary(temporary, paths []string) (tops []string) {
	for _, path := range paths {
		for _, dir := range temporary {
			if rel, ok := strings.CutPrefix(filepath.Clean(path), dir+"/"); ok {
				first, _, _ := strings.Cut(rel, "/")
				tops = append(tops, filepath.Join(dir, first))
			}
		}
	}
	return tops
}

// toolFolders returns the folders of a PATH, each with the installation around it.
func toolFolders(search, home string) (folders []string) {
	for _, dir := range filepath.SplitList(search) {
		folders = append(folders, dir)
		prefix := filepath.Dir(dir)
		installation := len(existing(prefix+"/lib", prefix+"/libexec", prefix+"/versions", prefix+"/installs", prefix+"/pkg/tool")) > 0
		if installation && !config.Within(prefix, home) {
			folders = append(folders, prefix)
		}
	}
	return folders
}
