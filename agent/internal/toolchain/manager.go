package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A Manager is how a toolchain runs its package manager. Its commands have install scripts off.
type Manager struct {
	// Manifests and Locks are the names of the files that it writes. A project with no lock file is given none.
	Manifests, Locks []string
	// Listed returns the packages that a manifest names, each with whether the project imports it itself.
	Listed func(name, text string) map[string]bool
	// Cure returns the command that adds a need's packages or, without any, brings the lock file up to date.
	// It returns nil for a project whose manager is not one that selfrepair can run.
	Cure func(*shadow.Tree, Need) *Command
	// Install returns the command that installs what the tree's manifests in a folder ask for, where the
	// session's later commands find it. It is nil where the build tool does that by itself.
	Install func(tree *shadow.Tree, dir string) *Command
}

// A Command is one job for a package manager.
type Command struct {
	// Line is what a person would type, in the folder Dir of the project.
	Line, Dir string
	// Run does it in the copy. The session's check has the folder Dir.
	Run func(context.Context, *check.Session) error
}

func (c Command) String() string {
	if c.Dir == "." {
		return "`" + c.Line + "`"
	}
	return "`" + c.Line + "` in " + c.Dir
}

// A Need is what some problems ask of the package manager in one folder.
type Need struct {
	Toolchain *Toolchain
	Dir       string
	// Packages are those that the manifest lacks, and Dev is set if only tests import them.
	Packages []string
	Dev      bool
	// Conflicted are the lock files that have conflict markers.
	Conflicted []string
	Problems   []problem.Problem
}

// packageName keeps a name from the user's source from being a flag, a path, a URL or shell code.
var packageName = regexp.MustCompile(`^@?[A-Za-z0-9](/?[\w.~-])*$`)

// Needs groups the problems that a package manager may cure. checks are those that found them.
func (s Set) Needs(tree *shadow.Tree, checks []check.Check, problems []problem.Problem) (needs []Need) {
	for _, p := range problems {
		t, dir := s.managerFor(tree, checks, p)
		if t == nil || p.Package != "" && (!packageName.MatchString(p.Package) || strings.Contains(p.Package, "..")) {
			continue
		}
		i := slices.IndexFunc(needs, func(n Need) bool { return n.Toolchain == t && n.Dir == dir })
		if i < 0 {
			i, needs = len(needs), append(needs, Need{Toolchain: t, Dir: dir, Dev: true})
		}
		n := &needs[i]
		n.Problems = append(n.Problems, p)
		// Whatever the problem, some managers would resolve the conflict on the way, and nobody would be told.
		lock := Nearest(tree, dir, t.Manager.Locks...)
		if p.Category == problem.MergeConflict {
			lock = p.Path
		}
		if hasConflict(tree, lock) && !slices.Contains(n.Conflicted, lock) {
			n.Conflicted = append(n.Conflicted, lock)
		}
		if p.Package != "" {
			n.Packages = slices.Compact(slices.Sorted(slices.Values(append(n.Packages, p.Package))))
			n.Dev = n.Dev && s.IsTest(p.Path)
		}
	}
	// A lock file follows the manifests, so those come first.
	return slices.DeleteFunc(needs, func(n Need) bool {
		return n.Conflicted != nil && slices.ContainsFunc(tree.Paths(), func(file string) bool {
			return slices.Contains(n.Toolchain.Manager.Manifests, path.Base(file)) && hasConflict(tree, file)
		})
	})
}

// hasConflict reports whether git has left a conflict in a manifest or a lock file.
func hasConflict(tree *shadow.Tree, file string) bool {
	text, _ := tree.Read(file)
	return len(conflict.Regions(text)) > 0
}

// managerFor returns the toolchain whose manager may cure a problem, or nil, and the folder of the nearest manifest.
func (s Set) managerFor(tree *shadow.Tree, checks []check.Check, p problem.Problem) (*Toolchain, string) {
	var by check.Check
	if i := slices.IndexFunc(checks, func(c check.Check) bool { return c.Name == p.Check }); i >= 0 {
		by = checks[i]
	}
	for _, t := range s {
		var own bool
		switch {
		case t.Manager == nil:
		case p.Category == problem.MergeConflict:
			own = slices.Contains(t.Manager.Locks, path.Base(p.Path))
		case p.Category != problem.MissingDependency && p.Package == "":
		case s.IsSource(p.Path):
			own = slices.Contains(t.Extensions, path.Ext(p.Path))
		default:
			own = by.Group == "" || strings.HasPrefix(by.Group, t.Name+" ")
		}
		if !own {
			continue
		}
		from := path.Dir(p.Path)
		if p.Path == "" {
			from = cmp.Or(by.Dir, ".")
		}
		if file := Nearest(tree, from, t.Manager.Manifests...); file != "" {
			return t, path.Dir(file)
		}
	}
	return nil, ""
}

// Nearest returns the first file with one of the names in a folder of the tree or above it, or "".
func Nearest(tree *shadow.Tree, dir string, names ...string) string {
	for ; ; dir = path.Dir(dir) {
		for _, name := range names {
			if tree.Has(path.Join(dir, name)) {
				return path.Join(dir, name)
			}
		}
		if dir == path.Dir(dir) {
			return ""
		}
	}
}

// Installs returns the commands that bring the installed packages into step with a tree's patch.
func (s Set) Installs(tree *shadow.Tree) (all []Command) {
	for _, t := range s {
		m := t.Manager
		if m == nil || m.Install == nil {
			continue
		}
		var own []Command
		for _, c := range tree.Patch {
			name := path.Base(c.Path)
			listsOthers := slices.Contains(m.Manifests, name) && !c.Deleted && m.changesPackages(name, c.Before, c.After)
			if !listsOthers && !slices.Contains(m.Locks, name) {
				continue
			}
			lock := Nearest(tree, path.Dir(c.Path), m.Locks...)
			one := m.Install(tree, path.Dir(cmp.Or(lock, c.Path)))
			if one == nil || hasConflict(tree, c.Path) || hasConflict(tree, lock) {
				continue
			}
			if !slices.ContainsFunc(own, func(other Command) bool { return other.Dir == one.Dir }) {
				own = append(own, *one)
			}
		}
		all = append(all, own...)
	}
	return all
}

// changesPackages tells an edit to a manifest's dependencies from one to its scripts or settings.
func (m *Manager) changesPackages(name, before, after string) bool {
	was, now := m.Listed(name, before), m.Listed(name, after)
	naming := func(text string) []string {
		return slices.DeleteFunc(lines.Split(text), func(line string) bool {
			return !slices.ContainsFunc(slices.Collect(maps.Keys(now)), func(listed string) bool {
				return strings.Contains(strings.ReplaceAll(strings.ToLower(line), "_", "-"), listed)
			})
		})
	}
	return !maps.Equal(was, now) || !slices.Equal(naming(before), naming(after))
}

// Manage runs a package manager or a fixer. One that fails is an error, with the gist of what it said.
func Manage(ctx context.Context, s *check.Session, cmd check.Cmd) error {
	exit, err := s.Exec(ctx, cmd)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("it did not finish in time: %w", ctx.Err())
	case err == nil && exit.Code != 0:
		said := strings.Join(strings.Fields(exit.Log), " ")
		return fmt.Errorf("it exited with %d: %s", exit.Code, lines.Clip(said, 500))
	}
	return err
}

// Plain returns a command that runs just as a person would type it.
func Plain(dir string, env []string, args ...string) *Command {
	return &Command{Line: strings.Join(args, " "), Dir: dir, Run: func(ctx context.Context, s *check.Session) error {
		return Manage(ctx, s, check.Cmd{Args: args, Env: env})
	}}
}
