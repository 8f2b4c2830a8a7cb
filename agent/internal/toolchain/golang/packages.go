package golang

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/toolchain/golang/slips"
	"selfrepair/internal/spell"
)

// A module is a Go module or workspace, as its checks address it.
type module struct {
	patterns []string
	env      []string
	// uses has the modules of a workspace as its keys.
	uses toolchain.Graph
}

func (m module) cmd(s *check.Session, args ...string) check.Cmd {
	flags := s.Check.Settings.Flags
	if args[0] == "list" {
		flags = slips.SelectingFlags(flags)
	}
	// Stamping a binary that is thrown away would only cost runs of git.
	return check.Cmd{Args: slices.Concat([]string{"go", args[0], "-buildvcs=false"}, flags, args[1:]), Env: m.env}
}

// A pkg is what `go list` says of a package. Dir is made relative to the project.
type pkg struct {
	ImportPath, Dir                    string
	Imports, TestImports, XTestImports []string
	GoFiles, CgoFiles                  []string
	TestGoFiles, XTestGoFiles          []string
	Module                             struct{ Path string }
}

// A graph is the project's packages, and which of them failed in this pass.
type graph struct {
	packages []*pkg
	// byDir has the import path of each one's folder.
	byDir map[string]string
	// broken packages do not compile, and brokenTests have test files that do not.
	broken, brokenTests map[string]bool
	// unloaded is set when the go command stopped before it compiled anything.
	unloaded bool
}

// graphOf returns the graph that the build check left for the later ones.
func graphOf(s *check.Session) *graph {
	key := "go packages in " + s.Check.Dir
	if s.Shared[key] == nil {
		s.Shared[key] = &graph{byDir: map[string]string{}, broken: map[string]bool{}, brokenTests: map[string]bool{}}
	}
	return s.Shared[key].(*graph)
}

func (m module) list(ctx context.Context, s *check.Session) ([]*pkg, check.Exit, error) {
	var out strings.Builder
	cmd := m.cmd(s, append([]string{"list", "-e", "-json=ImportPath,Dir,Module,Imports,TestImports,XTestImports,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles"}, m.covered(s)...)...)
	cmd.Stdout = func(line string) { out.WriteString(line) }
	exit, err := s.Exec(ctx, cmd)
	var packages []*pkg
	for decoder := json.NewDecoder(strings.NewReader(out.String())); ; {
		p := new(pkg)
		if decoder.Decode(p) != nil {
			return packages, exit, err
		}
		if dir, err := filepath.Rel(s.Tree.Root(), s.ToUserPaths(p.Dir)); err == nil {
			p.Dir = filepath.ToSlash(dir)
			packages = append(packages, p)
		}
	}
}

// owner returns the import path of the package that a file belongs to, or
// whose folder holds it, as with test data and embedded files.
func (g *graph) owner(file string) string {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if name, ok := g.byDir[dir]; ok || dir == "." {
			return name
		}
	}
}

// resembles reports whether an import path lies in the project's own module, or is within a slip of one that it uses.
func (g *graph) resembles(importPath string) bool {
	for _, p := range g.packages {
		if strings.HasPrefix(importPath, p.Module.Path+"/") {
			return true
		}
		for _, known := range append([]string{p.ImportPath}, p.Imports...) {
			if _, near := spell.Near(importPath, known); near {
				return true
			}
		}
	}
	return false
}

// dependents returns the packages in seeds and all that import them, however indirectly.
func (g *graph) dependents(seeds map[string]bool) map[string]bool {
	reached := maps.Clone(seeds)
	for grew := len(seeds) > 0; grew; {
		grew = false
		for _, p := range g.packages {
			if !reached[p.ImportPath] && anyIn(reached, p.Imports) {
				reached[p.ImportPath], grew = true, true
			}
		}
	}
	return reached
}

// testsReach reports whether a package or its tests use one in set.
func (p *pkg) testsReach(set map[string]bool) bool {
	return set[p.ImportPath] || anyIn(set, p.TestImports) || anyIn(set, p.XTestImports)
}

func anyIn(set map[string]bool, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return set[name] })
}

// sound returns the packages that compile along with all that their tests import.
func (g *graph) sound() []*pkg {
	if g.unloaded {
		return nil
	}
	blocked := g.dependents(g.broken)
	return slices.DeleteFunc(slices.Clone(g.packages), func(p *pkg) bool { return p.testsReach(blocked) })
}

// targets names packages on a command line, by pattern when they are all of them.
func (m module) targets(s *check.Session, packages []*pkg) []string {
	if len(packages) == len(m.wanted(s, graphOf(s).packages)) {
		return m.covered(s)
	}
	var names []string
	for _, p := range packages {
		// An import path comes from the project, and must not be read as a flag.
		if !strings.HasPrefix(p.ImportPath, "-") {
			names = append(names, p.ImportPath)
		}
	}
	return names
}
