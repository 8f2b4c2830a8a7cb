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

	"selfrepair/internal/memo"
	"selfrepair/internal/patch"
	"selfrepair/internal/spell"
)

// review finds the ways to quiet a check that are particular to Go.
func review(c patch.Change) (refusal, doubt string) {
	if path.Ext(c.Path) != ".go" {
		return reviewManifest(c), ""
	}
	if c.Created && !built(c.Path) {
		return "its name keeps it out of this build, like a build tag", ""
	}
	before, after := tricksBefore(c.Before), countTricks(c.After)
	if before.unparsed {
		// A syntax error hides what follows it, so only what the patch writes can be new.
		adds := func(word string) int { return strings.Count(c.After, word) - strings.Count(c.Before, word) }
		before = tricks{
			swallowed:  max(before.swallowed, after.swallowed-adds("recover(")),
			earlyExits: max(before.earlyExits, after.earlyExits-adds("xit(")),
			discarded:  max(before.discarded, after.discarded-adds("_ =")),
		}
	}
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

type tricks struct {
	swallowed, earlyExits, discarded int
	unparsed                         bool
}

// tricksBefore counts once for all the candidates that start from a text.
var tricksBefore = memo.Recent(countTricks)

func countTricks(text string) (t tricks) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	for _, decl := range file.Decls {
		fn, isFunc := decl.(*ast.FuncDecl)
		if !isFunc || fn.Name.Name == "init" {
			t.earlyExits += count(decl, quits)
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
	t.unparsed = err != nil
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
			tells = tells || n.Tok == token.ASSIGN && !blank(n.Lhs[0]) && slices.ContainsFunc(n.Rhs, tellsOfFailure)
		case *ast.SendStmt:
			tells = true
		}
		recovers = recovers || callsRecover(n)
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

// callsRecover takes a misspelt call for one too, so that correcting it adds nothing.
func callsRecover(n ast.Node) bool {
	call, ok := n.(*ast.CallExpr)
	if !ok || len(call.Args) > 0 {
		return false
	}
	id, ok := call.Fun.(*ast.Ident)
	if !ok {
		return false
	}
	_, near := spell.Near(id.Name, "recover")
	return near || id.Name == "recover"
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
