package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/version"
	"path"
	"regexp"

	"golang.org/x/mod/modfile"

	"selfrepair/internal/patch"
)

// review finds the ways to quiet a check that are particular to Go.
func review(c patch.Change) (refusal, doubt string) {
	if path.Ext(c.Path) != ".go" {
		return reviewManifest(c), ""
	}
	before, after := countTricks(c.Before), countTricks(c.After)
	switch {
	case after.swallowed > before.swallowed:
		refusal = "it swallows a panic instead of removing its cause"
	case after.earlyExits > before.earlyExits:
		refusal = "it ends the process before the tests run"
	case after.discarded > before.discarded:
		doubt = "assigns a variable to _, which quiets the compiler without using it"
	}
	return refusal, doubt
}

var hidesCode = regexp.MustCompile(`(?m)^\s*(replace|exclude|ignore|godebug)\b|=>`)

func reviewManifest(c patch.Change) string {
	if c.Created || path.Base(c.Path) == "go.work" {
		return "it changes which modules are built"
	}
	if len(hidesCode.FindAllString(c.After, -1)) > len(hidesCode.FindAllString(c.Before, -1)) {
		return "it replaces or hides code through go.mod"
	}
	before, _ := modfile.ParseLax(c.Path, []byte(c.Before), nil)
	after, _ := modfile.ParseLax(c.Path, []byte(c.After), nil)
	if before != nil && before.Go != nil && after != nil && (after.Go == nil || version.Compare("go"+after.Go.Version, "go"+before.Go.Version) < 0) {
		return "it lowers the Go version, which turns checks off"
	}
	return ""
}

type tricks struct{ swallowed, earlyExits, discarded int }

func countTricks(text string) (t tricks) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	for _, decl := range file.Decls {
		fn, isFunc := decl.(*ast.FuncDecl)
		if !isFunc || fn.Name.Name == "init" {
			t.earlyExits += count(decl, func(n ast.Node) bool { return calls(n, "Exit") || calls(n, "Goexit") })
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body != nil && swallows(n.Body) {
				t.swallowed++
			}
		case *ast.FuncLit:
			if swallows(n.Body) {
				t.swallowed++
			}
		case *ast.AssignStmt:
			if _, plain := n.Rhs[0].(*ast.Ident); plain && len(n.Lhs) == 1 && blank(n.Lhs[0]) {
				t.discarded++
			}
		}
		return true
	})
	return t
}

// swallows reports whether a function recovers from a panic and tells nobody:
// it sets no result, sends nothing and does not panic again.
func swallows(body *ast.BlockStmt) bool {
	recovers, tells := false, false
	ast.Inspect(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.AssignStmt:
			tells = tells || n.Tok == token.ASSIGN && !blank(n.Lhs[0])
		case *ast.SendStmt:
			tells = true
		}
		recovers = recovers || calls(n, "recover")
		tells = tells || calls(n, "panic") || calls(n, "Error") || calls(n, "WriteHeader") || calls(n, "Fatal") || calls(n, "Fatalf")
		return true
	})
	return recovers && !tells
}

func count(root ast.Node, match func(ast.Node) bool) (n int) {
	for node := range ast.Preorder(root) {
		if match(node) {
			n++
		}
	}
	return n
}

func calls(n ast.Node, name string) bool {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return false
	}
	fun := call.Fun
	if selector, ok := fun.(*ast.SelectorExpr); ok {
		fun = selector.Sel
	}
	id, ok := fun.(*ast.Ident)
	return ok && id.Name == name
}

func blank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == "_"
}
