package slips

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/internal/policy"
)

// A use is a call in its statement and its function.
type use struct {
	rewrite.Site
	call *ast.CallExpr
	// within are the nodes between the call and stmt, which stands in block.
	within []ast.Node
	stmt   ast.Stmt
	block  ast.Node
	// function is a *ast.FuncDecl or a *ast.FuncLit, and header its type.
	function ast.Node
	header   *ast.FuncType
	nodes    []ast.Node
}

func (w *writer) useAt(s rewrite.Site) (u use, ok bool) {
	u = use{Site: s, nodes: w.nodes(s.Source, s.At)}
	open := s.Tokens[s.Call(s.At)].Start
	for _, node := range u.nodes {
		call, isCall := node.(*ast.CallExpr)
		switch {
		case u.call == nil && isCall && int(call.Lparen)-1 == open:
			u.call = call
		case u.call != nil && u.block == nil && statements(node) != nil && len(u.within) > 0:
			u.block = node
			u.stmt, _ = u.within[len(u.within)-1].(ast.Stmt)
		case u.call != nil && u.block == nil:
			u.within = append(u.within, node)
		}
		switch fn := node.(type) {
		case *ast.FuncDecl:
			u.function, u.header = fn, fn.Type
		case *ast.FuncLit:
			u.function, u.header = fn, fn.Type
		}
		if u.function != nil {
			break
		}
	}
	return u, u.stmt != nil && u.function != nil && slices.Contains(statements(u.block), u.stmt)
}

func statements(block ast.Node) []ast.Stmt {
	switch block := block.(type) {
	case *ast.BlockStmt:
		return block.List
	case *ast.CaseClause:
		return block.Body
	case *ast.CommClause:
		return block.Body
	}
	return nil
}

func (u use) span(node ast.Node) rewrite.Span { return spanOf(u.Source, node) }

// assignment returns the one that takes the call's results and nothing else, or nil.
func (u use) assignment() *ast.AssignStmt {
	a, _ := u.within[0].(*ast.AssignStmt)
	if a == nil || len(a.Rhs) != 1 || a.Rhs[0] != u.call || a.Tok != token.ASSIGN && a.Tok != token.DEFINE {
		return nil
	}
	return a
}

// following returns the statements of the block after the call's.
func (u use) following() []ast.Stmt {
	list := statements(u.block)
	return list[slices.Index(list, u.stmt)+1:]
}

func (w *writer) results(s rewrite.Site, was, now rewrite.Signature, changeable func() bool) rewrite.Handling {
	u, ok := w.useAt(s)
	if !ok {
		return rewrite.Unhandled
	}
	if a := u.assignment(); a != nil && len(a.Lhs) == len(now.Results) {
		return rewrite.Handled
	}
	fails := func(sig rewrite.Signature) bool {
		return len(sig.Results) > 0 && sig.Results[len(sig.Results)-1].Type == "error"
	}
	switch grown := len(now.Results) - len(was.Results); {
	case grown == 1 && fails(now) && !fails(was):
		return w.gainError(u, now, changeable)
	case grown == -1 && fails(was) && !fails(now):
		return w.loseError(u, len(now.Results))
	case fails(now) == fails(was):
		return w.otherResults(u, was.Results, now.Results)
	}
	return rewrite.Unhandled
}

// otherResults sets aside a value that a call gives now, and drops the blank for one that it gave.
func (w *writer) otherResults(u use, was, now []rewrite.Parameter) rewrite.Handling {
	a := u.assignment()
	if _, alone := u.within[0].(*ast.ExprStmt); alone {
		return rewrite.Handled
	} else if a == nil || len(a.Lhs) != len(was) {
		return rewrite.Unhandled
	}
	var targets []string
	k := 0
	for i, result := range now {
		for len(was)-k > len(now)-i && textOf(u.Source, a.Lhs[k]) == "_" && !rewrite.SameType(was[k].Type, result.Type) {
			k++
		}
		if k < len(was) && rewrite.SameType(was[k].Type, result.Type) {
			targets, k = append(targets, textOf(u.Source, a.Lhs[k])), k+1
		} else {
			targets = append(targets, "_")
		}
	}
	if len(now) == 0 || slices.ContainsFunc(a.Lhs[k:], func(e ast.Expr) bool { return textOf(u.Source, e) != "_" }) {
		return rewrite.Unhandled
	}
	if len(now) > len(was) {
		w.draft.Doubt(u.Site, policy.Loosens, "The patch sets aside the new result of %s", u.Word(u.At))
	}
	w.draft.Replace(u.Source, rewrite.Span{From: u.span(a).From, To: u.span(a.Lhs[len(a.Lhs)-1]).To},
		strings.Join(targets, ", "))
	return rewrite.Handled
}

// loseError takes out the handling of an error that a call no longer gives. It has n results now.
func (w *writer) loseError(u use, n int) rewrite.Handling {
	switch parent := u.within[0].(type) {
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
		return rewrite.Handled
	case *ast.ReturnStmt:
		if len(parent.Results) != 1 || u.header.Results.NumFields() != n+1 {
			return rewrite.Handled
		} else if n == 1 {
			w.draft.Wrap(u.Source, u.span(parent), "", ", nil")
			return rewrite.Handled
		} else if n == 0 {
			w.draft.Replace(u.Source, rewrite.Span{From: u.span(parent).From, To: u.span(u.call).From + 1},
				u.Word(u.span(u.call).From))
			w.draft.Wrap(u.Source, u.span(parent), "", "\n"+u.Indent(u.At)+"return nil")
			return rewrite.Handled
		}
	}
	a := u.assignment()
	if a == nil || len(a.Lhs) != n+1 {
		return rewrite.Unhandled
	}
	name, kept := textOf(u.Source, a.Lhs[n]), ""
	if n > 0 && slices.ContainsFunc(a.Lhs[:n], func(e ast.Expr) bool { return textOf(u.Source, e) != "_" }) {
		kept = u.Of(rewrite.Span{From: u.span(a).From, To: u.span(a.Lhs[n-1]).To}) + " " + a.Tok.String() + " "
	}
	if check, ok := u.stmt.(*ast.IfStmt); ok && check.Init == a && onlyHandles(u.Source, check, name) {
		w.weighHandler(u, check.Body, name)
		w.draft.Replace(u.Source, u.span(check), kept+w.draft.Take(u.Source, u.span(u.call)))
		return rewrite.Handled
	} else if u.stmt != a {
		return rewrite.Unhandled
	}
	if rest := u.following(); name != "_" && (len(rest) == 0 || !onlyHandles(u.Source, rest[0], name)) {
		return rewrite.Unhandled
	} else if name != "_" {
		w.weighHandler(u, rest[0], name)
		w.draft.Remove(u.Source, u.span(rest[0]))
	}
	w.draft.ReplaceBytes(u.Source, int(a.Pos())-1, int(u.call.Pos())-1, kept)
	return rewrite.Handled
}

// weighHandler doubts removing the handling of an error if more goes with that.
func (w *writer) weighHandler(u use, handler ast.Stmt, name string) {
	text := textOf(u.Source, handler)
	if len(Syntax.Scan(text)) > len(Syntax.Code(text)) {
		w.draft.Doubt(u.Site, policy.Removes, "The patch removes the handling of an error that has a comment")
	}
	// In an if of its own, := has left an earlier error alone.
	if shadows := u.assignment().Tok == token.DEFINE && u.stmt != u.assignment(); !shadows &&
		w.pending(u, name, handler, ":=", "=") {
		w.draft.Doubt(u.Site, policy.Guess, "Without the error of %s, an earlier one in %s may be read again",
			u.Word(u.At), name)
	}
}

// onlyHandles reports whether a statement does nothing unless an error is set.
func onlyHandles(s *rewrite.Source, stmt ast.Stmt, name string) bool {
	if check, ok := stmt.(*ast.IfStmt); ok {
		return check.Else == nil && types.ExprString(check.Cond) == name+" != nil"
	}
	return assertsNoError.MatchString(textOf(s, stmt)) && strings.HasSuffix(textOf(s, stmt), " "+name+")")
}
