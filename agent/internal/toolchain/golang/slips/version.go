package slips

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"

	"golang.org/x/tools/go/ast/astutil"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A fault is an error that the type checker found. Its place is in the file as it was before any edits.
type fault struct {
	offset, line int
	message      string
}

// A version is one text of a file, parsed and type-checked in its package.
type version struct {
	*world
	*rules.File
	file *ast.File
	// parsed is unset where file is only what the parser could make of the text.
	parsed bool
	info   *types.Info
	pkg    *types.Package
	// faults are in order.
	faults []fault
	// used holds what the checked files refer to.
	used func() map[types.Object]bool
	// globals lists the names of the package, and Go's own.
	globals func() []string
}

// maxChecked is the size of a file above which only the functions that have a slip are type-checked.
const maxChecked = 64 << 10

// check type-checks the unit with some files in full, after edits to them.
func (u *unit) check(files map[string]*rules.File, edits patch.Edits) map[string]*version {
	all, versions := maps.Clone(u.heads), map[string]*version{}
	back := map[string]func(int) int{}
	for name, f := range files {
		text, err := patch.Apply(f.Text, edits[name])
		parsed, parseErr := parser.ParseFile(u.fset, name, text, parser.SkipObjectResolution|parser.ParseComments)
		if err != nil || u.ctx.Err() != nil {
			continue
		}
		v := &version{world: u.world, File: f, file: parsed, parsed: parseErr == nil}
		all[name], versions[name], back[name] = parsed, v, before(edits[name])
		dropBodies(parsed, func(fn *ast.FuncDecl) bool {
			focus := u.focus[name]
			i := sort.SearchInts(focus, back[name](v.offset(fn.Pos())))
			return len(text) > maxChecked && (i == len(focus) || focus[i] > back[name](v.offset(fn.End())))
		})
	}
	if len(versions) == 0 || u.ctx.Err() != nil {
		return nil
	}
	var parsed []*ast.File
	for _, name := range slices.Sorted(maps.Keys(all)) {
		parsed = append(parsed, all[name])
	}
	var info *types.Info
	if edits == nil {
		info = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{},
			Defs: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{}}
	}
	u.underTest = u.tested
	pkg := u.typeCheck(u.path, parsed, info, func(e types.Error) {
		at := u.fset.PositionFor(e.Pos, false)
		v := versions[at.Filename]
		if v == nil || strings.HasPrefix(e.Msg, "\t") {
			return
		}
		// An import may seem unused only because the code that uses it was left out.
		if decl, ok := v.declaration(at.Offset).(*ast.GenDecl); ok && decl.Tok == token.IMPORT && e.Soft {
			return
		}
		offset := back[at.Filename](at.Offset)
		v.faults = append(v.faults, fault{offset, lines.Of(v.Text, offset), e.Msg})
	})
	used := sync.OnceValue(func() map[types.Object]bool {
		objects := map[types.Object]bool{}
		for _, object := range info.Uses {
			objects[object] = true
		}
		return objects
	})
	globals := sync.OnceValue(func() []string { return append(pkg.Scope().Names(), types.Universe.Names()...) })
	for _, v := range versions {
		v.info, v.pkg, v.used, v.globals = info, pkg, used, globals
		slices.SortStableFunc(v.faults, func(a, b fault) int { return cmp.Compare(a.offset, b.offset) })
	}
	return versions
}

// before returns where an offset of the text after some edits was. What an edit wrote was at its start.
func before(edits []patch.Edit) func(offset int) int {
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b patch.Edit) int {
		return cmp.Compare(a.Start, b.Start)
	})
	starts, grown := make([]int, len(edits)), 0
	for i, e := range edits {
		starts[i] = e.Start + grown
		grown += len(e.New) - (e.End - e.Start)
	}
	return func(offset int) int {
		i := sort.SearchInts(starts, offset+1) - 1
		if i < 0 {
			return offset
		} else if past := offset - starts[i] - len(edits[i].New); past >= 0 {
			return edits[i].End + past
		}
		return edits[i].Start
	}
}

// dropBodies takes out function bodies, which cannot change what other code means and are most of a type check's cost.
func dropBodies(f *ast.File, drop func(*ast.FuncDecl) bool) {
	for _, decl := range f.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil && drop(fn) {
			fn.Body = nil
		}
	}
}

// between returns the faults in a range.
func (v *version) between(start, end int) []fault {
	index := func(offset int) int {
		return sort.Search(len(v.faults), func(i int) bool { return v.faults[i].offset >= offset })
	}
	return v.faults[index(start):index(end)]
}

// lineOf returns the faults in the line of an offset.
func (v *version) lineOf(offset int) []fault {
	start, end := lines.Span(v.Text, lines.Of(v.Text, offset))
	return v.between(start, end+1)
}

// faultAt finds a compiler's problem, which go/types may place elsewhere in its line.
func (v *version) faultAt(p problem.Problem) (fault, bool) {
	line := v.lineOf(p.Start)
	for _, fits := range []func(fault) bool{
		func(e fault) bool { return e.offset == p.Start },
		func(e fault) bool { return e.message == p.Message },
		func(fault) bool { return true },
	} {
		if i := slices.IndexFunc(line, fits); i >= 0 {
			return line[i], true
		}
	}
	return fault{}, false
}

func (v *version) offset(pos token.Pos) int { return int(pos - v.file.FileStart) }

// declaration returns the top-level declaration around an offset, or nil.
func (v *version) declaration(offset int) ast.Decl {
	decls := v.file.Decls
	i := sort.Search(len(decls), func(i int) bool { return v.offset(decls[i].End()) >= offset })
	if i == len(decls) || v.offset(decls[i].Pos()) > offset {
		return nil
	}
	return decls[i]
}

// nodesAt returns the nodes around an offset, innermost first.
func (v *version) nodesAt(offset int) []ast.Node {
	// The search would look at every declaration of the file.
	part := *v.file
	if decl := v.declaration(offset); decl != nil {
		part.Decls = []ast.Decl{decl}
	}
	pos := v.file.FileStart + token.Pos(offset)
	nodes, _ := astutil.PathEnclosingInterval(&part, pos, pos+1)
	return nodes
}

// unresolved returns the name at a fault and the nodes around it, if that name does not mean what its place needs.
func (s *suspect) unresolved() (*ast.Ident, []ast.Node) {
	nodes := s.in.nodesAt(s.offset)
	id, ok := nodes[0].(*ast.Ident)
	if !ok || len(nodes) < 2 {
		return nil, nil
	}
	// The name of an embedded field is a use of its type too.
	declared := s.in.info.Defs[id]
	if field, ok := declared.(*types.Var); declared != nil && (!ok || !field.Embedded()) {
		return nil, nil
	}
	// The checker resolves another package's unexported name, and then objects to it.
	used := s.in.info.Uses[id]
	reached := used != nil && (used.Pkg() == nil || used.Pkg() == s.in.pkg || used.Exported())
	if reached && s.Problem.Category != problem.WrongKind {
		return nil, nil
	}
	return id, nodes[1:]
}
