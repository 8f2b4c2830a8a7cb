package slips

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/internal/policy"
	"selfrepair/internal/spell"
)

// failures are what a draft has done about errors so far.
type failures struct {
	// fails has the functions that now return one, and passing those whose returns have yet to be told.
	fails, passing map[ast.Node]bool
	// forwarded are the statements that return all that a call gives.
	forwarded map[*ast.ReturnStmt]bool
	// named has the names that it has declared in each block or function.
	named map[scoped]bool
}

type scoped struct {
	in   ast.Node
	name string
}

func newFailures() failures {
	return failures{map[ast.Node]bool{}, map[ast.Node]bool{}, map[*ast.ReturnStmt]bool{}, map[scoped]bool{}}
}

func (w *writer) canFail(u use) bool {
	results := fieldsOf(u.Source, u.header.Results)
	return w.fails[u.function] || len(results) > 0 && results[len(results)-1].Type == "error"
}

func (w *writer) isMain(u use) bool {
	decl, ok := u.function.(*ast.FuncDecl)
	return ok && decl.Recv == nil && (decl.Name.Name == "main" || decl.Name.Name == "init")
}

// testParameter returns the name of the test that the use's own function is given, or "".
func testParameter(u use) string {
	for _, node := range u.nodes {
		var header *ast.FuncType
		switch fn := node.(type) {
		case *ast.FuncDecl:
			header = fn.Type
		case *ast.FuncLit:
			header = fn.Type
		default:
			continue
		}
		for _, p := range fieldsOf(u.Source, header.Params) {
			if slices.Contains([]string{"*testing.T", "*testing.B", "*testing.F", "testing.TB"}, p.Type) && p.Name != "_" {
				return p.Name
			}
		}
	}
	return ""
}

var (
	assertsNoError = regexp.MustCompile(`^(require|assert)\.(NoError|NilError)\(\w+, \w+\)$`)
	// stops matches a statement after which the function does not go on.
	stops = regexp.MustCompile(`^(return\b|panic\(|os\.Exit\(|\w+\.(Fatal|Panic)\w*\()`)
	// reports matches the functions that only wrap an error, or tell of it.
	reports = regexp.MustCompile(`^(F?[Pp]rint|Error|Wrap|WithStack|WithMessage|Fatal|[Pp]anic|Warn|Log|Exit$)`)
	nothing = regexp.MustCompile(`^(nil|false|0|-1|""|[\w.]+\{\})$`)
	// wrapping matches the format that puts some words before an error.
	wrapping = regexp.MustCompile(`^"[^"%]*(: %[wvs](\\n)?)?"$`)
)

// model returns the nearest handling of an error in the use's function that can be copied: it ends the function
// with that error, and names no variable that is out of the use's reach.
func (w *writer) model(u use) (nearest *ast.BlockStmt) {
	away := func(node ast.Node) token.Pos { return max(node.Pos()-u.call.Pos(), u.call.Pos()-node.Pos()) }
	ast.Inspect(u.function, func(node ast.Node) bool {
		check, ok := node.(*ast.IfStmt)
		if ok && types.ExprString(check.Cond) == "err != nil" && w.copiable(u, check.Body) &&
			(nearest == nil || away(check) < away(nearest)) {
			nearest = check.Body
		}
		_, inner := node.(*ast.FuncLit)
		return !inner || node == u.function
	})
	return nearest
}

func (w *writer) copiable(u use, body *ast.BlockStmt) bool {
	span, n := u.span(body), len(body.List)
	if n == 0 || n > 2 || !stops.MatchString(textOf(u.Source, body.List[n-1])) || !u.Has(span, "err") ||
		w.fails[u.function] {
		return false
	}
	// A function that can fail must not swallow the error, and what it returns beside it must say nothing.
	if ret, ok := body.List[n-1].(*ast.ReturnStmt); ok && w.canFail(u) {
		last := len(ret.Results) - 1
		if last < 0 || !u.Has(u.span(ret.Results[last]), "err") ||
			slices.ContainsFunc(ret.Results[:last],
				func(e ast.Expr) bool { return !nothing.MatchString(textOf(u.Source, e)) }) {
			return false
		}
	}
	if n == 2 && !strings.HasSuffix(textOf(u.Source, body.List[0]), ")") {
		return false
	}
	for i := span.From; i < span.To; i++ {
		t := u.Tokens[i]
		if u.IsName(i) && u.Is(i+1, "(") && !reports.MatchString(t.Text) {
			return false
		}
		if t.Kind == lex.String && t.Text != `""` && !wrapping.MatchString(t.Text) {
			return false
		}
		if u.IsName(i) && !u.Selected(i) && t.Text != "err" && !token.IsKeyword(t.Text) && w.lookUp(u, t.Text) == nil {
			return false
		}
	}
	return true
}

// lookUp returns what a name meant at the use, at the baseline.
func (w *writer) lookUp(u use, name string) types.Object {
	f := w.was().file(u.Was.Path)
	if f == nil {
		return nil
	}
	pos := f.FileStart + token.Pos(u.Was.Offset)
	scope := f.pkg.Scope().Innermost(pos)
	if scope == nil {
		return nil
	}
	_, object := scope.LookupParent(name, pos)
	return object
}

// handler returns what is to follow a call, as the code around it would have that: a condition and its block,
// or only an assertion.
func (w *writer) handler(u use, name string) (condition, body string) {
	test := testParameter(u)
	if test != "" && !w.canFail(u) && strings.Contains(u.Text, "require.NoError(") {
		return "", "require.NoError(" + test + ", " + name + ")"
	}
	switch model := w.model(u); {
	case model != nil:
		for _, stmt := range model.List {
			body += "\n\t" + w.reworded(u, u.span(stmt), name)
		}
	case w.canFail(u):
		var values []string
		for _, result := range fieldsOf(u.Source, u.header.Results) {
			values = append(values, w.zero(u.Source, result))
		}
		if !w.fails[u.function] {
			values = values[:len(values)-1]
		}
		body = "\n\treturn " + strings.Join(append(values, name), ", ")
	case test != "":
		body = "\n\t" + test + ".Fatal(" + name + ")"
	default:
		body = "\n\t" + w.qualifier(u.Source, "log", "log") + "Fatal(" + name + ")"
		w.draft.Doubt(u.Site, policy.Guess, "The patch ends the program when %s fails", u.Word(u.At))
	}
	return "if " + name + " != nil ", "{" + body + "\n}"
}

// reworded copies a statement for another error, and has its message name the function that failed.
func (w *writer) reworded(u use, stmt rewrite.Span, name string) string {
	var copied rewrite.Draft
	for i := stmt.From; i < stmt.To; i++ {
		one := rewrite.Span{From: i, To: i + 1}
		if m := wrapping.FindStringSubmatch(u.Word(i)); m != nil && u.Word(i) != `""` {
			copied.Replace(u.Source, one, `"`+u.Word(u.At)+m[1]+`"`)
		} else if u.Is(i, "err") && !u.Selected(i) {
			copied.Replace(u.Source, one, name)
		}
	}
	return copied.Take(u.Source, stmt)
}

// errorName is err, unless later code reads or sets one that is already there.
func (w *writer) errorName(u use) string {
	if !w.pending(u, "err", u.call, ":=") {
		return "err"
	}
	words := spell.Words(u.Word(u.At))
	return w.freshName(u, []string{cmp.Or(append(words, "call")...) + "Err"})
}

// pending reports whether a variable from before the use matters after a node: it is a result, or what next names it
// is none of some assignments.
func (w *writer) pending(u use, name string, after ast.Node, assignments ...string) bool {
	end, next := u.span(u.function).To, u.span(after).To
	for next < end && (!u.Is(next, name) || u.Selected(next)) {
		next++
	}
	old, _ := w.lookUp(u, name).(*types.Var)
	return old != nil && (old.Kind() == types.ResultVar || next < end && !u.Is(next+1, assignments...))
}

// declares reports whether the use's block can assign to a name.
func (w *writer) declares(u use, name string) bool {
	return w.lookUp(u, name) != nil || slices.ContainsFunc(u.nodes, func(node ast.Node) bool {
		return statements(node) != nil && w.named[scoped{node, name}]
	})
}

func (w *writer) assigns(u use, name string) string {
	if w.declares(u, name) {
		return " = "
	}
	return " := "
}

// introduce notes that a block has a name now, and has its later statements assign to that instead of declaring it.
func (w *writer) introduce(u use, name string) {
	if w.named[scoped{u.block, name}] {
		return
	}
	w.named[scoped{u.block, name}] = true
	for _, stmt := range u.following() {
		a, ok := stmt.(*ast.AssignStmt)
		if ok && a.Tok == token.DEFINE && !slices.ContainsFunc(a.Lhs, func(e ast.Expr) bool {
			return textOf(u.Source, e) != name && textOf(u.Source, e) != "_"
		}) {
			w.draft.ReplaceBytes(u.Source, int(a.TokPos)-1, int(a.TokPos), "")
		} else if textOf(u.Source, stmt) == "var "+name+" error" {
			w.draft.Remove(u.Source, u.span(stmt))
		}
	}
}
