package slips

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

// nameMoves says what could stand in the place of a name that means nothing, and returns Go's own moves for it.
func (s *suspect) nameMoves() []rules.Move {
	id, around := s.unresolved()
	if id == nil {
		s.Name = lex.Token{}
		return nil
	}
	v := s.in
	s.Name = lex.Token{Kind: lex.Name, Text: id.Name, Start: v.offset(id.Pos())}
	s.Scope = append(s.Scope, v.namesFor(id, around)...)
	for scope := v.info.Scopes[v.file].Innermost(id.Pos()); scope != nil; scope = scope.Parent() {
		if scope == v.info.Scopes[v.file] || rules.Selected(s.Tokens, s.Index(s.Name.Start)) {
			break
		}
		for _, name := range scope.Names() {
			if object, ok := scope.Lookup(name).(*types.Var); ok && !v.used()[object] {
				s.Unused = append(s.Unused, lex.Token{Kind: lex.Name, Text: name, Start: v.offset(object.Pos())})
			}
		}
	}
	return v.qualifierMoves(id, around[0])
}

// qualifierMoves respells what a member is selected from, where a slip made it another name of
// the package and not that of an import.
func (v *version) qualifierMoves(id *ast.Ident, parent ast.Node) []rules.Move {
	selector, ok := parent.(*ast.SelectorExpr)
	if !ok || selector.Sel != id {
		return nil
	}
	x, ok := selector.X.(*ast.Ident)
	if !ok {
		return nil
	}
	return v.Respellings(x.Name, v.offset(x.Pos()), v.info.Scopes[v.file].Names())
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
				return slices.DeleteFunc(imported.Imported().Scope().Names(), func(name string) bool {
					return !token.IsExported(name)
				})
			}
		}
		return members(v.info.TypeOf(parent.X))
	case *ast.KeyValueExpr:
		if literal, ok := around[1].(*ast.CompositeLit); ok && parent.Key == id {
			if t := v.info.TypeOf(literal); t != nil {
				if _, isStruct := deref(t).Underlying().(*types.Struct); isStruct {
					return members(t)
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
	if _, alone := around[0].(*ast.ExprStmt); alone {
		names = []string{"return", "break", "continue", "fallthrough"}
	} else if _, call := around[0].(*ast.CallExpr); call {
		names = []string{"return"}
	}
	innermost := v.info.Scopes[v.file].Innermost(id.Pos())
	for scope := innermost; scope != nil; scope = scope.Parent() {
		if scope == v.pkg.Scope() {
			return slices.Concat(names, v.globals())
		}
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

// members lists the fields and methods of a type, with those that it embeds. It lists none
// while an embedded type is unknown: that is the slip, and the missing members only follow from it.
func members(of types.Type) (names []string) {
	seen := map[types.Type]bool{nil: true}
	for queue := []types.Type{of}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		t := deref(queue[0])
		if t == types.Typ[types.Invalid] {
			return nil
		}
		for _, receiver := range []types.Type{t, types.NewPointer(t)} {
			for method := range types.NewMethodSet(receiver).Methods() {
				names = append(names, method.Obj().Name())
			}
		}
		if s, ok := t.Underlying().(*types.Struct); ok {
			for field := range s.Fields() {
				names = append(names, field.Name())
				if field.Embedded() {
					queue = append(queue, field.Type())
				}
			}
		}
	}
	return names
}

func (v *version) replace(node ast.Node, text string) patch.Edit {
	return patch.Edit{Start: v.offset(node.Pos()), End: v.offset(node.End()), New: text}
}
