package slips

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

// recursionCost makes a function's own name the last thing that a misspelt call inside it means.
const recursionCost = 5

// nameMoves respells a name that means nothing as one that is in scope there.
func (v *version) nameMoves(e fault) []rules.Move {
	id, around := v.unresolved(e)
	if id == nil {
		return nil
	}
	names := v.namesFor(id, around)
	moves := append(rules.Respellings(id.Name, v.offset(id.Pos()), names), v.renameMoves(id, names)...)
	moves = append(moves, v.qualifierMoves(id, around[0])...)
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

// qualifierMoves respells what a member is selected from, where a slip made it another name of the package and not that of an import.
func (v *version) qualifierMoves(id *ast.Ident, parent ast.Node) []rules.Move {
	selector, ok := parent.(*ast.SelectorExpr)
	if !ok || selector.Sel != id {
		return nil
	}
	x, ok := selector.X.(*ast.Ident)
	if !ok {
		return nil
	}
	return rules.Respellings(x.Name, v.offset(x.Pos()), v.info.Scopes[v.file].Names())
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
	if _, alone := around[0].(*ast.ExprStmt); alone {
		names = []string{"return", "break", "continue", "fallthrough"}
	} else if _, call := around[0].(*ast.CallExpr); call {
		names = []string{"return"}
	}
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

func (v *version) replace(node ast.Node, text string) patch.Edit {
	return patch.Edit{Start: v.offset(node.Pos()), End: v.offset(node.End()), New: text}
}

// misdeclaredAmong looks past the best cure of one use: declaring the name anew, or
// binding it to another that is nearer, can look better and hide a misspelt declaration.
func (v *version) misdeclaredAmong(options []outcome) (rules.Candidate, bool) {
	first := slices.IndexFunc(options, func(o outcome) bool { return o.move.Meant != "" })
	for i, o := range options {
		// Respellings that tie are left as rivals.
		if o.move.Meant == "" || i > first && o.cost == options[first].cost {
			continue
		}
		if candidate, ok := v.misdeclared(o.move); ok {
			if i > first && v.corpus().Count(o.move.Typed) == 1 {
				candidate.Doubts = append(candidate.Doubts, "Another fix is as likely: "+options[0].move.Title+".")
			}
			return candidate, true
		}
	}
	return rules.Candidate{}, false
}

// misdeclared returns the candidate that respells a declaration, when that has the slip and not the use that a move respells.
func (v *version) misdeclared(move rules.Move) (rules.Candidate, bool) {
	if candidate, ok := v.miscasedLocal(move); ok {
		return candidate, true
	}
	// A declaration that is used anywhere is spelt as meant, and so is one outside the project.
	if move.Meant == "" || countWord(v.text, move.Meant) > 1 || !v.declares(move.Meant) {
		return rules.Candidate{}, false
	}
	// A plural is a word that somebody chose, and no slip.
	if move.Meant == move.Typed+"s" && !strings.HasSuffix(move.Typed, "s") {
		return rules.Candidate{}, false
	}
	step, ok := v.corpus().Misdeclared(move.Typed, move.Meant, v.in.Recent())
	candidate := rules.Candidate{Patch: step, Titles: []string{move.Meant + " → " + move.Typed}}
	if move.Meant[1:] == move.Typed[1:] && strings.EqualFold(move.Meant, move.Typed) && !v.declaresLocally(move.Meant) {
		candidate.Doubts = []string{"The patch takes " + move.Meant + " for a slip; you may instead have meant to change whether it is exported."}
	}
	return candidate, ok
}

// miscasedLocal respells a local declaration that nothing uses and that goes against
// Go's mixedCaps. The same word may well be spelt that way elsewhere, as a field is.
func (v *version) miscasedLocal(move rules.Move) (rules.Candidate, bool) {
	if !v.parsed || move.Meant == "" || !strings.EqualFold(move.Meant, move.Typed) {
		return rules.Candidate{}, false
	}
	pos := v.file.FileStart + token.Pos(move.Edits[0].Start)
	scope := v.info.Scopes[v.file].Innermost(pos)
	if scope == nil || strings.HasSuffix(v.text[:move.Edits[0].Start], ".") {
		return rules.Candidate{}, false
	}
	_, declared := scope.LookupParent(move.Meant, pos)
	if _, variable := declared.(*types.Var); !variable || declared.Parent() == v.pkg.Scope() || declared.Pkg() != v.pkg ||
		slices.Contains(slices.Collect(maps.Values(v.info.Uses)), declared) {
		return rules.Candidate{}, false
	}
	// Capitals sort first, so a name that has lost one sorts later.
	lostHump := move.Meant[0] == move.Typed[0] && move.Meant > move.Typed
	if token.IsExported(move.Typed) || !token.IsExported(move.Meant) && !lostHump || slices.Contains(rules.Renames(v.in.Recent(), Syntax)[move.Typed], move.Meant) {
		return rules.Candidate{}, false
	}
	at := v.offset(declared.Pos())
	return rules.Candidate{Titles: []string{move.Meant + " → " + move.Typed},
		Patch: patch.Of(patch.Change{Path: v.path, Before: v.text, After: v.text[:at] + move.Typed + v.text[at+len(move.Meant):]})}, true
}

func (v *version) declaresLocally(name string) bool {
	for id, object := range v.info.Defs {
		if id.Name == name && object != nil && object.Parent() != nil && object.Parent() != v.pkg.Scope() {
			return true
		}
	}
	return false
}

func countWord(text, word string) (n int) {
	for _, t := range Syntax.Code(text) {
		if t.Text == word {
			n++
		}
	}
	return n
}

// declares reports whether the project may declare a name: the file does, or the name's one occurrence elsewhere is no selector.
func (v *version) declares(name string) bool {
	for id := range v.info.Defs {
		if id.Name == name {
			return true
		}
	}
	if countWord(v.text, name) > 0 || types.Universe.Lookup(name) != nil {
		return false
	}
	for _, f := range v.corpus().Files {
		if i := slices.IndexFunc(f.Tokens, func(t lex.Token) bool { return t.Text == name }); i > 0 {
			return f.Tokens[i-1].Text != "."
		}
	}
	return false
}
