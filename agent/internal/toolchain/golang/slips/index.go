package slips

import (
	"cmp"
	"encoding/json"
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
	found := map[string]importable{}
	add := func(importPath, alias string, cost int) {
		if old, seen := found[importPath]; (!seen || cost < old.cost) && visible(importPath, w.importPath(file)) {
			found[importPath] = importable{path: importPath, alias: alias, cost: cost}
		}
	}
	for _, other := range w.paths {
		if path.Ext(other) != ".go" || moduleOf(w.in.Tree, other) != w.dir || unbuilt.MatchString(other) {
			continue
		}
		text, _ := w.in.Tree.Read(other)
		if !strings.Contains(text, name) {
			continue
		}
		head, _ := parser.ParseFile(token.NewFileSet(), other, text, parser.ImportsOnly)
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
			} else if spec.Name == nil && likelyName(unquote(spec)) == name {
				add(unquote(spec), "", cost)
			}
		}
	}
	for prefix, dir := range w.libraries() {
		for _, importPath := range packagesUnder(dir, prefix, name) {
			add(importPath, "", neverImported)
		}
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
	return usable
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

// libraries returns the folders of the standard library and of the required
// modules, by the prefix of their import paths.
func (w *world) libraries() map[string]string {
	if w.env == nil {
		w.env = map[string]string{}
		_ = json.Unmarshal([]byte(w.goCommand("env", "-json", "GOROOT", "GOMODCACHE")), &w.env)
	}
	if w.env["GOROOT"] == "" {
		return nil
	}
	dirs := map[string]string{"": filepath.Join(w.env["GOROOT"], "src")}
	for _, required := range w.mod.Require {
		escaped, _ := module.EscapePath(required.Mod.Path)
		version, _ := module.EscapeVersion(required.Mod.Version)
		if !required.Indirect {
			dirs[required.Mod.Path] = filepath.Join(w.env["GOMODCACHE"], escaped+"@"+version)
		}
	}
	return dirs
}

// packagesUnder lists the import paths under a library's folder that look like name.
func packagesUnder(root, prefix, name string) []string {
	var found []string
	if likelyName(prefix) == name {
		found = append(found, prefix)
	}
	root += string(filepath.Separator) // so that a root that is a link is followed
	_ = filepath.WalkDir(root, func(dir string, e fs.DirEntry, err error) error {
		if err != nil || !e.IsDir() || dir == root {
			return nil
		}
		if unbuilt.MatchString(e.Name()+"/") || e.Name() == "internal" || e.Name() == "cmd" {
			return fs.SkipDir
		}
		if importPath := path.Join(prefix, filepath.ToSlash(dir[len(root):])); likelyName(importPath) == name {
			found = append(found, importPath)
		}
		return nil
	})
	return found
}
