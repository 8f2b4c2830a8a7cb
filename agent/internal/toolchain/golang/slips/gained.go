package slips

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/internal/policy"
	"selfrepair/internal/spell"
)

// gainError handles the error that a call gives now, or passes it on. It is never dropped.
func (w *writer) gainError(u use, now rewrite.Signature, changeable func() bool) rewrite.Handling {
	n, handling := len(now.Results)-1, rewrite.Handled
	ret, _ := u.within[0].(*ast.ReturnStmt)
	whole := ret != nil && len(ret.Results) == 1 && u.header.Results.NumFields() == n
	switch {
	case ret != nil && (w.forwarded[ret] || len(ret.Results) == 1 && u.header.Results.NumFields() == n+1 && w.canFail(u)):
		return handling
	case ret != nil && n == 1 && len(ret.Results) == 2 && ret.Results[0] == u.call &&
		textOf(u.Source, ret.Results[1]) == "nil" && w.canFail(u):
		w.draft.Replace(u.Source, rewrite.Span{From: u.span(u.call).To, To: u.span(ret).To}, "")
		return handling
	}
	_, alone := u.within[0].(*ast.ExprStmt)
	a := u.assignment()
	if direct := len(u.within) == 1 && (alone || a != nil && len(a.Lhs) == n); !direct && !whole &&
		(n != 1 || !u.hoistable()) {
		// A call that takes all of its results has been mended.
		if _, passed := u.within[0].(*ast.CallExpr); n == 0 && passed {
			return handling
		}
		return rewrite.Unhandled
	}
	if !w.canFail(u) && w.model(u) == nil && testParameter(u) == "" && !w.isMain(u) {
		if _, declared := u.function.(*ast.FuncDecl); !declared || !changeable() {
			return rewrite.Unhandled
		}
		w.fails[u.function], w.passing[u.function], handling = true, true, rewrite.PassedOn
	}
	if whole && w.passing[u.function] {
		w.forwarded[ret] = true
		return handling
	}
	name, indent := w.errorName(u), "\n"+u.Indent(u.span(u.stmt).From)
	condition, body := w.handler(u, name)
	check := indent + strings.ReplaceAll(condition+body, "\n", indent)
	switch {
	case alone && len(u.within) == 1 && condition != "":
		w.draft.Wrap(u.Source, u.span(u.stmt), "if "+strings.Repeat("_, ", n)+name+" := ",
			"; "+strings.TrimPrefix(check, indent+"if "))
		return handling
	case alone && len(u.within) == 1:
		w.draft.Wrap(u.Source, u.span(u.stmt), strings.Repeat("_, ", n)+name+w.assigns(u, name), check)
	case a != nil && len(u.within) == 1:
		if a.Tok == token.ASSIGN && !w.declares(u, name) {
			w.draft.Wrap(u.Source, u.span(a), "var "+name+" error"+indent, "")
		}
		w.draft.Wrap(u.Source, u.span(a.Lhs[n-1]), "", ", "+name)
		w.below(u, check)
	case a != nil && u.opensStatement(a):
		w.draft.Wrap(u.Source, u.span(a.Lhs[n-1]), "", ", "+name)
		w.above(u, w.draft.Take(u.Source, u.span(a))+check+indent)
		w.draft.ReplaceBytes(u.Source, int(a.Pos())-1, u.Tokens[u.span(a).To+1].Start, "")
	case n == 1:
		value := w.valueName(u, now.Results[0])
		call := w.draft.Take(u.Source, u.span(u.call))
		w.draft.Replace(u.Source, u.span(u.call), value)
		w.above(u, value+", "+name+" := "+call+check+indent)
	default:
		return rewrite.Unhandled
	}
	w.introduce(u, name)
	return handling
}

// opensStatement reports whether an assignment starts an if or a switch, and declares names that only that has.
func (u use) opensStatement(a *ast.AssignStmt) bool {
	own, all := u.span(u.stmt), u.span(u.function)
	return a.Tok == token.DEFINE && len(u.within) == 2 && !slices.ContainsFunc(a.Lhs, func(e ast.Expr) bool {
		name := textOf(u.Source, e)
		return u.Has(rewrite.Span{From: all.From, To: own.From}, name) ||
			u.Has(rewrite.Span{From: own.To, To: all.To}, name)
	})
}

// below adds lines after the use's statement, and after a comment that ends its line.
func (w *writer) below(u use, text string) {
	if span := u.span(u.stmt); u.StartsLine(span.To) {
		w.draft.Below(u.Source, span, strings.TrimPrefix(text, "\n")+"\n")
	} else {
		w.draft.Wrap(u.Source, span, "", text)
	}
}

// above adds lines before the use's statement, after those that earlier uses have put there.
func (w *writer) above(u use, text string) {
	at := int(u.stmt.Pos()) - 1
	w.draft.ReplaceBytes(u.Source, at, at, text)
}

// hoistable reports whether a call runs exactly once when its statement does, so that it can stand before that.
func (u use) hoistable() bool {
	inner := ast.Node(u.call)
	for _, node := range u.within {
		switch node := node.(type) {
		case *ast.BinaryExpr:
			if (node.Op == token.LAND || node.Op == token.LOR) && node.Y == inner {
				return false
			}
		case *ast.IfStmt:
			if inner != node.Init && (inner != node.Cond || node.Init != nil) {
				return false
			}
		case *ast.SwitchStmt:
			if inner != node.Init && (inner != node.Tag || node.Init != nil) {
				return false
			}
		case *ast.DeferStmt, *ast.GoStmt:
			if inner == u.call {
				return false
			}
		case *ast.ExprStmt:
			if inner == u.call {
				return false
			}
		case *ast.ForStmt, *ast.LabeledStmt, *ast.CaseClause, *ast.CommClause:
			return false
		}
		inner = node
	}
	return true
}

// valueName makes up a variable for a call's result, from the function's name or else the type's.
func (w *writer) valueName(u use, result rewrite.Parameter) string {
	if u.followsCall() {
		w.draft.Doubt(u.Site, policy.Guess, "The patch makes %s run before other calls of its statement", u.Word(u.At))
	}
	names := []string{result.Name}
	for _, words := range [][]string{spell.Words(u.Word(u.At)), spell.Words(result.Type)} {
		if len(words) > 0 {
			names = append(names, words[len(words)-1])
		}
	}
	return w.freshName(u, append(names, "value"))
}

// followsCall reports whether another call of the statement runs before this one.
func (u use) followsCall() bool {
	for node := range ast.Preorder(u.stmt) {
		if call, ok := node.(*ast.CallExpr); ok && call.End() <= u.call.Pos() {
			name := u.Word(u.Index(int(call.Lparen)-1) - 1)
			if types.Universe.Lookup(name) == nil && name != u.Word(u.At) {
				return true
			}
		}
	}
	return false
}

// freshName returns the first of some names that the use's function does not have, or else the last with a number.
func (w *writer) freshName(u use, names []string) string {
	whole := u.span(u.nodes[len(u.nodes)-2])
	for i := 0; ; i++ {
		name := names[min(i, len(names)-1)]
		if i >= len(names) {
			name += strconv.Itoa(i - len(names) + 2)
		}
		key := scoped{u.nodes[len(u.nodes)-2], name}
		if name != "" && name != "_" && !token.IsKeyword(name) && types.Universe.Lookup(name) == nil &&
			!u.Has(whole, name) && !w.named[key] {
			w.named[key] = true
			return name
		}
	}
}
