// Package imports says what a patch breaks that no check may notice: a name that is left unbound, a module that
// no longer loads, and what other modules, platforms or features still need. It judges every proposer's patches.
package imports

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// Review returns the concerns about a step from a tree in which the checks found some problems.
func Review(set toolchain.Set, tree *shadow.Tree, known []problem.Problem, step patch.Patch) (all []policy.Concern) {
	if len(step) == 0 {
		return nil
	}
	before, after, unused := newSources(set, tree), newSources(set, tree.Then(step)), map[string][]problem.Problem{}
	for _, p := range known {
		if p.Category == problem.Unused || p.Category == problem.UnusedImport {
			unused[p.Path] = append(unused[p.Path], p)
		}
	}
	for _, c := range step {
		language := set.Language(c.Path)
		// What a file with conflicts imports and declares is not settled yet.
		if c.Deleted || !set.IsSource(c.Path) || len(conflict.Regions(c.Before)) > 0 ||
			language.Module == nil && language.Conditional == nil {
			continue
		}
		r := review{Change: c, before: before, after: after, was: before.file(c.Path), now: after.file(c.Path),
			unused: unused[c.Path], edits: sync.OnceValue(c.Edits)}
		r.lost, r.gained = surplus(r.was.Imports, r.now.Imports), surplus(r.now.Imports, r.was.Imports)
		for _, concern := range slices.Concat(r.removedImports(), r.removedDeclarations(), r.addedImports()) {
			concern.Path = c.Path
			all = append(all, concern)
		}
	}
	return all
}

// A review is that of one file's change.
type review struct {
	patch.Change
	edits         func() []patch.Edit
	before, after *sources
	was, now      *source
	// lost and gained are the imports that it takes away and adds.
	lost, gained []toolchain.Import
	// unused are the problems that call something in the file unused.
	unused []problem.Problem
}

// sources reads each file of a tree once.
type sources struct {
	set   toolchain.Set
	tree  *shadow.Tree
	files map[string]*source
	// texts holds all files of a language, once they have been needed.
	texts map[*toolchain.Language][]rules.File
}

type source struct {
	*rules.File
	toolchain.Module
	language *toolchain.Language
	// uses are the module's, by name.
	uses map[string][]toolchain.Use
	// regions are the language's conditional ones, the outer before the inner.
	regions func() []toolchain.Region
}

func newSources(set toolchain.Set, tree *shadow.Tree) *sources {
	return &sources{set, tree, map[string]*source{}, map[*toolchain.Language][]rules.File{}}
}

func (s *sources) file(name string) *source {
	if s.files[name] == nil {
		text, _ := s.tree.Read(name)
		s.files[name] = s.parse(name, text)
	}
	return s.files[name]
}

func (s *sources) parse(name, text string) *source {
	f := &source{language: s.set.Language(name), uses: map[string][]toolchain.Use{}}
	f.File = rules.NewFile(name, text, f.language.Syntax)
	if f.language.Module != nil {
		f.Module = f.language.Module(s.tree, f.File)
	}
	for _, u := range f.Uses {
		f.uses[u.Text] = append(f.uses[u.Text], u)
	}
	f.regions = sync.OnceValue(func() (all []toolchain.Region) {
		if f.language.Conditional != nil {
			all = f.language.Conditional(s.tree, f.File)
		}
		slices.SortFunc(all, func(a, b toolchain.Region) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
		return all
	})
	return f
}

// mentioning lists the other files of a file's language that have a word.
func (s *sources) mentioning(own *source, word string) (names []string) {
	if s.texts[own.language] == nil {
		for _, name := range s.tree.Paths() {
			if slices.Contains(own.language.Extensions, path.Ext(name)) && !toolchain.Vendored(name) {
				text, _ := s.tree.Read(name)
				s.texts[own.language] = append(s.texts[own.language], rules.File{Path: name, Text: text})
			}
		}
	}
	for _, f := range s.texts[own.language] {
		if f.Path != own.Path && strings.Contains(f.Text, word) {
			names = append(names, f.Path)
		}
	}
	return names
}

// surplus returns the imports of a that b has not, or not as often.
func surplus(a, b []toolchain.Import) (extra []toolchain.Import) {
	type identity struct {
		name, source, item string
		shared             bool
	}
	left := map[identity]int{}
	key := func(i toolchain.Import) identity { return identity{i.Name, i.Source, i.Item, i.Shared} }
	for _, i := range b {
		left[key(i)]++
	}
	for _, i := range a {
		left[key(i)]--
		if left[key(i)] < 0 {
			extra = append(extra, i)
		}
	}
	return extra
}

// unbound returns the uses of a name that nothing in the file binds.
func (f *source) unbound(name string) []toolchain.Use {
	if f.Has(name) {
		return nil
	}
	return f.uses[name]
}

func (f *source) line(offset int) int { return lines.Of(f.Text, offset) }

// label is what a person would call an import.
func label(i toolchain.Import) string { return cmp.Or(i.Name, i.Source) }
