package slips

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/tools/go/gcexportdata"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
)

// A world is one module, and the compiled packages that its files import.
type world struct {
	ctx     context.Context
	project *rules.Project
	modules *modules
	// dir is the module's folder in the project, and mod its go.mod, which may be empty.
	dir   string
	mod   *modfile.File
	paths []string

	fset *token.FileSet
	// exports holds the export data file of each package asked for, or "".
	exports  map[string]string
	imported map[string]*types.Package
	// underTest is the package that an external test imports, with its test-only names.
	underTest *types.Package
	// named remembers what packagesNamed found, by folder and name.
	named map[[2]string][]importable
	// headers and libraries are read once, and only for a missing import.
	headers   func() map[string]*ast.File
	libraries func() map[string][]string
}

// moduleOf returns the folder of the go.mod nearest to a file.
func moduleOf(tree *shadow.Tree, file string) string {
	dir := path.Dir(file)
	for dir != "." && !tree.Has(path.Join(dir, "go.mod")) {
		dir = path.Dir(dir)
	}
	return dir
}

// modules are those that a job has come upon.
type modules struct {
	ctx     context.Context
	project *rules.Project
	paths   func() []string
	worlds  map[string]*world
	units   map[unitKey]*unit
}

func newModules(ctx context.Context, project *rules.Project) *modules {
	return &modules{ctx, project, sync.OnceValue(project.Tree.Paths), map[string]*world{}, map[unitKey]*unit{}}
}

func (m *modules) worldOf(file string) *world {
	dir := moduleOf(m.project.Tree, file)
	if m.worlds[dir] != nil {
		return m.worlds[dir]
	}
	w := &world{ctx: m.ctx, project: m.project, modules: m, dir: dir, paths: m.paths(), fset: token.NewFileSet(),
		exports: map[string]string{}, imported: map[string]*types.Package{}, named: map[[2]string][]importable{}}
	w.headers, w.libraries, m.worlds[dir] = sync.OnceValue(w.readHeaders), sync.OnceValue(w.readLibraries), w
	text, _ := m.project.Tree.Read(path.Join(dir, "go.mod"))
	if w.mod, _ = modfile.ParseLax("go.mod", []byte(text), nil); w.mod == nil || w.mod.Module == nil {
		w.mod = &modfile.File{Module: &modfile.Module{}}
	}
	return w
}

// importPath returns the path of the package that holds a file of the module.
func (w *world) importPath(file string) string {
	return path.Join(w.mod.Module.Mod.Path, path.Dir(strings.TrimPrefix(file, w.dir+"/")))
}

// goCommand runs the go command in the module, and returns what it printed.
func (w *world) goCommand(args ...string) string {
	var out strings.Builder
	cmd := check.Cmd{Args: append([]string{"go"}, args...), Stdout: func(line string) { out.WriteString(line) }}
	if !slices.ContainsFunc(w.paths, func(file string) bool { return path.Base(file) == "go.work" }) {
		cmd.Env = []string{"GOWORK=off"}
	}
	// Without an answer the rules know less, and the real check still decides.
	_ = w.project.InShadow(w.ctx, w.dir, func(ctx context.Context, s *check.Session) error {
		_, err := s.Exec(ctx, cmd)
		return err
	})
	return out.String()
}

// SelectingFlags keeps those of the user's flags that decide which files are built, each as -name=value.
func SelectingFlags(flags []string) (kept []string) {
	for i, flag := range flags {
		name, value, joined := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if !joined && i+1 < len(flags) {
			value = flags[i+1]
		}
		if flag != name && (name == "tags" || name == "mod" || name == "modfile") {
			kept = append(kept, "-"+name+"="+value)
		}
	}
	return kept
}

// load finds the export data of packages, all in one run of the go command.
func (w *world) load(importPaths []string) {
	var missing []string
	for _, p := range importPaths {
		if _, asked := w.exports[p]; !asked && p != "C" && p != "unsafe" && module.CheckImportPath(p) == nil {
			if w.exports[p] = w.recall(p); w.exports[p] == "" {
				missing = append(missing, p)
			}
		}
	}
	if len(missing) == 0 {
		return
	}
	out := w.goCommand(slices.Concat([]string{"list", "-buildvcs=false", "-e", "-export", "-json=ImportPath,Export"},
		SelectingFlags(w.project.Flags), missing)...)
	for decoder := json.NewDecoder(strings.NewReader(out)); ; {
		var listed struct{ ImportPath, Export string }
		if decoder.Decode(&listed) != nil {
			return
		}
		if w.exports[listed.ImportPath] = listed.Export; w.group(listed.ImportPath) == 0 {
			standard.Store(w.standardKey(listed.ImportPath), listed.Export)
		}
	}
}

// standard remembers where the standard library's export data is, which spares a
// running server most runs of the go command. A stale entry can only cost a candidate.
var standard sync.Map

func (w *world) standardKey(importPath string) string {
	return fmt.Sprint(w.project.Tree.Root(), w.dir, w.project.Flags, importPath)
}

func (w *world) recall(importPath string) string {
	value, _ := standard.Load(w.standardKey(importPath))
	file, _ := value.(string)
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	return file
}

// Import implements types.Importer.
func (w *world) Import(importPath string) (*types.Package, error) {
	switch known := w.imported[importPath]; {
	case importPath == "unsafe":
		return types.Unsafe, nil
	case w.underTest != nil && w.underTest.Path() == importPath:
		return w.underTest, nil
	case known != nil && known.Complete():
		return known, nil
	}
	w.load([]string{importPath})
	f, err := os.Open(w.exports[importPath])
	if err != nil {
		return nil, fmt.Errorf("%s does not compile", importPath)
	}
	defer func() { _ = f.Close() }()
	//nolint:staticcheck // needed for Go before 1.28, harmless after
	data, err := gcexportdata.NewReader(bufio.NewReader(f))
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, w.fset, w.imported, importPath)
}

func (w *world) typeCheck(importPath string, files []*ast.File, info *types.Info,
	report func(types.Error)) *types.Package {
	var imports []string
	for _, f := range files {
		for _, spec := range f.Imports {
			imports = append(imports, unquote(spec))
		}
	}
	w.load(imports)
	if strings.HasSuffix(files[0].Name.Name, "_test") {
		importPath += "_test"
	}
	conf := types.Config{Importer: w, FakeImportC: true, Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok {
			report(e)
		}
	}}
	pkg, _ := conf.Check(importPath, w.fset, files, info)
	return pkg
}

func unquote(spec *ast.ImportSpec) string {
	importPath, _ := strconv.Unquote(spec.Path.Value)
	return importPath
}
