package slips

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
)

// A program is one version of a project's packages, type-checked from source as far as that goes. Each package has
// all of its files at once, its tests and those for other platforms too. The errors that this gives are passed over.
type program struct {
	// world has what the packages import from outside.
	*world
	tree *shadow.Tree
	// files are by folder, dirs the folders by import path, and importPaths the reverse.
	files             map[string][]string
	dirs, importPaths map[string]string

	parsed  map[string]*ast.File
	outline map[string]*types.Package
	checked map[string]*checkedFile
}

// A checkedFile is one with the types of its package.
type checkedFile struct {
	*ast.File
	pkg  *types.Package
	info *types.Info
}

func newProgram(w *world, tree *shadow.Tree) *program {
	p := &program{world: w, tree: tree, files: map[string][]string{}, dirs: map[string]string{},
		importPaths: map[string]string{},
		parsed:      map[string]*ast.File{}, outline: map[string]*types.Package{}, checked: map[string]*checkedFile{}}
	for _, file := range tree.Paths() {
		if dir := path.Dir(file); path.Ext(file) == ".go" && !unbuilt.MatchString(file) && !toolchain.Vendored(file) {
			if p.files[dir] == nil {
				p.importPaths[dir] = w.modules.worldOf(file).importPath(file)
				p.dirs[p.importPaths[dir]] = dir
			}
			p.files[dir] = append(p.files[dir], file)
		}
	}
	return p
}

func (p *program) parse(file string) *ast.File {
	if p.parsed[file] == nil {
		text, _ := p.tree.Read(file)
		p.parsed[file], _ = parser.ParseFile(p.fset, file, text, parser.SkipObjectResolution)
	}
	return p.parsed[file]
}

// packageName is that of a folder's files, apart from tests and programs that only sit there.
func (p *program) packageName(dir string) string {
	name := ""
	for _, file := range p.files[dir] {
		if own := p.parse(file).Name.Name; !strings.HasSuffix(own, "_test") && (name == "" || name == "main") {
			name = own
		}
	}
	return name
}

// sources returns the files of a package. Those that are built here come first, so their declarations count.
func (p *program) sources(dir, name string, tests bool) (built []*ast.File) {
	var others []*ast.File
	builder := p.builder(p.tree)
	for _, file := range p.files[dir] {
		if !tests && strings.HasSuffix(file, "_test.go") || p.parse(file).Name.Name != name {
			continue
		}
		if here, _ := builder.MatchFile(path.Split(file)); here {
			built = append(built, p.parse(file))
		} else {
			others = append(others, p.parse(file))
		}
	}
	return append(built, others...)
}

// preload finds all that some folders import from outside, in one run of the go command.
func (p *program) preload(dirs []string) {
	var outside []string
	seen := map[string]bool{}
	for ; len(dirs) > 0; dirs = dirs[1:] {
		if seen[dirs[0]] {
			continue
		}
		seen[dirs[0]] = true
		for _, file := range p.files[dirs[0]] {
			for _, spec := range p.parse(file).Imports {
				if dir, own := p.dirs[unquote(spec)]; own {
					dirs = append(dirs, dir)
				} else {
					outside = append(outside, unquote(spec))
				}
			}
		}
	}
	p.load(outside)
}

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(importPath string) (*types.Package, error) { return f(importPath) }

// typed checks some files. under, if set, is the package that they test from outside.
func (p *program) typed(importPath string, files []*ast.File, info *types.Info, under *types.Package) *types.Package {
	conf := types.Config{FakeImportC: true, IgnoreFuncBodies: info == nil, Error: func(error) {}}
	conf.Importer = importerFunc(func(wanted string) (*types.Package, error) {
		dir, own := p.dirs[wanted]
		switch {
		case under != nil && under.Path() == wanted:
			return under, nil
		case !own:
			return p.Import(wanted)
		case p.outline[dir] == nil && p.ctx.Err() == nil:
			p.outline[dir] = types.NewPackage(wanted, p.packageName(dir)) // a cycle ends here
			p.outline[dir] = p.typed(wanted, p.sources(dir, p.packageName(dir), false), nil, nil)
		}
		return p.outline[dir], p.ctx.Err()
	})
	pkg, _ := conf.Check(importPath, p.fset, files, info)
	return pkg
}

// file returns one with its types, or nil.
func (p *program) file(name string) *checkedFile {
	dir := path.Dir(name)
	if p.checked[name] != nil || !slices.Contains(p.files[dir], name) || p.ctx.Err() != nil {
		return p.checked[name]
	}
	p.preload([]string{dir})
	own, importPath := p.parse(name).Name.Name, p.importPaths[dir]
	var under *types.Package
	if tested, external := strings.CutSuffix(own, "_test"); external {
		if files := p.sources(dir, tested, true); len(files) > 0 {
			under = p.file(p.fset.File(files[0].FileStart).Name()).pkg
		}
		importPath += "_test"
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}}
	files := p.sources(dir, own, true)
	pkg := p.typed(importPath, files, info, under)
	for _, f := range files {
		p.checked[p.fset.File(f.FileStart).Name()] = &checkedFile{f, pkg, info}
	}
	return p.checked[name]
}

// mentioning returns the files that have one of some words, with their types.
func (p *program) mentioning(words map[string]bool) (found []*checkedFile) {
	var names, dirs []string
	for _, dir := range slices.Sorted(maps.Keys(p.files)) {
		for _, file := range p.files[dir] {
			text, _ := p.tree.Read(file)
			for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !lex.IsName(r) }) {
				if words[word] {
					names, dirs = append(names, file), append(dirs, dir)
					break
				}
			}
		}
	}
	p.preload(dirs)
	for _, name := range names {
		if f := p.file(name); f != nil {
			found = append(found, f)
		}
	}
	return found
}

func (p *program) place(pos token.Pos) rewrite.Place {
	at := p.fset.PositionFor(pos, false)
	return rewrite.Place{Path: at.Filename, Offset: at.Offset}
}

// typeAt evaluates a type where it is written. It is nil if that fails.
func (p *program) typeAt(text string, at rewrite.Place) types.Type {
	f := p.file(at.Path)
	if f == nil {
		return nil
	}
	value, err := types.Eval(p.fset, f.pkg, f.FileStart+token.Pos(at.Offset), text)
	if err != nil || !value.IsType() {
		return nil
	}
	return value.Type
}
