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
	// Top is the user's repository, or else the project, and Original where it can still be read.
	Top, Original string
	// Mounts put private folders in the place of the user's. The outer ones come first.
	Mounts []Mount
	// Readable stay visible where their surroundings are hidden. Guarded stay
	// read-only even inside something Writable.
	Readable, Writable, Guarded []string
}

// A Mount shows the folder From in the place of At.
type Mount struct {
	At, From string
	// Work, an empty folder beside From, makes it an overlay: At shows through, and From takes the writes.
	Work string
}

// Args returns bubblewrap's arguments for the mount.
func (m Mount) Args() []string {
	if m.Work == "" {
		return []string{"--bind", m.From, m.At}
	}
	return []string{"--overlay-src", m.At, "--overlay", m.From, m.Work, m.At}
}

// covers reports whether a path lies under one of the plan's mounts.
func (p Plan) covers(path string) bool {
	return slices.ContainsFunc(p.Mounts, func(m Mount) bool { return config.Within(m.At, path) })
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
		readable = append(readable, inTemporary(temporary, append(pathsIn(env), p.Top))...)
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
		} else if !p.covers(m.path) {
			args = append(args, m.option, m.path, m.path)
		}
	}
	for _, m := range p.Mounts {
		args = append(args, m.Args()...)
	}
	for _, m := range mounts {
		replaced := slices.ContainsFunc(p.Mounts, func(private Mount) bool { return private.At == m.path })
		if (m.option == "--bind" || slices.Contains(guarded, m.path)) && p.covers(m.path) && !replaced {
			args = append(args, m.option, m.path, m.path) // a cache that is kept inside the repository
		}
	}
	// After the copy, which hides this place when the shadows are kept inside the repository.
	args = append(args, "--ro-bind", p.Top, p.Original)
	if len(p.Mounts) > 0 && p.Mounts[0].Work != "" {
		// The project's copy and the overlay of its repository are two file systems.
		args = append(args, "--setenv", "GIT_DISCOVERY_ACROSS_FILESYSTEM", "1")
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
