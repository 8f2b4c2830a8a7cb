package slips

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// removalMoves removes the import at an offset, or makes it blank if a directive needs it.
func (v *version) removalMoves(offset int) []rules.Move {
	for _, node := range v.nodesAt(offset) {
		if spec, ok := node.(*ast.ImportSpec); ok && v.directs(unquote(spec)) {
			return []rules.Move{v.Move("import _ "+spec.Path.Value, v.replace(spec, "_ "+spec.Path.Value))}
		} else if ok {
			return []rules.Move{v.Move("remove the unused import "+spec.Path.Value, v.removal(spec))}
		}
	}
	return nil
}

// importMoves adds an import for a name that is used as a package.
func (s *suspect) importMoves() []rules.Move {
	v := s.in
	id, around := s.unresolved()
	if id == nil {
		return nil
	}
	selector, ok := around[0].(*ast.SelectorExpr)
	if !ok || selector.X != id {
		return nil
	}
	var moves []rules.Move
	for _, found := range v.packagesNamed(id.Name, v.Path) {
		// A package without the member, or one like it, only shares a name with what was meant.
		member := selector.Sel.Name
		if found.members.Lookup(member) == nil && len(rules.Likes(member, found.members.Names())) == 0 {
			continue
		}
		spec := strings.TrimSpace(found.alias + " " + strconv.Quote(found.path))
		move := v.Move("import "+spec, v.addition(spec, found.path)...)
		move.Cost, move.Module = found.cost, spec
		moves = append(moves, move)
	}
	return moves
}

// wrongImportMoves points an import at the package that was meant: where its
// path is misspelt, or where another package of the same name has the member.
func (s *suspect) wrongImportMoves() (moves []rules.Move) {
	v := s.in
	offer := func(spec *ast.ImportSpec, name string, fits func(importable) bool) {
		for _, found := range v.packagesNamed(name, v.Path) {
			if quoted := strconv.Quote(found.path); found.path != unquote(spec) && found.alias == "" && fits(found) {
				move := v.Move(spec.Path.Value+" → "+quoted, v.replace(spec.Path, quoted))
				move.Cost = found.cost + wrongImportCost
				moves = append(moves, move)
			}
		}
	}
	id, around := s.unresolved()
	for _, spec := range v.file.Imports {
		if s.Problem.Category == problem.UnknownModule && v.offset(spec.Pos()) <= s.offset &&
			s.offset < v.offset(spec.End()) {
			names := v.qualifiers(likelyName(unquote(spec)))
			if spec.Name != nil {
				// Under an alias the file never says the package's name, but the project's folders may.
				for _, file := range v.paths {
					if dir := path.Base(path.Dir(file)); !slices.Contains(names, dir) &&
						spell.Cost(names[0], dir) < 2*spell.Keystroke {
						names = append(names, dir)
					}
				}
			}
			for _, name := range names {
				offer(spec, name, func(found importable) bool {
					_,
						near := spell.Near(unquote(spec), found.path)
					return near
				})
			}
		} else if id != nil {
			if selector, ok := around[0].(*ast.SelectorExpr); ok && selector.Sel == id && spec.Name == nil &&
				types.ExprString(selector.X) == likelyName(unquote(spec)) {
				offer(spec, likelyName(unquote(spec)), func(found importable) bool {
					return found.members.Lookup(id.Name) != nil
				})
			}
		}
	}
	return moves
}

const wrongImportCost = 4

// origin takes the major versions of a standard package for one.
func origin(_ *rules.Site, spec string) rules.Origin {
	importPath := strings.Trim(spec[strings.IndexByte(spec, '"')+1:], `"`)
	if first, _, _ := strings.Cut(importPath, "/"); !slices.Contains(standardRoots, first) {
		return rules.Origin{Home: importPath}
	}
	return rules.Origin{Home: strings.TrimSuffix(importPath, "/v2"), Standard: true}
}

// standardRoots are the folders of the standard library in which two packages can share a name.
var standardRoots = strings.Fields("crypto encoding go html math net runtime text")

// shareImports gives the sure imports of each file one edit that adds them all.
// Apart, each would make a declaration of its own, or turn the same one into a block.
func shareImports(suspects []*suspect) {
	byFile := map[*version][]*rules.Move{}
	for _, s := range suspects {
		s.CompareImports(origin)
		moves := s.Moves
		if len(moves) > 0 && moves[0].Module != "" && rules.Evident(moves) {
			byFile[s.in] = append(byFile[s.in], &moves[0])
		}
	}
	for v, moves := range byFile {
		// The imports end where the first other declaration starts.
		end := len(v.Text)
		if n := len(v.importDecls()); n < len(v.file.Decls) {
			end = v.offset(v.file.Decls[n].Pos())
		}
		head, added, title := v.Text[:end], map[string]bool{}, ""
		for _, m := range moves {
			file, err := parser.ParseFile(token.NewFileSet(), v.Path, head, parser.ParseComments)
			if err != nil || added[m.Module] {
				continue
			}
			next := &version{world: v.world, File: &rules.File{Text: head}, file: file}
			importPath := strings.Trim(m.Module[strings.IndexByte(m.Module, '"'):], `"`)
			head, _ = patch.Apply(head, rules.WithLineEnds(head, next.addition(m.Module, importPath)))
			added[m.Module], title = true, strings.TrimSpace(title+"\n"+m.Title)
		}
		edits := patch.Edits{v.Path: patch.Change{Before: v.Text[:end], After: head}.Edits()}
		for _, m := range moves {
			if len(added) > 1 {
				m.Title, m.Edits = title, edits
			}
		}
	}
}

// qualifiers returns a package name, and the names like it that the file uses before a dot.
func (v *version) qualifiers(like string) []string {
	names := []string{like}
	for _, t := range v.Tokens {
		if t.Kind == lex.Name && strings.HasPrefix(v.Text[t.End():], ".") && !slices.Contains(names, t.Text) &&
			spell.Cost(like, t.Text) < 2*spell.Keystroke {
			names = append(names, t.Text)
		}
	}
	return names
}

func (v *version) importDecls() []*ast.GenDecl {
	var decls []*ast.GenDecl
	for _, decl := range v.file.Decls {
		if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.IMPORT {
			decls = append(decls, d)
		}
	}
	return decls
}

// ownLines returns the whole lines of a node, if nothing but a comment shares them.
func (v *version) ownLines(node ast.Node) (start, end int, ok bool) {
	from, to := v.offset(node.Pos()), v.offset(node.End())
	start = strings.LastIndexByte(v.Text[:from], '\n') + 1
	rest, _, ended := strings.Cut(v.Text[to:], "\n")
	if end = to + len(rest); ended {
		end++
	}
	rest = strings.TrimSpace(rest)
	return start, end, strings.TrimSpace(v.Text[start:from]) == "" && (rest == "" || strings.HasPrefix(rest, "//"))
}

// removal deletes an import, with the declaration or the blank line that it leaves without purpose.
func (v *version) removal(spec *ast.ImportSpec) patch.Edit {
	var node ast.Node = spec
	for _, decl := range v.importDecls() {
		if len(decl.Specs) == 1 && decl.Specs[0] == spec {
			node = decl
		}
	}
	start, end, alone := v.ownLines(node)
	if !alone {
		end = v.offset(node.End())
		return patch.Edit{Start: v.offset(node.Pos()), End: len(v.Text) - len(strings.TrimLeft(v.Text[end:], "; "))}
	}
	above, below := lines.Of(v.Text, start)-1, lines.Of(v.Text, end)
	before, after := strings.TrimSpace(lines.Text(v.Text, above)), strings.TrimSpace(lines.Text(v.Text, below))
	if after == "" && end < len(v.Text) && (before == "" || strings.HasSuffix(before, "(")) {
		end, _ = lines.Span(v.Text, below+1)
	} else if before == "" && after == ")" {
		start, _ = lines.Span(v.Text, above)
	}
	return patch.Edit{Start: start, End: end}
}

// addition inserts an import where gofmt and custom would have it: in order,
// with the standard library apart from the rest.
func (v *version) addition(spec, importPath string) []patch.Edit {
	insert := func(at int, text string) patch.Edit { return patch.Edit{Start: at, End: at, New: text} }
	decls := slices.DeleteFunc(v.importDecls(), func(d *ast.GenDecl) bool {
		return len(d.Specs) == 1 && unquote(d.Specs[0].(*ast.ImportSpec)) == "C"
	})
	if len(decls) == 0 {
		if _, end, alone := v.ownLines(span{v.file.Package, v.file.Name.End()}); alone ||
			strings.HasPrefix(v.Text, lines.BOM+"package") {
			return []patch.Edit{insert(end, "\nimport "+spec+"\n")}
		}
		return []patch.Edit{insert(v.offset(v.file.Name.End()), "; import "+spec)}
	}
	decl := decls[0]
	if !decl.Lparen.IsValid() {
		old := decl.Specs[0].(*ast.ImportSpec)
		if _, end, alone := v.ownLines(decl); alone {
			both := []string{strings.TrimSpace(v.Text[v.offset(old.Pos()):end]), spec}
			gap := "\n\t"
			if v.group(importPath) != v.group(unquote(old)) {
				gap = "\n\n\t"
			}
			if v.sortsBefore(importPath, unquote(old)) {
				slices.Reverse(both)
			}
			return []patch.Edit{{Start: v.offset(old.Pos()), End: end,
				New: "(\n\t" + strings.Join(both, gap) + "\n)\n"}}
		}
	} else if edit, ok := v.intoBlock(decl, spec, importPath); ok {
		return []patch.Edit{edit}
	}
	return []patch.Edit{insert(v.offset(decl.Pos()), "import "+spec+"\n")}
}

func (v *version) intoBlock(decl *ast.GenDecl, spec, importPath string) (patch.Edit, bool) {
	if len(decl.Specs) == 0 {
		start, _, alone := v.ownLines(span{decl.Rparen, decl.Rparen + 1})
		return patch.Edit{Start: start, End: start, New: "\t" + spec + "\n"}, alone
	}
	// The neighbour is the last import that sorts before the new one, or failing
	// that the first after it, from the same group if there is one.
	peers := slices.DeleteFunc(slices.Clone(decl.Specs), func(s ast.Spec) bool {
		return v.group(unquote(s.(*ast.ImportSpec))) != v.group(importPath)
	})
	gap := ""
	if len(peers) == 0 {
		peers, gap = decl.Specs, "\n"
	}
	neighbour, after := peers[0].(*ast.ImportSpec), false
	for _, s := range peers {
		if s := s.(*ast.ImportSpec); v.sortsBefore(unquote(s), importPath) {
			neighbour, after = s, true
		}
	}
	start, end, alone := v.ownLines(neighbour)
	line := lines.Indent(v.Text[start:end]) + spec + "\n"
	if after {
		return patch.Edit{Start: end, End: end, New: gap + line}, alone
	}
	if neighbour.Doc != nil {
		start, _, _ = v.ownLines(neighbour.Doc)
	}
	return patch.Edit{Start: start, End: start, New: line + gap}, alone
}

// group is 0 for the standard library and 1 for the rest.
func (w *world) group(importPath string) int {
	first, _, _ := strings.Cut(importPath, "/")
	if strings.Contains(first, ".") || first == strings.Split(w.mod.Module.Mod.Path, "/")[0] {
		return 1
	}
	return 0
}

func (w *world) sortsBefore(a, b string) bool {
	return w.group(a) < w.group(b) || w.group(a) == w.group(b) && a < b
}

type span struct{ from, to token.Pos }

func (s span) Pos() token.Pos { return s.from }
func (s span) End() token.Pos { return s.to }
