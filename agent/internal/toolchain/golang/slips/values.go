package slips

import (
	"go/token"
	"go/types"
	"slices"

	"selfrepair/agent/internal/rewrite"
)

// values lists what has a type at a place: the variables in scope, the nearest first, and then their fields.
func (p *program) values(at rewrite.Place, name string, wanted types.Type) (values []rewrite.Value) {
	f := p.file(at.Path)
	if f == nil || wanted == nil {
		return nil
	}
	face, _ := wanted.Underlying().(*types.Interface)
	fits := func(t types.Type) bool {
		return typeName(t) == typeName(wanted) || face != nil && face.NumMethods() > 0 && satisfies(t, face)
	}
	var parts []rewrite.Value
	for _, v := range variables(f, f.FileStart+token.Pos(at.Offset)) {
		global := v.Parent() == f.pkg.Scope()
		if fits(v.Type()) && (!global || v.Name() == name) {
			values = append(values, rewrite.Value{Text: v.Name(), Name: v.Name(), Typed: true, Own: true})
		}
		if global {
			continue
		}
		// A request or a command carries its context. A test has one only in newer versions of Go.
		if object, _, _ := types.LookupFieldOrMethod(v.Type(), true, f.pkg, "Context"); object != nil &&
			object.Pkg().Path() != "testing" {
			if sig, ok := object.Type().(*types.Signature); ok && sig.Params().Len() == 0 && sig.Results().Len() == 1 &&
				fits(sig.Results().At(0).Type()) {
				parts = append(parts, rewrite.Value{Text: v.Name() + ".Context()", Name: "Context", Typed: true,
					Own: len(values) == 0})
			}
		}
		if fields, ok := deref(v.Type()).Underlying().(*types.Struct); ok {
			for field := range fields.Fields() {
				if fits(field.Type()) && (field.Exported() || field.Pkg().Path() == f.pkg.Path()) {
					parts = append(parts, rewrite.Value{Text: v.Name() + "." + field.Name(), Name: field.Name(),
						Typed: true})
				}
			}
		}
	}
	return append(values, parts...)
}

// variables lists those in scope at a position, the nearest first.
func variables(f *checkedFile, pos token.Pos) (all []*types.Var) {
	inner := f.pkg.Scope().Innermost(pos)
	for scope := inner; scope != nil && scope != types.Universe; scope = scope.Parent() {
		var own []*types.Var
		for _, name := range scope.Names() {
			_, object := inner.LookupParent(name, pos)
			if v, ok := object.(*types.Var); ok && object == scope.Lookup(name) && v.Kind() != types.ResultVar {
				own = append(own, v)
			}
		}
		slices.SortFunc(own, func(a, b *types.Var) int { return int(b.Pos() - a.Pos()) })
		all = append(all, own...)
	}
	return all
}
