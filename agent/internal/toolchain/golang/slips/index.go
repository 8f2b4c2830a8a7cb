package slips

import (
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// An importable is a package that a name could mean.
type importable struct {
	path, alias string
	cost        int
	members     *types.Scope
}

// What the project already imports under a name is the best evidence of what
// that name means. All of these cost less than a respelling.
const (
	importedBeside = iota
	importedElsewhere
	neverImported
)

// packagesNamed lists the packages that file could import as name: the
// project's own, the standard library's, and those of the modules it requires.
func (w *world) packagesNamed(name, file string) []importable {
	key := [2]string{path.Dir(file), name}
	if usable, known := w.named[key]; known {
		return usable
	}
	found := map[string]importable{}
	add := func(importPath, alias string, cost int) {
		if old, seen := found[importPath]; (!seen || cost < old.cost || cost == old.cost && alias == "") &&
			visible(importPath, w.importPath(file)) {
			found[importPath] = importable{path: importPath, alias: alias, cost: cost}
		}
	}
	for other, head := range w.headers() {
		if head.Name.Name == name {
			add(w.importPath(other), "", neverImported)
		}
		cost := importedElsewhere
		if path.Dir(other) == path.Dir(file) {
			cost = importedBeside
		}
		for _, spec := range head.Imports {
			if spec.Name != nil && spec.Name.Name == name {
				add(unquote(spec), name, cost)
			} else if spec.Name == nil && strings.Contains(strings.ReplaceAll(spec.Path.Value, "-", ""), name) &&
				likelyName(unquote(spec)) == name {
				add(unquote(spec), "", cost)
			}
		}
	}
	for _, importPath := range w.libraries()[name] {
		add(importPath, "", neverImported)
	}
	paths := slices.Sorted(maps.Keys(found))
	w.load(paths)
	var usable []importable
	for _, importPath := range paths {
		candidate := found[importPath]
		if pkg, err := w.Import(importPath); err == nil && cmp.Or(candidate.alias, pkg.Name()) == name {
			// math/rand/v2 has most of math/rand's names, and is rarely what code without an import meant.
			if _, major, _ := module.SplitPathVersion(importPath); major != "" && candidate.cost == neverImported {
				candidate.cost++
			}
			candidate.members = pkg.Scope()
			usable = append(usable, candidate)
		}
	}
	w.named[key] = usable
	return usable
}

// readHeaders parses the clause and the imports of each file of the module.
func (w *world) readHeaders() map[string]*ast.File {
	headers := map[string]*ast.File{}
	for _, file := range w.paths {
		if path.Ext(file) == ".go" && moduleOf(w.project.Tree, file) == w.dir && !unbuilt.MatchString(file) &&
			w.ctx.Err() == nil {
			text, _ := w.project.Tree.Read(file)
			headers[file], _ = parser.ParseFile(token.NewFileSet(), file, text, parser.ImportsOnly)
		}
	}
	return headers
}

var (
	unbuilt     = regexp.MustCompile(`(^|/)(vendor|testdata|[._][^/]*)/`)
	decorations = regexp.MustCompile(`^go-|[-.]go$|\.v\d+$`)
)

// likelyName guesses a package's name from its path.
func likelyName(importPath string) string {
	if prefix, major, _ := module.SplitPathVersion(importPath); strings.HasPrefix(major, "/") {
		importPath = prefix
	}
	return strings.ReplaceAll(decorations.ReplaceAllString(path.Base(importPath), ""), "-", "")
}

// visible applies Go's rule for internal packages.
func visible(importPath, from string) bool {
	i := strings.LastIndex("/"+importPath+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(from+"/", importPath[:i])
}

// readLibraries lists the packages of the standard library and of the required modules, by their likely names.
func (w *world) readLibraries() map[string][]string {
	var env map[string]string
	if json.Unmarshal([]byte(w.goCommand("env", "-json", "GOROOT", "GOMODCACHE")), &env) != nil {
		return nil
	}
	found := map[string][]string{}
	addPackages(found, filepath.Join(env["GOROOT"], "src"), "")
	for _, required := range w.mod.Require {
		escaped, _ := module.EscapePath(required.Mod.Path)
		version, _ := module.EscapeVersion(required.Mod.Version)
		if !required.Indirect && w.ctx.Err() == nil {
			addPackages(found, filepath.Join(env["GOMODCACHE"], escaped+"@"+version), required.Mod.Path)
		}
	}
	return found
}

// addPackages lists the import paths under a library's folder.
func addPackages(found map[string][]string, root, prefix string) {
	found[likelyName(prefix)] = append(found[likelyName(prefix)], prefix)
	root += string(filepath.Separator) // so that a root that is a link is followed
	_ = filepath.WalkDir(root, func(dir string, e fs.DirEntry, err error) error {
		if err != nil || !e.IsDir() || dir == root {
			return nil
		}
		if unbuilt.MatchString(e.Name()+"/") || e.Name() == "internal" || e.Name() == "cmd" {
			return fs.SkipDir
		}
		importPath := path.Join(prefix, filepath.ToSlash(dir[len(root):]))
		found[likelyName(importPath)] = append(found[likelyName(importPath)], importPath)
		return nil
	})
}
