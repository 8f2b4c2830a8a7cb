package golang

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/version"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// review finds the ways to quiet a check that are particular to Go.
func review(c patch.Change) (policy.Kind, string) {
	if path.Ext(c.Path) != ".go" {
		return policy.Settings, reviewManifest(c)
	}
	if c.Created && !built(c.Path) {
		return policy.Silences, "adds a file whose name keeps it out of this build, like a build tag"
	}
	// A syntax error hides what follows it, so only what the patch writes can be new.
	adds := func(word string) bool { return strings.Count(c.After, word) > strings.Count(c.Before, word) }
	switch {
	case adds("recover(") && countIn(c.After, swallowers) > countIn(c.Before, swallowers):
		return policy.DropsError, "swallows a panic instead of removing its cause"
	case adds("xit(") && countIn(c.After, earlyExits) > countIn(c.Before, earlyExits):
		return policy.Silences, "ends the process before the tests run"
	}
	return 0, ""
}

// built reports whether the go command takes in a file of this name.
func built(file string) bool {
	context := build.Default
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }
	match, _ := context.MatchFile(".", path.Base(file))
	return match && !strings.Contains("/"+file, "/_") && !strings.Contains("/"+file, "/.")
}

var hidesCode = regexp.MustCompile(`(?m)^\s*(replace|exclude|ignore|godebug)\b|=>`)

func reviewManifest(c patch.Change) string {
	if c.Created || path.Base(c.Path) == "go.work" {
		return "changes which modules are built"
	}
	if len(hidesCode.FindAllString(c.After, -1)) > len(hidesCode.FindAllString(c.Before, -1)) {
		return "replaces or hides code through go.mod"
	}
	before, _ := modfile.ParseLax(c.Path, []byte(c.Before), nil)
	after, _ := modfile.ParseLax(c.Path, []byte(c.After), nil)
	if before != nil && before.Go != nil && after != nil && (after.Go == nil || version.Compare("go"+after.Go.Version, "go"+before.Go.Version) < 0) {
		return "lowers the Go version, which turns checks off"
	}
	return ""
}

// countIn adds up what there is of something in each of a file's declarations.
func countIn(text string, of func(ast.Decl) int) (n int) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	for _, decl := range file.Decls {
		n += of(decl)
	}
	return n
}

func earlyExits(decl ast.Decl) int {
	if fn, isFunc := decl.(*ast.FuncDecl); isFunc && fn.Name.Name != "init" {
		return 0
	}
	return count(decl, quits)
}

func swallowers(decl ast.Decl) int {
	return count(decl, func(n ast.Node) bool {
		if literal, ok := n.(*ast.FuncLit); ok {
			return swallows(literal.Body)
		}
		fn, ok := n.(*ast.FuncDecl)
		return ok && fn.Body != nil && swallows(fn.Body)
	})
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
			tells = tells || n.Tok == token.ASSIGN && !blank(n.Lhs[0]) && slices.ContainsFunc(n.Rhs, tellsOfFailure)
		case *ast.SendStmt:
			tells = true
		}
		recovers = recovers || calls(n, "recover")
		tells = tells || calls(n, "panic") || calls(n, "Error") || calls(n, "WriteHeader") || calls(n, "Fatal") || calls(n, "Fatalf")
		return true
	})
	return recovers && !tells
}

// tellsOfFailure reports whether a value is more than a made-up result.
func tellsOfFailure(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.BasicLit:
		return false
	case *ast.CompositeLit:
		return len(e.Elts) > 0
	case *ast.Ident:
		return e.Name != "nil"
	}
	return true
}

// quits reports whether a call may end the process without failing it.
func quits(n ast.Node) bool {
	if !calls(n, "Exit") {
		return calls(n, "Goexit")
	}
	return !slices.ContainsFunc(n.(*ast.CallExpr).Args, func(status ast.Expr) bool {
		literal, ok := status.(*ast.BasicLit)
		return ok && len(literal.Value) < 3 && literal.Value[0] != '0'
	})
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
