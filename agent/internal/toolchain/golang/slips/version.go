package slips

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ast/astutil"

	"selfrepair/agent/internal/rules"
)

// A fault is an error that the parser or the type checker found in a file.
type fault struct {
	offset, line int
	message      string
	// unused is set for an import, variable or label that nothing uses.
	unused bool
}

func (f fault) waits() int {
	if f.unused {
		return 1
	}
	return 0
}

// A version is one text of a file, parsed and type-checked in its package.
type version struct {
	*world
	path, text string
	// others are the package's other files, without their function bodies.
	others []*ast.File
	// corpus is read only when spelling or spacing elsewhere has to decide.
	corpus func() *rules.Corpus

	file   *ast.File
	parsed bool
	info   *types.Info
	pkg    *types.Package
	errors []fault
}

// open checks a file for the first time.
func (w *world) open(path, text string) *version {
	v := &version{world: w, path: path}
	v.others = w.siblings(path, text)
	v.corpus = sync.OnceValue(func() *rules.Corpus { return rules.ReadCorpus(w.in.Tree, path, []string{".go"}, Syntax) })
	return v.with(text)
}

// with checks another text of the same file.
func (v *version) with(text string) *version {
	next := &version{world: v.world, path: v.path, others: v.others, corpus: v.corpus, text: text}
	var err error
	next.file, err = parser.ParseFile(v.fset, v.path, text, parser.SkipObjectResolution|parser.ParseComments)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		for _, e := range list {
			next.errors = append(next.errors, fault{offset: e.Pos.Offset, line: e.Pos.Line, message: e.Msg})
		}
		next.errors = next.errors[:1] // the rest are mostly echoes of the first
		return next
	}
	next.parsed = true
	next.info = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{},
		Defs: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{}}
	next.pkg = v.check(v.importPath(v.path), append([]*ast.File{next.file}, v.others...), next.info, func(e types.Error) {
		if next.file.FileStart <= e.Pos && e.Pos <= next.file.FileEnd && !strings.HasPrefix(e.Msg, "\t") {
			at := v.fset.PositionFor(e.Pos, false)
			unused := e.Soft && strings.Contains(e.Msg, "not used")
			next.errors = append(next.errors, fault{at.Offset, at.Line, e.Msg, unused})
		}
	})
	slices.SortStableFunc(next.errors, func(a, b fault) int { return cmp.Compare(a.offset, b.offset) })
	return next
}

func (v *version) offset(pos token.Pos) int { return int(pos - v.file.FileStart) }

// nodesAt returns the nodes around an offset, innermost first.
func (v *version) nodesAt(offset int) []ast.Node {
	pos := v.file.FileStart + token.Pos(offset)
	nodes, _ := astutil.PathEnclosingInterval(v.file, pos, pos+1)
	return nodes
}

// wrongKind matches the errors of a name that means something, of a kind that cannot stand there.
var wrongKind = regexp.MustCompile(`is not a type|is not an expression|cannot call |without selector|must be called|\(value of type func`)

// unresolved returns the name at a fault and the nodes around it, if that name means nothing.
func (v *version) unresolved(e fault) (*ast.Ident, []ast.Node) {
	if !v.parsed || e.unused {
		return nil, nil
	}
	nodes := v.nodesAt(e.offset)
	id, ok := nodes[0].(*ast.Ident)
	if !ok || len(nodes) < 2 || v.info.Defs[id] != nil {
		return nil, nil
	}
	// The checker resolves another package's unexported name, and then objects to it.
	if used := v.info.Uses[id]; used != nil && (used.Pkg() == nil || used.Pkg() == v.pkg || used.Exported()) && !wrongKind.MatchString(e.message) {
		return nil, nil
	}
	return id, nodes[1:]
}
