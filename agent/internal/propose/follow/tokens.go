package follow

import (
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
)

// byTokens finds references where no tool knows the types. A name that its imports and scopes do not tie
// to the declaration is only possible, and is edited once a check reports it.
func (j *job) byTokens(targets []rewrite.Place) [][]rewrite.Reference {
	texts := map[string]string{}
	var paths []string
	for _, name := range j.versions.Was.Tree.Paths() {
		if j.owns(name) && !toolchain.Vendored(name) && j.ctx.Err() == nil {
			texts[name], _ = j.versions.Was.Tree.Read(name)
			paths = append(paths, name)
		}
	}
	found, modules := make([][]rewrite.Reference, len(targets)), map[*file]toolchain.Module{}
	for i, target := range targets {
		s := search{job: j, modules: modules}
		for _, d := range j.earlier(target.Path).wasDeclared() {
			if d.At == target.Offset {
				s.Declaration = d
			}
		}
		if s.Declaration == nil || j.ctx.Err() != nil {
			continue
		}
		var files []*file
		for _, name := range paths {
			if strings.Contains(texts[name], s.Name) {
				files = append(files, j.earlier(name))
			}
		}
		found[i] = s.references(files)
	}
	return found
}

// A search is that for one declaration.
type search struct {
	job *job
	*symbols.Declaration
	modules map[*file]toolchain.Module
	// namesakes are the other declarations of the name.
	namesakes map[rewrite.Place]*symbols.Declaration
}

func (s *search) references(files []*file) (all []rewrite.Reference) {
	s.namesakes = map[rewrite.Place]*symbols.Declaration{}
	for _, f := range files {
		for _, d := range f.wasDeclared() {
			if d.Name == s.Name && d != s.Declaration && (d.Owner == "") == (s.Owner == "") {
				s.namesakes[rewrite.Place{Path: d.Path, Offset: d.At}] = d
			}
		}
	}
	for _, f := range files {
		grade := s.member
		if s.Owner == "" {
			grade = s.topLevel(f)
		}
		for i, t := range f.was.Tokens {
			r := rewrite.Reference{Place: rewrite.Place{Path: f.was.Path, Offset: t.Start}}
			if other := s.namesakes[r.Place]; other != nil {
				r.Declares, r.Certainty = true, s.twin(f, other)
				all = append(all, r)
			} else if certainty, ok := grade(f, i); ok {
				r.Certainty = certainty
				all = append(all, r)
			}
		}
	}
	return all
}

func (s *search) owner() string { return s.Owner[strings.LastIndexByte(s.Owner, '.')+1:] }

// twin grades a namesake as one that must agree: a prototype, or a method that overrides.
func (s *search) twin(f *file, other *symbols.Declaration) rewrite.Certainty {
	if s.Owner == "" {
		if s.job.Declares.Directives && !slices.Contains(other.Signature, "static") &&
			!slices.Contains(s.Signature, "static") {
			return rewrite.Certain
		}
		return rewrite.Possible
	}
	// The head of its class or block is the nearest line above that is less indented.
	at := f.was.TokenAt(other.At)
	for i := at - 1; i >= 0; i-- {
		if f.was.StartsLine(i) && len(f.was.Indent(i)) < len(f.was.Indent(at)) && !f.was.Is(i, "{", "where") {
			head := rewrite.Span{From: i, To: f.was.Index(f.was.LineEnd(i))}
			if f.was.Has(head, s.owner()) && other.Owner != s.Owner && s.Name != "__init__" {
				return rewrite.Certain
			}
			break
		}
	}
	return rewrite.Possible
}

func (s *search) member(f *file, i int) (rewrite.Certainty, bool) {
	w := f.was
	if w.Word(i) != s.Name {
		return 0, false
	}
	if !w.Selected(i) {
		// A key belongs to the type whose value is being made.
		if open := w.Parent(i); w.Is(i-1, "{", "(", ",") && w.Is(i+1, ":", "=", ",", "}") && w.Is(open-1, s.owner()) &&
			(w.Is(open, "{") || w.Is(i+1, "=")) && s.Kind == toolchain.Field {
			return rewrite.Certain, true
		}
		return rewrite.Possible, !w.Syntax.Indented
	}
	inside := around(f.wasDeclared(), toolchain.Function, w.Tokens[i].Start)
	own := inside != nil && inside.Owner == s.Owner && w.Path == s.Path
	switch receiver := w.Receiver(i); {
	case w.Is(i-2, s.owner()), own && receiver.To-receiver.From == 1 && w.Is(i-2, "self", "this", "cls", "Self"):
		return rewrite.Certain, true
	// Where no compiler looks at every use, a name that nothing else has is most likely this one.
	case s.job.Module != nil && !s.module(f).Compiled && len(s.namesakes) == 0 &&
		!slices.Contains(s.job.Rules.Members, s.Name):
		return rewrite.Likely, true
	}
	return rewrite.Possible, true
}

func (s *search) module(f *file) toolchain.Module {
	if _, read := s.modules[f]; !read && s.job.Module != nil {
		s.modules[f] = s.job.Module(s.job.versions.Was.Tree, f.was.File)
	}
	return s.modules[f]
}

// topLevel returns what grades the tokens of a file, for a declaration that belongs to no type.
func (s *search) topLevel(f *file) func(*file, int) (rewrite.Certainty, bool) {
	m, w := s.module(f), f.was
	// Through another file of the project, an import can only lead here if nothing else has the name.
	leadsHere := func(file string) bool { return file == s.Path || file != "" && len(s.namesakes) == 0 }
	bound, qualifiers, certain := map[string]bool{s.Name: w.Path == s.Path}, map[string]bool{}, map[int]bool{}
	for _, one := range m.Imports {
		switch at := w.TokenAt(one.At); {
		case one.Item == s.Name && leadsHere(one.File):
			if bound[one.Name] = true; w.Is(at-1, "as") {
				at -= 2
			}
			certain[at] = true
		case one.Item == "*" && leadsHere(one.File):
			bound[s.Name] = true
		case one.Item == "" && leadsHere(one.File):
			qualifiers[one.Name], qualifiers[one.Source[strings.LastIndexAny(one.Source, ".:")+1:]] = true, true
		}
	}
	for _, use := range m.Uses {
		if bound[use.Text] && use.Kind == lex.Name {
			certain[w.TokenAt(use.Start)] = true
		}
	}
	stem := strings.TrimSuffix(path.Base(s.Path), path.Ext(s.Path))
	if stem == "mod" {
		stem = path.Base(path.Dir(s.Path))
	}
	hidden := slices.ContainsFunc(f.wasDeclared(), func(d *symbols.Declaration) bool {
		return d.Name == s.Name && d != s.Declaration && s.twin(f, d) != rewrite.Certain
	})
	return func(_ *file, i int) (rewrite.Certainty, bool) {
		switch word := w.Word(i); {
		case certain[i] && bound[word] || certain[i] && word == s.Name:
			return rewrite.Certain, true
		case w.Tokens[i].Kind == lex.String:
			// A format's field, what a mock replaces, and what a module exports are uses too.
			text := strings.Trim(word, `"'`)
			return rewrite.Certain, certain[i] && strings.Contains(text, "{"+s.Name) ||
				w.Is(i-2, "patch", "setattr") && strings.HasSuffix("."+text, "."+stem+"."+s.Name) ||
				bound[s.Name] && text == s.Name && w.Is(w.Parent(i)-2, "__all__")
		case word != s.Name:
			return 0, false
		case w.Selected(i) && (qualifiers[w.Word(i-2)] && w.Is(i-1, "::") == m.Compiled ||
			w.Is(i-1, "::") && w.Is(i-2, stem)):
			return rewrite.Certain, true
		// A function of C is known by its name in every file that has no other.
		case s.job.Declares.Directives && s.Kind == toolchain.Function && !w.Selected(i) && w.Is(i+1, "(") && !hidden &&
			(w.Path == s.Path || !slices.Contains(s.Signature, "static") || strings.HasPrefix(path.Ext(s.Path), ".h")):
			return rewrite.Certain, true
		}
		return rewrite.Possible, true
	}
}
