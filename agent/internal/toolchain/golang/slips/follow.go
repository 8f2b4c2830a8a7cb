package slips

import (
	"context"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// Follows is Go's part in making uses follow a declaration.
func Follows(ctx context.Context, v rewrite.Versions) rewrite.Dialect {
	d := &dialect{Versions: v, trees: map[*rewrite.Source]*ast.File{}}
	modules := newModules(ctx, v.Now)
	world := sync.OnceValue(func() *world {
		files := modules.paths()
		return modules.worldOf(files[max(slices.IndexFunc(files, func(file string) bool { return path.Base(file) == "go.mod" }), 0)])
	})
	d.was = sync.OnceValue(func() *program { return newProgram(world(), v.Was.Tree) })
	d.now = sync.OnceValue(func() *program { return newProgram(world(), v.Now.Tree) })
	return rewrite.Dialect{
		References: func(targets []rewrite.Place) [][]rewrite.Reference { return d.was().references(targets) },
		Header:     d.header,
		Values: func(s rewrite.Site, p rewrite.Parameter) []rewrite.Value {
			return d.was().values(s.Was, p.Name, d.typeOf(p))
		},
		Basic:    d.basic,
		Rewriter: d.rewriter,
	}
}

type dialect struct {
	rewrite.Versions
	was, now func() *program
	trees    map[*rewrite.Source]*ast.File
}

// tree parses a source so that a position is its offset plus one.
func (d *dialect) tree(s *rewrite.Source) *ast.File {
	if d.trees[s] == nil {
		d.trees[s], _ = parser.ParseFile(token.NewFileSet(), s.Path, s.Text, parser.SkipObjectResolution)
	}
	return d.trees[s]
}

// nodes returns those around a token, the innermost first.
func (d *dialect) nodes(s *rewrite.Source, at int) []ast.Node {
	return (&version{file: d.tree(s)}).nodesAt(s.Tokens[at].Start)
}

func spanOf(s *rewrite.Source, node ast.Node) rewrite.Span {
	return rewrite.Span{From: s.Index(int(node.Pos()) - 1), To: s.Index(int(node.End()) - 1)}
}

func textOf(s *rewrite.Source, node ast.Node) string { return s.Of(spanOf(s, node)) }

// function returns the type of the function or the interface's method whose name is at a token, and any declaration.
func (d *dialect) function(s *rewrite.Source, name int) (*ast.FuncType, *ast.FuncDecl) {
	if nodes := d.nodes(s, name); len(nodes) > 1 {
		switch node := nodes[1].(type) {
		case *ast.FuncDecl:
			return node.Type, node
		case *ast.Field:
			fn, _ := node.Type.(*ast.FuncType)
			return fn, nil
		}
	}
	return nil, nil
}

func (d *dialect) header(s *rewrite.Source, name int) (sig rewrite.Signature, ok bool) {
	fn, decl := d.function(s, name)
	if fn == nil {
		return sig, false
	}
	if decl == nil {
		sig.Parameters = []rewrite.Parameter{{Receiver: true}}
	} else if own := fieldsOf(s, decl.Recv); len(own) == 1 {
		own[0].Receiver, sig.Parameters = true, own
	}
	sig.Parameters, sig.Results = append(sig.Parameters, fieldsOf(s, fn.Params)...), fieldsOf(s, fn.Results)
	sig.Open, sig.Generic = s.Index(int(fn.Params.Opening)-1), fn.TypeParams != nil
	return sig, true
}

func fieldsOf(s *rewrite.Source, list *ast.FieldList) (all []rewrite.Parameter) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		p := rewrite.Parameter{Type: textOf(s, field.Type), Item: len(all), Home: rewrite.Place{Path: s.Path, Offset: int(field.Pos()) - 1}}
		p.Rest = strings.HasPrefix(p.Type, "...")
		if p.Optional, p.Text = p.Rest, p.Type; len(field.Names) == 0 {
			all = append(all, p)
		}
		for _, id := range field.Names {
			p.Name, p.Text, p.Item, p.Home.Offset = id.Name, id.Name+" "+p.Type, len(all), int(id.Pos())-1
			all = append(all, p)
		}
	}
	return all
}

func (d *dialect) typeOf(p rewrite.Parameter) types.Type {
	return d.now().typeAt(strings.Replace(p.Type, "...", "[]", 1), p.Home)
}

func (d *dialect) basic(p rewrite.Parameter) bool {
	switch t := d.typeOf(p).(type) {
	case *types.Basic, *types.Alias, *types.Signature:
		return true
	case *types.Slice:
		_, plain := t.Elem().(*types.Basic)
		return plain
	}
	return p.Type == "error"
}

// A writer edits one draft.
type writer struct {
	*dialect
	draft *rewrite.Draft
	// needs has the packages that each file is to import, by their names.
	needs map[*rewrite.Source]map[string]string
	failures
}

func (d *dialect) rewriter(draft *rewrite.Draft) rewrite.Rewriter {
	w := &writer{dialect: d, draft: draft, needs: map[*rewrite.Source]map[string]string{}, failures: newFailures()}
	return rewrite.Rewriter{Blank: w.blank, Convert: w.convert, Results: w.results, Declare: w.declare,
		Indirect: w.indirect, Relocate: w.relocate, Borrow: w.borrow, Finish: w.finish}
}

// localName is the one by which a file knows an import.
func (d *dialect) localName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	for _, p := range []*program{d.now(), d.was()} {
		if dir, own := p.dirs[unquote(spec)]; own {
			return p.packageName(dir)
		}
	}
	return likelyName(unquote(spec))
}

// qualifier returns what a file writes before the names of a package, and has it import that.
func (w *writer) qualifier(s *rewrite.Source, importPath, name string) string {
	if w.now().importPaths[path.Dir(s.Path)] == importPath && w.tree(s).Name.Name == name {
		return ""
	}
	for _, spec := range w.tree(s).Imports {
		if own := w.localName(spec); unquote(spec) == importPath && own != "_" {
			return strings.TrimLeft(own+".", ".")
		}
	}
	for known, spec := range w.need(s) {
		if strings.HasSuffix(spec, strconv.Quote(importPath)) {
			return known + "."
		}
	}
	spec := strconv.Quote(importPath)
	if hides(s, name) {
		name += "pkg"
		spec = name + " " + spec
	}
	w.needs[s][name] = spec
	return name + "."
}

// hides reports whether a file has a variable or a function with a package's name.
func hides(s *rewrite.Source, name string) bool {
	for i := range s.Tokens {
		if s.Is(i, name) && !s.Selected(i) && !s.Is(i+1, ".", ":") && !s.Is(i-1, "package", "import") && s.Tokens[min(i+1, len(s.Tokens)-1)].Kind != lex.String {
			return true
		}
	}
	return false
}

// spell writes a parameter's type as a file must.
func (w *writer) spell(s *rewrite.Source, p rewrite.Parameter) string {
	t := w.typeOf(p)
	if t == nil || p.Home.Path == s.Path {
		return p.Type
	}
	text := types.TypeString(t, func(pkg *types.Package) string {
		return strings.TrimSuffix(w.qualifier(s, strings.TrimSuffix(pkg.Path(), "_test"), pkg.Name()), ".")
	})
	if p.Rest {
		return "..." + strings.TrimPrefix(text, "[]")
	}
	return text
}

// zero returns the value that a variable of a type starts with, or "".
func (w *writer) zero(s *rewrite.Source, p rewrite.Parameter) string {
	t := w.typeOf(p)
	if t == nil {
		return ""
	}
	if _, generic := t.(*types.TypeParam); generic {
		return "*new(" + p.Type + ")"
	}
	switch under := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return w.spell(s, p) + "{}"
	case *types.Basic:
		switch info := under.Info(); {
		case info&types.IsBoolean != 0:
			return "false"
		case info&types.IsString != 0:
			return `""`
		case info&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}

func (w *writer) blank(s rewrite.Site, p rewrite.Parameter) string {
	if t := w.typeOf(p); t == nil || typeName(t) != "context.Context" {
		return w.zero(s.Source, p)
	}
	if strings.HasSuffix(s.Path, "_test.go") || w.tree(s.Source).Name.Name == "main" {
		return w.qualifier(s.Source, "context", "context") + "Background()"
	}
	return w.qualifier(s.Source, "context", "context") + "TODO()"
}

// convert follows a value that has become a pointer, a list that has become variadic, and the reverse of each.
func (w *writer) convert(s rewrite.Site, arguments []rewrite.Span, was, now rewrite.Parameter, dry bool) bool {
	var apply func()
	switch same := rewrite.SameType; {
	case same("*"+was.Type, now.Type), same(was.Type, "*"+now.Type):
		if len(arguments) == 1 && (was.Type[0] == '*' || addressable(s.Source, arguments[0])) && !s.Is(arguments[0].From, "nil") {
			apply = func() { w.point(s, arguments[0], was.Type[0] != '*') }
		}
	case same("..."+was.Type, now.Type):
		apply = func() {}
	case now.Rest && same("[]"+now.Type[3:], was.Type):
		apply = func() { w.draft.Wrap(s.Source, arguments[0], "", "...") }
	case was.Rest && same("[]"+was.Type[3:], now.Type):
		apply = func() {
			if n := len(arguments); n > 0 && s.Is(arguments[n-1].To-1, "...") {
				w.draft.Replace(s.Source, rewrite.Span{From: arguments[n-1].To - 1, To: arguments[n-1].To}, "")
			} else if n > 0 {
				w.draft.Wrap(s.Source, rewrite.Span{From: arguments[0].From, To: arguments[n-1].To}, w.spell(s.Source, now)+"{", "}")
			}
		}
	}
	if apply != nil && !dry {
		apply()
	}
	return apply != nil
}

func addressable(s *rewrite.Source, p rewrite.Span) bool {
	return s.Is(p.From, "*") || s.IsOperand(p) && !s.Tokens[p.From].Literal() && !s.Is(p.To-1, ")", "true", "false")
}

// point makes a pointer of a value, or the reverse.
func (w *writer) point(s rewrite.Site, p rewrite.Span, toPointer bool) {
	add, drop := "&", "*"
	if !toPointer {
		add, drop = drop, add
		w.draft.Doubt(s, policy.Guess, "The patch copies what was shared through a pointer; make sure that this is never nil or written to")
	}
	if toPointer && !s.Is(p.From, drop) && w.livesOn(s.Source, p) {
		w.draft.Doubt(s, policy.Guess, "The patch shares through a pointer what was copied; make sure that nothing writes to it")
	}
	if s.Is(p.From, drop) {
		w.draft.Replace(s.Source, rewrite.Span{From: p.From, To: p.From + 1}, "")
	} else {
		w.draft.Wrap(s.Source, p, add, "")
	}
}

// livesOn reports whether other code may still read a value: it is no literal, and no variable at its last use.
func (w *writer) livesOn(s *rewrite.Source, p rewrite.Span) bool {
	if s.Is(p.To-1, "}") {
		return false
	}
	nodes := w.nodes(s, p.From)
	whole := spanOf(s, nodes[max(len(nodes)-2, 0)])
	inLoop := slices.ContainsFunc(nodes, func(node ast.Node) bool { return s.Is(spanOf(s, node).From, "for") })
	return p.To-p.From > 1 || inLoop || s.Has(rewrite.Span{From: p.To, To: whole.To}, s.Word(p.From)) ||
		!s.Has(rewrite.Span{From: whole.From, To: p.From}, s.Word(p.From))
}

func (w *writer) indirect(s *rewrite.Source, p problem.Problem, name string) bool {
	at := s.TokenAt(p.Start)
	if at < 0 {
		return false
	}
	site := rewrite.Site{Source: s, At: at}
	if p.Category == problem.NotPointer && s.Is(at-1, "*") {
		w.draft.Replace(s, rewrite.Span{From: at - 1, To: at}, "")
		return true
	}
	toPointer := "*"+p.Got == p.Want
	if !toPointer && p.Got != "*"+p.Want || !strings.HasSuffix(p.Want, name) {
		return false
	}
	var value rewrite.Span
	for _, node := range w.nodes(s, at) {
		if _, ok := node.(ast.Expr); !ok || int(node.Pos())-1 != p.Start {
			break
		} else if _, keyed := node.(*ast.KeyValueExpr); !keyed {
			value = spanOf(s, node)
		}
	}
	if value.From == value.To || toPointer && !addressable(s, value) {
		return false
	}
	w.point(site, value, toPointer)
	return true
}

func (w *writer) relocate(s *rewrite.Source, moves []rewrite.Move) {
	for _, m := range moves {
		if path.Dir(m.From) == path.Dir(m.To) {
			continue
		}
		w.keepAlias(s, m)
		text := w.qualifier(s, w.now().importPaths[path.Dir(m.To)], w.tree(w.Source(m.To)).Name.Name)
		if m.From != "" && s.Selected(m.At) {
			w.draft.Replace(s, rewrite.Span{From: m.At - 2, To: m.At}, text)
		} else {
			w.draft.Wrap(s, rewrite.Span{From: m.At, To: m.At + 1}, text, "")
		}
	}
}

// keepAlias has a file import a package that has moved as a whole under the name that it chose for that.
func (w *writer) keepAlias(s *rewrite.Source, m rewrite.Move) {
	for _, spec := range w.tree(s).Imports {
		if spec.Name != nil && s.Is(m.At-2, spec.Name.Name) && w.was().dirs[unquote(spec)] == path.Dir(m.From) &&
			w.now().files[path.Dir(m.From)] == nil {
			w.need(s)[spec.Name.Name] = spec.Name.Name + " " + strconv.Quote(w.now().importPaths[path.Dir(m.To)])
		}
	}
}

func (w *writer) need(s *rewrite.Source) map[string]string {
	if w.needs[s] == nil {
		w.needs[s] = map[string]string{}
		w.draft.Touch(s)
	}
	return w.needs[s]
}

func (w *writer) borrow(s *rewrite.Source, name string, from *rewrite.Source) {
	for _, spec := range w.tree(from).Imports {
		if w.localName(spec) == name {
			if w.qualifier(s, unquote(spec), name); spec.Name != nil && w.needs[s][name] != "" {
				w.needs[s][name] = textOf(from, spec)
			}
		}
	}
}

// finish adds the imports that a file now needs and removes those that it has lost the use of.
// What gofmt was content with stays so.
func (w *writer) finish(s *rewrite.Source, text string) string {
	edit := func(edits func(*version) []patch.Edit) {
		if file, err := parser.ParseFile(token.NewFileSet(), s.Path, text, parser.ParseComments|parser.ImportsOnly); err == nil {
			v := &version{world: w.now().world, File: &rules.File{Text: text}, file: file}
			text, _ = patch.Apply(text, rules.WithLineEnds(text, edits(v)))
		}
	}
	before, after := qualifiersIn(s.Text), qualifiersIn(text)
	for _, old := range w.tree(s).Imports {
		name := w.localName(old)
		_, existed := w.was().dirs[unquote(old)]
		_, exists := w.now().dirs[unquote(old)]
		if before[name] && !after[name] || existed && !exists && w.needs[s][name] != "" {
			edit(func(v *version) (edits []patch.Edit) {
				if i := slices.IndexFunc(v.file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == old.Path.Value }); i >= 0 {
					edits = append(edits, v.removal(v.file.Imports[i]))
				}
				return edits
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.needs[s])) {
		if spec := w.needs[s][name]; after[name] {
			edit(func(v *version) []patch.Edit {
				return v.addition(spec, strings.Trim(spec[strings.IndexByte(spec, '"'):], `"`))
			})
		}
	}
	if was, err := format.Source([]byte(s.Text)); err == nil && string(was) == s.Text {
		if now, err := format.Source([]byte(text)); err == nil {
			return string(now)
		}
	}
	return text
}

// qualifiersIn returns the names that a text selects something from.
func qualifiersIn(text string) map[string]bool {
	names, tokens := map[string]bool{}, Syntax.Code(text)
	for i := 1; i < len(tokens); i++ {
		if tokens[i].Text == "." && !rules.Selected(tokens, i-1) {
			names[tokens[i-1].Text] = true
		}
	}
	return names
}
