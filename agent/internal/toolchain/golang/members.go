package golang

import (
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/ignore"
)

// members goes by imports, since a module in a workspace can use another without requiring it.
func members(root string) toolchain.Graph {
	uses, _ := workspaceModules(root)
	nameOf := func(dir string) string { return modfile.ModulePath([]byte(toolchain.Read(dir, "go.mod"))) }
	var dirs []string
	modules := map[string]bool{}
	for _, use := range uses {
		dirs = append(dirs, filepath.Join(root, use))
		modules[nameOf(filepath.Join(root, use))] = true
	}
	return toolchain.GraphOf(root, dirs, func(dir string) (string, []string) {
		return nameOf(dir), importedModules(dir, modules)
	})
}

// importedModules lists those of some modules that the one in top imports from.
func importedModules(top string, modules map[string]bool) (used []string) {
	ignore.Walk(top, ignore.At(top, top), func(dir string, files []string) bool {
		if dir != top && slices.Contains(files, "go.mod") {
			return false
		}
		for _, name := range files {
			if !strings.HasSuffix(name, ".go") {
				continue
			}
			// A file that does not parse still gives the imports before its error.
			file, _ := parser.ParseFile(token.NewFileSet(), name, toolchain.Read(dir, name), parser.ImportsOnly)
			for _, spec := range file.Imports {
				module := strings.Trim(spec.Path.Value, "\"`")
				for !modules[module] && module != path.Dir(module) {
					module = path.Dir(module)
				}
				used = append(used, module)
			}
		}
		return true
	})
	slices.Sort(used)
	return slices.Compact(used)
}

// patternsOf returns the patterns for all packages of some modules.
func patternsOf(modules []string) (patterns []string) {
	for _, dir := range modules {
		patterns = append(patterns, "./"+path.Join(dir, "..."))
	}
	return patterns
}

// covered returns the patterns for what a check covers.
func (m module) covered(s *check.Session) []string {
	if s.Check.Members != nil {
		return patternsOf(s.Check.Members)
	}
	return m.patterns
}

// wanted returns those of some packages that lie in the modules which a check covers.
func (m module) wanted(s *check.Session, packages []*pkg) []*pkg {
	return slices.DeleteFunc(slices.Clone(packages), func(p *pkg) bool {
		return s.Check.Members != nil && !slices.Contains(s.Check.Members, m.uses.Owner(p.Dir))
	})
}
