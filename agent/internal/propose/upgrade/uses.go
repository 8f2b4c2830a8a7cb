package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A use is a name in the project that a check finds fault with, and that is a package's.
type use struct {
	rewrite.Site
	*library
	// via is the import that leads there, and owner the type that the name is a member of, if it is one.
	via   toolchain.Import
	owner string
}

// A line is some tokens at which a problem lies, or through which its trace leads.
type line struct {
	*rewrite.Source
	rewrite.Span
}

func (j *job) linesOf(p problem.Problem) (all []line) {
	for _, at := range append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...) {
		if s := j.source(at.Path); s != nil && at.Line > 0 {
			start, end := lines.Span(s.Text, at.Line)
			all = append(all, line{s, rewrite.Span{From: s.Index(start), To: s.Index(end)}})
		}
	}
	return all
}

// imports returns those of a file that lead out of the project. In Rust, the start of a path is as good as one.
func (j *job) imports(s *rewrite.Source) []toolchain.Import {
	if all, known := j.imported[s]; known {
		return all
	}
	all := j.Module(j.in.Tree, s.File).Imports
	for i, t := range s.Tokens {
		bound := func(i toolchain.Import) bool { return i.Name == t.Text }
		if j.Syntax.Lifetimes && s.Is(i+1, "::") && !s.Selected(i) && !slices.ContainsFunc(all, bound) {
			all = append(all, toolchain.Import{Name: t.Text, Source: t.Text, At: t.Start})
		}
	}
	j.imported[s] = slices.DeleteFunc(all, func(i toolchain.Import) bool { return i.File != "" })
	return j.imported[s]
}

// binds reports whether an import gives a file a name. A package's own is a part of its path.
func binds(s *rewrite.Source, i toolchain.Import, name string) bool {
	if at := s.TokenAt(i.At); i.Name == "" && s.IsName(at) {
		return s.Is(at, name)
	}
	parts := strings.FieldsFunc(i.Source, func(r rune) bool { return !lex.IsName(r) })
	return i.Name == name || i.Name == "" && slices.Contains(parts[max(len(parts)-2, 0):], name)
}

// usesIn returns the name that a problem is about, for each package that has moved and whose name it may be.
func (j *job) usesIn(p problem.Problem) (all []use) {
	for _, l := range j.linesOf(p) {
		at, imports := faulted(p, l), j.imports(l.Source)
		if at < 0 {
			continue
		}
		name, head := l.Word(at), l.Word(l.Operand(at))
		direct := slices.DeleteFunc(slices.Clone(imports), func(i toolchain.Import) bool {
			listed := i.Item == name && (!l.Selected(at) || j.Syntax.Lifetimes) || i.At == l.Tokens[at].Start
			return !listed && (!binds(l.Source, i, head) || at-l.Operand(at) > 2+2*strings.Count(i.Source, "."))
		})
		owner := ""
		if len(direct) == 0 {
			if direct, owner = imports, ownerOf(p, name); owner == "" {
				continue
			}
		}
		for _, i := range direct {
			for _, library := range j.open(l.Path, i.Source) {
				u := use{rewrite.Site{Source: l.Source, At: at}, library, i, owner}
				if library.upgrade == nil {
					continue
				}
				// What stands before the name may be a type that is imported.
				if typ := l.Word(at - 2); l.Selected(at) && owner == "" && library.now().find("", typ) != nil {
					u.owner = typ
				}
				if u.owner == "" || library.now().find("", u.owner) != nil {
					all = append(all, u)
				}
			}
		}
		return all
	}
	return nil
}

// ownerOf returns the type whose member a problem is about, or "".
func ownerOf(p problem.Problem, name string) string {
	if p.Category.Unresolved() {
		return lastName(p.Owner)
	}
	// A warning names the member in full.
	names := namePattern.FindAllString(p.Message, -1)
	if at := slices.Index(names, name); at > 0 {
		return names[at-1]
	}
	return ""
}

// faulted returns the token of a line that a problem says is unknown or deprecated, or -1.
func faulted(p problem.Problem, l line) int {
	name := lastName(p.Symbol)
	if !p.Category.Unresolved() {
		if p.Stage == problem.Test || l.Path != p.Path {
			return -1
		}
		// Only the declaration can say whether this is about its being deprecated.
		at := l.TokenAt(p.Start)
		for l.IsName(at) && l.Selected(min(at+2, len(l.Tokens)-1)) {
			at += 2
		}
		if !l.IsName(at) || p.Category != problem.Other {
			return -1
		}
		return at
	}
	from := l.From
	if l.Path == p.Path && p.Stage != problem.Test {
		from = max(from, l.TokenAt(p.Start))
	}
	// A crash names only the first line of an import.
	to := l.To
	if l.Is(to-1, "(") {
		to = l.Next(to - 1)
	}
	for i := from; i < to; i++ {
		if l.Is(i, cmp.Or(name, " ")) {
			return i
		}
	}
	return -1
}

// alike returns the tokens that are the same use as one: all of a name that is imported, and otherwise only itself.
// It fails where the name may also stand for something else.
func (u use) alike() (all []int, ok bool) {
	name := u.Word(u.At)
	if u.owner != "" || u.via.Name != name || u.Selected(u.At) && u.via.At != u.Tokens[u.At].Start {
		return []int{u.At}, true
	}
	for i, t := range u.Tokens {
		if t.Start == u.via.At {
			all = append(all, i)
		} else if t.Text == name && !u.Selected(i) {
			shorthand := u.Is(u.Parent(i), "{") && u.Is(i-1, "{", ",") && u.Is(i+1, ",", "}") &&
				!u.Is(u.Parent(i)-1, "=")
			key := u.Is(i+1, ":") && u.Is(i-1, "{", ",", "(")
			if shorthand || key || u.Is(i+1, "=") && !u.Is(i-1, ":") {
				return nil, false
			}
			all = append(all, i)
		}
	}
	return all, true
}
