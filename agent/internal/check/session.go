package check

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/sandbox"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/config"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
)

// A Session is what a check has to work with during one pass.
type Session struct {
	// Probing is set while Missing looks for the tools.
	Probing bool
	// Tree is what the copy holds.
	Tree *shadow.Tree
	// Copy is the locked shadow.
	Copy  *shadow.Copy
	Scope Scope
	// Hidden names the environment variables that commands must not see.
	Hidden []string
	// Env adds NAME=value pairs to every command.
	Env []string
	// IsCache, when set, reports whether a path names a cache, which commands share with the user wherever it lies.
	IsCache func(path string) bool
	// Sandbox is nil where commands run in the plain copy.
	Sandbox *sandbox.Plan
	// Barrier, when set, limits where commands in the plain copy may write.
	Barrier *sandbox.Barrier
	// StandIn, when set, runs in place of every process and returns its exit
	// status, so that tests can give the readers any output.
	StandIn func(ctx context.Context, c Cmd, stdout, stderr io.Writer) int

	// Classify sets the category and the symbol of a problem whose reader knows no language.
	Classify func(p *problem.Problem, read func(file string) (string, bool))
	// Check is the one that is running, and Earlier the report so far.
	Check   Check
	Earlier *problem.Report
	// Shared lets the checks of one toolchain hand on what they learned.
	Shared map[string]any

	stopped string
	byName  map[string][]string
}

// Path returns the absolute path at which commands see a project file or folder.
func (s *Session) Path(name string) string { return filepath.Join(s.Copy.Visible, name) }

// Made returns the absolute path at which selfrepair finds what a command wrote in the project.
func (s *Session) Made(name string) string { return filepath.Join(s.Copy.Dir, name) }

// Scratch returns a folder for a tool's own outputs that lasts between checks.
// Commands see it at the same path. Each folder of the project has its own.
func (s *Session) Scratch(tool string) string {
	sum := sha256.Sum256([]byte(s.Check.Dir))
	dir := filepath.Join(s.Copy.Scratch, fmt.Sprintf("%s-%x", tool, sum[:4]))
	// Through a link that a check left, selfrepair would write and delete outside the sandbox.
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		_ = os.Remove(dir)
	}
	_ = os.MkdirAll(dir, 0o755) // the tool says so if it cannot write there
	return dir
}

// Resolve turns a file name from a tool's output, absolute or relative to the
// check's folder, into the path of a project file.
func (s *Session) Resolve(name string) (string, bool) {
	name = filepath.FromSlash(name)
	if !filepath.IsAbs(name) {
		name = filepath.Join(s.Copy.Dir, s.Check.Dir, name)
	}
	for _, root := range []string{s.Copy.Dir, s.Tree.Root()} {
		if rel, err := filepath.Rel(root, name); err == nil && filepath.IsLocal(rel) {
			rel = filepath.ToSlash(rel)
			f, ok := s.Tree.Stat(rel)
			if ok && f.Link == "" {
				return rel, true
			}
			// The name may lead through a link to another file of the project.
			if target := config.Canonical(filepath.Join(s.Copy.Dir, rel)); target != filepath.Join(s.Copy.Dir, rel) && config.Within(s.Copy.Dir, target) {
				return s.Resolve(target)
			}
		}
	}
	return "", false
}

// Find is Resolve for tools that print a name without its folder. It also
// accepts a name that ends exactly one path of the project.
func (s *Session) Find(name string) (string, bool) {
	if found, ok := s.Resolve(name); ok || filepath.IsAbs(name) {
		return found, ok
	}
	if s.byName == nil {
		s.byName = map[string][]string{}
		for _, file := range s.Tree.Paths() {
			s.byName[path.Base(file)] = append(s.byName[path.Base(file)], file)
		}
	}
	name = path.Clean(filepath.ToSlash(name))
	for strings.HasPrefix(name, "../") {
		name = name[3:]
	}
	found := ""
	for _, file := range s.byName[path.Base(name)] {
		if strings.HasSuffix("/"+file, "/"+name) {
			if found != "" {
				return "", false
			}
			found = file
		}
	}
	return found, found != ""
}

// Files lists the project's files under the check's folder, or under its members.
func (s *Session) Files() []string {
	dirs := s.Check.Members
	if dirs == nil {
		dirs = []string{s.Check.Dir}
	}
	return slices.DeleteFunc(s.Tree.Paths(), func(file string) bool {
		return !slices.ContainsFunc(dirs, func(dir string) bool {
			return dir == "." || strings.HasPrefix(file, dir+"/")
		})
	})
}

// Text returns a project file as the check saw it.
func (s *Session) Text(file string) string {
	if text, ok := s.Tree.Read(file); ok {
		return text
	}
	// The user has changed the file since; the copy has not.
	data, _ := safefile.Read(filepath.Join(s.Copy.Dir, file))
	return string(data)
}

// ToUserPaths rewrites the shadow's paths in a tool's words to the user's own.
func (s *Session) ToUserPaths(text string) string { return s.Copy.ToUserPaths(text) }
