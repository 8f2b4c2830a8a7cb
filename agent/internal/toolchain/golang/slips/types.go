package slips

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
)

// operatorCost is below that of a respelling: `total = 0` with no total in sight
// declares it, and is no slip for totals.
const operatorCost = 6

// operatorMoves swaps "=", ":=" and "==" in the statement at an error.
func (v *version) operatorMoves(e fault) (moves []rules.Move) {
	swap := func(at token.Pos, from token.Token, to ...token.Token) {
		for i, other := range to {
			start := v.offset(at)
			move := v.Replace(fmt.Sprintf("%s → %s in line %d", from, other, e.line), start, start+len(from.String()),
				other.String())
			move.Cost = operatorCost + i
			moves = append(moves, move)
		}
	}
	for _, node := range v.nodesAt(e.offset) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			if e.offset <= v.offset(node.TokPos) && node.Tok == token.ASSIGN {
				swap(node.TokPos, node.Tok, token.DEFINE)
				moves[0].Concern = v.neededBeyond(node)
			} else if e.offset <= v.offset(node.TokPos) && node.Tok == token.DEFINE {
				swap(node.TokPos, node.Tok, token.ASSIGN)
			}
			return moves
		case *ast.RangeStmt:
			if e.offset <= v.offset(node.TokPos) && node.Tok == token.ASSIGN {
				swap(node.TokPos, node.Tok, token.DEFINE)
			}
			return moves
		case *ast.ExprStmt:
			// In `a == b || c`, the comparison that was meant as an assignment is the leftmost.
			var first *ast.BinaryExpr
			for binary, ok := node.X.(*ast.BinaryExpr); ok; binary, ok = binary.X.(*ast.BinaryExpr) {
				first = binary
			}
			if first != nil && first.Op == token.EQL {
				swap(first.OpPos, first.Op, token.ASSIGN, token.DEFINE)
			}
			return moves
		}
	}
	return moves
}

// neededBeyond doubts declaring a name in an assignment if code that would not see it lacks that name too.
// One declaration further out is then what is missing.
func (v *version) neededBeyond(assign *ast.AssignStmt) (c policy.Concern) {
	scope, lacking := v.pkg.Scope().Innermost(assign.Pos()), map[string]bool{}
	unbound := func(id *ast.Ident) bool { return v.info.ObjectOf(id) == nil && id.Name != "_" }
	for _, target := range assign.Lhs {
		if id, ok := target.(*ast.Ident); ok && unbound(id) {
			lacking[id.Name] = true
		}
	}
	for node := range ast.Preorder(v.declaration(v.offset(assign.Pos()))) {
		id, ok := node.(*ast.Ident)
		if ok && lacking[id.Name] && unbound(id) && scope != nil && (id.Pos() < assign.Pos() || !scope.Contains(id.Pos())) {
			return policy.Guess.Says(
				"The patch declares %s in several places; it may be one variable that is not declared yet.", id.Name)
		}
	}
	return c
}

const pointerCost = 8

// mark is the move that puts a "&" or a "*" before a node.
func (v *version) mark(title, mark string, node ast.Node) rules.Move {
	move := v.Replace(title, v.offset(node.Pos()), v.offset(node.Pos()), mark)
	move.Cost = pointerCost
	return move
}

// pointerMoves adds or removes a "&" or a "*" where a value and a pointer are mixed up. A complaint
// that is repeated in several places is about a declaration, and changing each use would hide that.
func (v *version) pointerMoves(e fault, repeated bool) (moves []rules.Move) {
	named := map[string]bool{}
	for _, m := range pointerType.FindAllStringSubmatch(e.message, -1) {
		named[m[1]] = true
	}
	operands := v.operandsAt(e.offset)
	for _, expr := range operands {
		// A value lacks the methods of its pointer.
		if t, ok := v.info.TypeOf(expr).(*types.Named); ok && types.NewMethodSet(t).Len() < t.NumMethods() {
			named[t.Obj().Name()] = true
		}
	}
	if len(named) == 0 && !strings.Contains(e.message, "*") {
		return nil
	}
	moves = v.declaredPointers(e, named)
	if repeated {
		return moves
	}
	const instead = "; the slip may instead be a * missing from a declaration."
	for _, expr := range operands {
		start, source := v.offset(expr.Pos()), types.ExprString(expr)
		if unary, ok := expr.(*ast.UnaryExpr); ok && unary.Op == token.AND || isStar(expr) {
			move := v.Replace("remove "+source[:1]+" from "+source, start, start+1, "")
			move.Cost, move.Concern = pointerCost, policy.Guess.Says(
				"The patch removes %s from %s%s", source[:1], source, instead)
			moves = append(moves, move)
			continue
		}
		moves = append(moves, v.mark("add & to "+lines.Clip(source, 30), "&", expr))
		moves = append(moves, v.atDeclaration(expr)...)
		t := v.info.TypeOf(expr)
		if t == nil || deref(t) == t {
			continue
		}
		move := v.mark("add * to "+lines.Clip(source, 30), "*", expr)
		if _, copies := deref(t).Underlying().(*types.Struct); copies {
			move.Concern = policy.Guess.Says(
				"The patch copies what %s points to%s", source, instead)
		} else if v.mayBeNil(expr) {
			move.Concern = policy.Guess.Says("The patch reads what %s points to, and nothing shows that it is never nil.", source)
		}
		moves = append(moves, move)
	}
	return moves
}

// mayBeNil reports whether a pointer is a field that its file neither follows nor tests for nil.
// A field is often made a pointer just so that it can be left unset.
func (v *version) mayBeNil(expr ast.Expr) bool {
	selector, ok := expr.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	if variable, ok := v.info.Uses[selector.Sel].(*types.Var); !ok || !variable.IsField() {
		return false
	}
	source := types.ExprString(expr)
	for node := range ast.Preorder(v.file) {
		if e, ok := node.(ast.Expr); ok && (isStar(e) || isComparison(e)) &&
			slices.Contains([]string{"*" + source, source + " != nil", source + " == nil"}, types.ExprString(e)) {
			return false
		}
	}
	return true
}

func isComparison(e ast.Expr) bool {
	binary, ok := e.(*ast.BinaryExpr)
	return ok && (binary.Op == token.EQL || binary.Op == token.NEQ)
}

// atDeclaration offers the mark that a variable's declaration may have lost. Adding
// one at its only use compiles too, and with & it silently changes a copy.
func (v *version) atDeclaration(expr ast.Expr) []rules.Move {
	id, _ := expr.(*ast.Ident)
	variable, ok := v.info.Uses[id].(*types.Var)
	if !ok || variable.Pos() < v.file.FileStart || variable.Pos() > v.file.FileEnd {
		return nil
	}
	add := func(mark string, to ast.Expr) []rules.Move {
		return []rules.Move{v.mark("add "+mark+" to the declaration of "+id.Name, mark, to)}
	}
	switch declared := v.nodesAt(v.offset(variable.Pos()))[1].(type) {
	case *ast.Field:
		return add("*", declared.Type)
	case *ast.AssignStmt:
		if len(declared.Lhs) == 1 && deref(variable.Type()) != variable.Type() {
			return add("*", declared.Rhs[0])
		} else if len(declared.Lhs) == 1 {
			return add("&", declared.Rhs[0])
		}
	}
	return nil
}

// maxDeclared is how many mentions of a type are tried as pointers.
const maxDeclared = 8

// pointerType matches a pointer's type as Go writes it.
var pointerType = regexp.MustCompile(`\*(?:[\w"/.]+\.)?(\w+)`)

// declaredPointers makes a pointer of a nearby mention of a type that an error is about.
func (v *version) declaredPointers(e fault, named map[string]bool) (moves []rules.Move) {
	pointers, values := 0, 0
	ast.PreorderStack(v.file, nil, func(node ast.Node, stack []ast.Node) bool {
		id, ok := node.(*ast.Ident)
		if _, isType := v.info.Uses[id].(*types.TypeName); !ok || !isType || !named[id.Name] {
			return true
		}
		for len(stack) > 2 && qualifies(stack[len(stack)-1], node) {
			node, stack = stack[len(stack)-1], stack[:len(stack)-1]
		}
		mark, parent := "*", stack[len(stack)-1]
		if _, literal := parent.(*ast.CompositeLit); literal {
			mark, parent = "&", stack[len(stack)-2]
		}
		if unary, ok := parent.(*ast.UnaryExpr); ok && unary.Op == token.AND || isStar(parent) {
			pointers++
			return true
		}
		values++
		title := fmt.Sprintf("%s → %s%[1]s in line %[3]d", id.Name, mark, lines.Of(v.Text, v.offset(node.Pos())))
		moves = append(moves, v.mark(title, mark, node))
		return true
	})
	// A type that is nearly always a pointer was meant to be one here too.
	for i := range moves {
		if pointers >= 2*values {
			moves[i].Cost--
		}
	}
	away := func(m rules.Move) int {
		return max(m.Edits[v.Path][0].Start-e.offset, e.offset-m.Edits[v.Path][0].Start)
	}
	slices.SortStableFunc(moves, func(a, b rules.Move) int { return cmp.Compare(away(a), away(b)) })
	return moves[:min(len(moves), maxDeclared)]
}

// qualifies reports whether parent is just a longer name for a type: pkg.T or T[E].
func qualifies(parent, node ast.Node) bool {
	index, generic := parent.(*ast.IndexExpr)
	_, qualified := parent.(*ast.SelectorExpr)
	return qualified || generic && index.X == node
}

func isStar(e ast.Node) bool {
	_, ok := e.(*ast.StarExpr)
	return ok
}

// operandsAt returns the expressions that an error at an offset can be about:
// those that start there, and the other side of an assignment or an operator.
func (v *version) operandsAt(offset int) (operands []ast.Expr) {
	for _, node := range v.nodesAt(offset) {
		switch node := node.(type) {
		case *ast.BinaryExpr:
			return append(operands, node.Y, node.X)
		case *ast.AssignStmt:
			if len(node.Lhs) == 1 && v.offset(node.Lhs[0].Pos()) != offset {
				operands = append(operands, node.Lhs[0])
			}
			return operands
		case ast.Expr:
			if v.offset(node.Pos()) != offset {
				return operands
			}
			if !v.info.Types[node].IsType() {
				// A mark before a.b applies to all of it, and not to a.
				operands = []ast.Expr{node}
			}
		default:
			return operands
		}
	}
	return operands
}
