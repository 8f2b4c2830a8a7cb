// Package ignore says which parts of a project are not its source: what git
// ignores, installed dependencies, and tools' own folders.
package ignore

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"selfrepair/internal/lines"
	"selfrepair/internal/safefile"
)

// A Kind is what a folder is for.
type Kind int

// The kinds of folder.
const (
	Ordinary Kind = iota
	// Dependencies are installed by a package manager. They are never copied.
	Dependencies
	// Private folders belong to version control or to a tool's cache.
	Private
)

// ByName reports whether a folder's name alone says that it is not ordinary.
func ByName(name string) bool {
	return slices.Contains([]string{"node_modules", ".git", ".hg", ".svn", ".jj", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".gradle", ".next"}, name)
}

// Classify tells what the folder at an absolute path is for.
func Classify(dir string) Kind {
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	switch name := filepath.Base(dir); {
	case name == "node_modules":
		return Dependencies
	case ByName(name), name == "target" && (has("../pom.xml") || has("../Cargo.toml")):
		return Private
	case (name == "build" || name == ".kotlin") && (has("../build.gradle") || has("../build.gradle.kts")):
		return Private
	case has("pyvenv.cfg"):
		return Dependencies
	case has("CACHEDIR.TAG"), has("CMakeCache.txt") && !has("CMakeLists.txt"):
		return Private
	}
	return Ordinary
}

// Rules are the git ignore patterns in force in one folder. They are read from
// the files, never from git, which would run a repository's configured commands.
type Rules struct {
	folder   []string
	patterns []gitignore.Pattern
	sum      [sha256.Size]byte
}

// Sum is equal for rules that come from the same texts in the same folders.
func (r Rules) Sum() [sha256.Size]byte { return r.sum }

// At returns the rules in force in dir, a folder at or under root, with those
// that the folders above it set, up to its repository or else up to root.
func At(root, dir string) Rules {
	top, ok := Repository(dir)
	if !ok {
		top = root
	}
	r := Rules{}.read(filepath.Join(top, ".git", "info", "exclude")).read(filepath.Join(top, ".gitignore"))
	rel, _ := filepath.Rel(top, dir)
	for name := range strings.SplitSeq(rel, string(filepath.Separator)) {
		if name == "." {
			break
		}
		// A project kept in an ignored folder still has source.
		if r.Ignores(name, true) {
			return Rules{}.read(filepath.Join(dir, ".gitignore"))
		}
		top = filepath.Join(top, name)
		r = r.Enter(top)
	}
	return r
}

// Enter returns the rules in force in dir, a direct child of r's folder.
func (r Rules) Enter(dir string) Rules {
	return r.Below(filepath.Base(dir)).read(filepath.Join(dir, ".gitignore"))
}

// Below is Enter for a folder that does not exist yet.
func (r Rules) Below(name string) Rules {
	r.folder = append(slices.Clip(r.folder), name)
	return r
}

func (r Rules) read(file string) Rules {
	data, err := safefile.Read(file)
	if err != nil {
		return r
	}
	r.patterns, r.sum = slices.Clip(r.patterns), sha256.Sum256(slices.Concat(r.sum[:], []byte(file+"\x00"), data))
	for line := range strings.Lines(strings.TrimPrefix(string(data), lines.BOM)) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			r.patterns = append(r.patterns, gitignore.ParsePattern(line, r.folder))
		}
	}
	return r
}

// Ignores reports whether git would ignore an entry of r's folder.
func (r Rules) Ignores(name string, isDir bool) bool {
	return len(r.patterns) > 0 && gitignore.NewMatcher(r.patterns).Match(append(slices.Clip(r.folder), name), isDir)
}

// Patterns makes rules of lines such as a .gitignore has, for paths from a project's root.
func Patterns(all []string) (r Rules) {
	for _, line := range all {
		r.patterns = append(r.patterns, gitignore.ParsePattern(strings.TrimPrefix(filepath.ToSlash(strings.TrimSpace(line)), "./"), nil))
	}
	return r
}

// Cover reports whether some pattern matches a file, or a folder above it. No pattern takes another back.
func (r Rules) Cover(file string) bool {
	return slices.ContainsFunc(r.patterns, func(p gitignore.Pattern) bool { return p.Match(strings.Split(file, "/"), false) == gitignore.Exclude })
}

// Repository returns the nearest folder at or above dir that holds ".git".
func Repository(dir string) (string, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// Walk calls visit for dir, in which the rules are in force, and for every folder
// of source under it, parents first, with the folder's files that git does not
// ignore. When visit returns false, the folders under that one are left out.
func Walk(dir string, rules Rules, visit func(dir string, files []string) bool) {
	entries, _ := os.ReadDir(dir) // an unreadable folder is an empty one
	var files, folders []string
	for _, e := range entries {
		switch {
		case rules.Ignores(e.Name(), e.IsDir()):
		case e.IsDir():
			folders = append(folders, filepath.Join(dir, e.Name()))
		default:
			files = append(files, e.Name())
		}
	}
	if !visit(dir, files) {
		return
	}
	for _, folder := range folders {
		if Classify(folder) == Ordinary {
			Walk(folder, rules.Enter(folder), visit)
		}
	}
}
