package slips

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"selfrepair/agent/internal/rules"
)

// recursionCost makes a function's own name the last thing that a misspelt call inside it means.
const recursionCost = 5

// nameMoves respells a name that means nothing as one that is in scope there.
func (v *version) nameMoves(e fault) []rules.Move {
	id, around := v.unresolved(e)
	if id == nil {
		return nil
	}
	moves := rules.Respellings(id.Name, v.offset(id.Pos()), v.namesFor(id, around))
	for _, node := range around {
		if fn, ok := node.(*ast.FuncDecl); ok {
			for i := range moves {
				if moves[i].Edits[0].New == fn.Name.Name {
					moves[i].Cost += recursionCost
				}
			}
		}
	}
	return moves
}

// namesFor lists what could stand in the place of id.
func (v *version) namesFor(id *ast.Ident, around []ast.Node) []string {
	switch parent := around[0].(type) {
	case *ast.SelectorExpr:
		if parent.Sel != id {
			break
		}
		if x, ok := parent.X.(*ast.Ident); ok {
			if imported, ok := v.info.Uses[x].(*types.PkgName); ok {
				return slices.DeleteFunc(imported.Imported().Scope().Names(), func(name string) bool { return !token.IsExported(name) })
			}
		}
		return members(v.info.TypeOf(parent.X), map[types.Type]bool{})
	case *ast.KeyValueExpr:
		if literal, ok := around[1].(*ast.CompositeLit); ok && parent.Key == id {
			if t := v.info.TypeOf(literal); t != nil {
				if _, isStruct := deref(t).Underlying().(*types.Struct); isStruct {
					return members(t, map[types.Type]bool{})
				}
			}
		}
	case *ast.BranchStmt:
		var labels []string
		for node := range ast.Preorder(around[len(around)-2]) {
			if labeled, ok := node.(*ast.LabeledStmt); ok {
				labels = append(labels, labeled.Label.Name)
			}
		}
		return labels
	}
	var names []string
	innermost := v.info.Scopes[v.file].Innermost(id.Pos())
	for scope := innermost; scope != nil; scope = scope.Parent() {
		for _, name := range scope.Names() {
			if _, visible := innermost.LookupParent(name, id.Pos()); visible != nil {
				names = append(names, name)
			}
		}
	}
	return names
}

func deref(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// members lists the fields and methods of a type, with those that it embeds.
func members(t types.Type, seen map[types.Type]bool) []string {
	if t == nil || seen[t] {
		return nil
	}
	seen[t] = true
	t = deref(t)
	var names []string
	for _, receiver := range []types.Type{t, types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			names = append(names, method.Obj().Name())
		}
	}
	if s, ok := t.Underlying().(*types.Struct); ok {
		for field := range s.Fields() {
			if names = append(names, field.Name()); field.Embedded() {
				names = append(names, members(field.Type(), seen)...)
			}
		}
	}
	return names
}
