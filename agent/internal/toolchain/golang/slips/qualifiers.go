package slips

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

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
		if s.Is(i, name) && !s.Selected(i) && !s.Is(i+1, ".", ":") && !s.Is(i-1, "package", "import") &&
			s.Tokens[min(i+1, len(s.Tokens)-1)].Kind != lex.String {
			return true
		}
	}
	return false
}

func (w *writer) relocate(s *rewrite.Source, moves []rewrite.Move) {
	for _, m := range moves {
		if m.Outside {
			w.draft.Replace(s, rewrite.Span{From: m.At - 2, To: m.At}, w.qualifier(s, m.To, path.Base(m.To)))
			continue
		}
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
		if file, err := parser.ParseFile(token.NewFileSet(), s.Path, text,
			parser.ParseComments|parser.ImportsOnly); err == nil {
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
				if i := slices.IndexFunc(v.file.Imports,
					func(spec *ast.ImportSpec) bool { return spec.Path.Value == old.Path.Value }); i >= 0 {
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
