package slips

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/rewrite"
)

// Follows is Go's part in making uses follow a declaration.
func Follows(ctx context.Context, v rewrite.Versions) rewrite.Dialect {
	d := &dialect{Versions: v, trees: map[*rewrite.Source]*ast.File{}}
	modules := newModules(ctx, v.Now)
	world := sync.OnceValue(func() *world {
		files := modules.paths()
		return modules.worldOf(files[max(slices.IndexFunc(files,
			func(file string) bool { return path.Base(file) == "go.mod" }), 0)])
	})
	d.was = sync.OnceValue(func() *program { return newProgram(world(), v.Was.Tree) })
	d.now = sync.OnceValue(func() *program { return newProgram(world(), v.Now.Tree) })
	return rewrite.Dialect{
		References: func(targets []rewrite.Place) [][]rewrite.Reference { return d.was().references(targets) },
		Header:     d.header,
		Values: func(s rewrite.Site, p rewrite.Parameter) []rewrite.Value {
			return d.was().values(s.Was, p.Name, d.typeOf(p))
		},
		Basic:    d.basic,
		Rewriter: d.rewriter,
	}
}

type dialect struct {
	rewrite.Versions
	was, now func() *program
	trees    map[*rewrite.Source]*ast.File
}

// tree parses a source so that a position is its offset plus one.
func (d *dialect) tree(s *rewrite.Source) *ast.File {
	if d.trees[s] == nil {
		d.trees[s], _ = parser.ParseFile(token.NewFileSet(), s.Path, s.Text, parser.SkipObjectResolution)
	}
	return d.trees[s]
}

// nodes returns those around a token, the innermost first.
func (d *dialect) nodes(s *rewrite.Source, at int) []ast.Node {
	return (&version{file: d.tree(s)}).nodesAt(s.Tokens[at].Start)
}

func spanOf(s *rewrite.Source, node ast.Node) rewrite.Span {
	return rewrite.Span{From: s.Index(int(node.Pos()) - 1), To: s.Index(int(node.End()) - 1)}
}

func textOf(s *rewrite.Source, node ast.Node) string { return s.Of(spanOf(s, node)) }

// function returns the type of the function or the interface's method whose name is at a token, and any declaration.
func (d *dialect) function(s *rewrite.Source, name int) (*ast.FuncType, *ast.FuncDecl) {
	if nodes := d.nodes(s, name); len(nodes) > 1 {
		switch node := nodes[1].(type) {
		case *ast.FuncDecl:
			return node.Type, node
		case *ast.Field:
			fn, _ := node.Type.(*ast.FuncType)
			return fn, nil
		}
	}
	return nil, nil
}

func (d *dialect) header(s *rewrite.Source, name int) (sig rewrite.Signature, ok bool) {
	fn, decl := d.function(s, name)
	if fn == nil {
		return sig, false
	}
	if decl == nil {
		sig.Parameters = []rewrite.Parameter{{Receiver: true}}
	} else if own := fieldsOf(s, decl.Recv); len(own) == 1 {
		own[0].Receiver, sig.Parameters = true, own
	}
	sig.Parameters, sig.Results = append(sig.Parameters, fieldsOf(s, fn.Params)...), fieldsOf(s, fn.Results)
	sig.Open, sig.Generic = s.Index(int(fn.Params.Opening)-1), fn.TypeParams != nil
	return sig, true
}

func fieldsOf(s *rewrite.Source, list *ast.FieldList) (all []rewrite.Parameter) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		p := rewrite.Parameter{Type: textOf(s, field.Type), Item: len(all),
			Home: rewrite.Place{Path: s.Path, Offset: int(field.Pos()) - 1}}
		p.Rest = strings.HasPrefix(p.Type, "...")
		if p.Optional, p.Text = p.Rest, p.Type; len(field.Names) == 0 {
			all = append(all, p)
		}
		for _, id := range field.Names {
			p.Name, p.Text, p.Item, p.Home.Offset = id.Name, id.Name+" "+p.Type, len(all), int(id.Pos())-1
			all = append(all, p)
		}
	}
	return all
}

func (d *dialect) typeOf(p rewrite.Parameter) types.Type {
	return d.now().typeAt(strings.Replace(p.Type, "...", "[]", 1), p.Home)
}

func (d *dialect) basic(p rewrite.Parameter) bool {
	switch t := d.typeOf(p).(type) {
	case *types.Basic, *types.Alias, *types.Signature:
		return true
	case *types.Slice:
		_, plain := t.Elem().(*types.Basic)
		return plain
	}
	return p.Type == "error"
}

// A writer edits one draft.
type writer struct {
	*dialect
	draft *rewrite.Draft
	// needs has the packages that each file is to import, by their names.
	needs map[*rewrite.Source]map[string]string
	failures
}

func (d *dialect) rewriter(draft *rewrite.Draft) rewrite.Rewriter {
	w := &writer{dialect: d, draft: draft, needs: map[*rewrite.Source]map[string]string{}, failures: newFailures()}
	return rewrite.Rewriter{Blank: w.blank, Convert: w.convert, Results: w.results, Declare: w.declare,
		Indirect: w.indirect, Relocate: w.relocate, Borrow: w.borrow, Finish: w.finish}
}

// spell writes a parameter's type as a file must.
func (w *writer) spell(s *rewrite.Source, p rewrite.Parameter) string {
	t := w.typeOf(p)
	if t == nil || p.Home.Path == s.Path {
		return p.Type
	}
	text := types.TypeString(t, func(pkg *types.Package) string {
		return strings.TrimSuffix(w.qualifier(s, strings.TrimSuffix(pkg.Path(), "_test"), pkg.Name()), ".")
	})
	if p.Rest {
		return "..." + strings.TrimPrefix(text, "[]")
	}
	return text
}

// zero returns the value that a variable of a type starts with, or "".
func (w *writer) zero(s *rewrite.Source, p rewrite.Parameter) string {
	t := w.typeOf(p)
	if t == nil {
		return ""
	}
	if _, generic := t.(*types.TypeParam); generic {
		return "*new(" + p.Type + ")"
	}
	switch under := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return w.spell(s, p) + "{}"
	case *types.Basic:
		switch info := under.Info(); {
		case info&types.IsBoolean != 0:
			return "false"
		case info&types.IsString != 0:
			return `""`
		case info&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}

func (w *writer) blank(s rewrite.Site, p rewrite.Parameter) string {
	if t := w.typeOf(p); t == nil || typeName(t) != "context.Context" {
		return w.zero(s.Source, p)
	}
	if strings.HasSuffix(s.Path, "_test.go") || w.tree(s.Source).Name.Name == "main" {
		return w.qualifier(s.Source, "context", "context") + "Background()"
	}
	return w.qualifier(s.Source, "context", "context") + "TODO()"
}
