package slips

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"selfrepair/agent/internal/rewrite"
)

// A symbol names a declaration, in whichever check of its package it was met. One that may be declared for each
// platform goes by its names, and any other by its place.
type symbol struct {
	pkg, owner, name string
	at               rewrite.Place
}

func (p *program) symbolOf(object types.Object) symbol {
	if object.Pkg() != nil && object.Parent() == object.Pkg().Scope() {
		return symbol{pkg: object.Pkg().Path() + " " + object.Pkg().Name(), name: object.Name()}
	}
	if method, ok := object.(*types.Func); ok && method.Pkg() != nil && method.Signature().Recv() != nil {
		if owner, ok := types.Unalias(deref(method.Signature().Recv().Type())).(*types.Named); ok &&
			!types.IsInterface(owner) {
			return symbol{pkg: object.Pkg().Path() + " " + object.Pkg().Name(), owner: owner.Obj().Name(),
				name: object.Name()}
		}
	}
	return symbol{at: p.place(object.Pos())}
}

// declaredBy returns the symbol that a name declares. The type checker has none for a second declaration.
func (p *program) declaredBy(f *checkedFile, id *ast.Ident, around []ast.Node) (symbol, bool) {
	s := symbol{pkg: f.pkg.Path() + " " + f.pkg.Name(), name: id.Name}
	switch parent := around[len(around)-1].(type) {
	case *ast.FuncDecl:
		if parent.Recv != nil && len(parent.Recv.List) == 1 {
			s.owner, _, _ = strings.Cut(strings.TrimLeft(types.ExprString(parent.Recv.List[0].Type), "*"), "[")
		}
		return s, parent.Name == id
	case *ast.TypeSpec:
		return s, parent.Name == id && len(around) == 3
	case *ast.ValueSpec:
		return s, slices.Contains(parent.Names, id) && len(around) == 3
	case *ast.Field:
		return symbol{at: p.place(id.Pos())}, slices.Contains(parent.Names, id)
	}
	return s, false
}

// references returns those to the declarations at some places. For an interface's method they include its implementations.
func (p *program) references(targets []rewrite.Place) [][]rewrite.Reference {
	names := map[string]bool{}
	for _, t := range targets {
		if text, _ := p.tree.Read(t.Path); t.Offset < len(text) {
			names[Syntax.First(text[t.Offset:]).Text] = true
		}
	}
	all, declared := map[symbol][]rewrite.Reference{}, map[rewrite.Place]symbol{}
	methods := map[symbol]*types.Func{}
	var order []symbol
	for _, f := range p.mentioning(names) {
		ast.PreorderStack(f.File, nil, func(node ast.Node, around []ast.Node) bool {
			id, ok := node.(*ast.Ident)
			if !ok || !names[id.Name] {
				return true
			}
			r := rewrite.Reference{Place: p.place(id.Pos())}
			if s, declares := p.declaredBy(f, id, around); declares {
				r.Declares, declared[r.Place] = true, s
				all[s] = append(all[s], r)
				if method, ok := f.info.Defs[id].(*types.Func); ok && method.Signature().Recv() != nil &&
					methods[s] == nil {
					methods[s], order = method, append(order, s)
				}
			} else if object := f.info.Uses[id]; object != nil {
				// An embedded field has the name of its type.
				if field, ok := object.(*types.Var); ok && field.Embedded() {
					if named, ok := deref(field.Type()).(interface{ Obj() *types.TypeName }); ok {
						object, r.Member = named.Obj(), true
					}
				}
				all[p.symbolOf(object)] = append(all[p.symbolOf(object)], r)
			}
			return true
		})
	}
	found := make([][]rewrite.Reference, len(targets))
	for i, t := range targets {
		s, known := declared[t]
		if !known {
			continue
		}
		found[i] = all[s]
		for _, other := range order {
			if certainty, ok := implements(methods[other], methods[s]); ok {
				for _, r := range all[other] {
					r.Certainty = certainty
					found[i] = append(found[i], r)
				}
			}
		}
	}
	return found
}

// implements reports whether a method is the one by which its type has an interface's. The type may have a small
// interface of everyday types by chance, and then that is only likely.
func implements(method, wanted *types.Func) (rewrite.Certainty, bool) {
	if wanted == nil || method.Name() != wanted.Name() {
		return 0, false
	}
	face, ok := wanted.Signature().Recv().Type().Underlying().(*types.Interface)
	owner := deref(method.Signature().Recv().Type())
	if !ok || types.IsInterface(owner) || !satisfies(types.NewPointer(owner), face) {
		return 0, false
	}
	if face.NumMethods() == 1 && everyday[wanted.Name()] {
		return rewrite.Likely, true
	}
	return rewrite.Certain, true
}

// everyday are the methods that types have for the standard library's sake.
var everyday = map[string]bool{"String": true, "Error": true, "Close": true, "Read": true, "Write": true, "Len": true, "Reset": true}

// satisfies compares methods by how their types are written, since two checks of a package share no types.
func satisfies(t types.Type, face *types.Interface) bool {
	set := types.NewMethodSet(t)
	for wanted := range face.Methods() {
		own := set.Lookup(wanted.Pkg(), wanted.Name())
		if own == nil {
			return false
		}
		named, _ := wanted.Signature().Recv().Type().(*types.Named)
		if generic := named != nil && named.TypeParams().Len() > 0; !generic &&
			shapeOf(own.Type()) != shapeOf(wanted.Type()) {
			return false
		}
	}
	return true
}

func shapeOf(t types.Type) (shape string) {
	sig := t.(*types.Signature)
	for _, list := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range list.Variables() {
			shape += typeName(v.Type()) + ","
		}
		shape += ";"
	}
	return shape
}

func typeName(t types.Type) string {
	return strings.ReplaceAll(types.TypeString(t, nil), "interface{}", "any")
}
