package shadow

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

const separator = string(filepath.Separator)

// Top returns the folder at which the copy of a project is rooted: its repository,
// unless it has none or that holds the whole home folder.
func Top(root string) string {
	top, ok := ignore.Repository(root)
	if home, err := os.UserHomeDir(); !ok || err == nil && config.Within(top, config.Canonical(home)) {
		return root
	}
	return top
}

// inCopy returns where the copy of a path of the user's lies. Every path has its place, so ".." means the same there.
func (s *Shadow) inCopy(path string) string {
	volume := filepath.VolumeName(path)
	return filepath.Join(s.home, "fs", strings.TrimSuffix(volume, ":"), path[len(volume):])
}

// OriginalOf returns where a check can read a path of the user's, which the copy may hide.
func (c *Copy) OriginalOf(path string) string {
	if rel, err := filepath.Rel(c.Top, path); err == nil && filepath.IsLocal(rel) && c.shadow.options.Mounted {
		return filepath.Join(c.shadow.home, "original", rel)
	}
	return path
}

// ToUserPaths rewrites the copy's paths in text to those of the user's own folders.
func (c *Copy) ToUserPaths(text string) string {
	if !strings.Contains(text, filepath.Base(c.shadow.home)) {
		return text
	}
	volume := filepath.VolumeName(c.Top)
	mirror := c.shadow.inCopy(volume)
	paths := strings.NewReplacer(c.OriginalOf(c.Top), c.Top, mirror, volume, filepath.ToSlash(mirror), volume)
	return paths.Replace(text)
}

// pathStart finds where an absolute path may start in a variable, a setting or a script: also after a flag or in a URL.
var pathStart = regexp.MustCompile(`(?:^|[^\w./\\~})-]|:/{2,3}|(?:^|[\s"'=])-[A-Za-z]+|:-)(/[^/]|[A-Za-z]:[\\/])`)

// pathEnds are the characters that end a path, unless it is known to go on.
const pathEnds = " \t\r\n\"'`:;,?#)]}"

// endsName reports whether the name of a file or folder ends where rest begins.
func endsName(rest string) bool { return rest == "" || strings.ContainsAny(rest[:1], pathEnds+`/\`) }

// ToCopyPaths rewrites, in text, the paths in the repository and in the local projects
// that it builds against to those at which checks see their copies.
func (c *Copy) ToCopyPaths(text string) string {
	if c.shadow.options.Mounted {
		return text
	}
	var out strings.Builder
	done := 0
	for _, match := range pathStart.FindAllStringSubmatchIndex(text, -1) {
		if start := match[2]; start >= done {
			if path, length := c.ownPath(text[start:]); length > 0 {
				out.WriteString(text[done:start] + c.shadow.inCopy(path))
				done = start + length
			}
		}
	}
	return out.String() + text[done:]
}

// ToCopyCommand is ToCopyPaths for a shell's text, which stays as it is if the copy's path would need quotes.
func (c *Copy) ToCopyCommand(text string) string {
	if strings.ContainsAny(c.shadow.home, " \t\n\"'`$%^&|;<>()[]{}*?#!") {
		return text
	}
	return c.ToCopyPaths(text)
}

// ownPath returns the copied path with which text starts, and the length of its spelling there, or 0.
func (c *Copy) ownPath(text string) (path string, length int) {
	startsWith := func(dir string) bool {
		rest, ok := strings.CutPrefix(text, dir)
		if !ok {
			rest, ok = strings.CutPrefix(text, filepath.ToSlash(dir))
		}
		return ok && endsName(rest)
	}
	if startsWith(c.shadow.home) {
		return "", 0
	}
	if i := slices.IndexFunc(c.roots, startsWith); i >= 0 {
		return c.roots[i], len(c.roots[i])
	}
	// The project may have been reached through a link.
	if end := strings.IndexAny(text, pathEnds); end >= 0 {
		text = text[:end]
	}
	if path = config.Canonical(text); filepath.IsAbs(text) && inAny(c.roots, path) && !under(c.shadow.home, path) {
		return path, len(strings.TrimRight(text, "/"))
	}
	return "", 0
}

// namesPaths matches the names of dotenv files and of editable installs, whose paths must lead into the copy.
var namesPaths = regexp.MustCompile(`^\.env($|rc$|[._-])|\.env$|\.pth$|\.egg-link$|^_+editable_.*\.py$`)

// under is config.Within for paths that are clean and absolute.
func under(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator || strings.HasSuffix(dir, separator))
}

func inAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return under(dir, path) })
}
