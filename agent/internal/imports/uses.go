package imports

import (
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
)

// WithUses returns what completes edits to a tree: where they respell an imported name, its uses are respelt too.
func WithUses(set toolchain.Set, tree *shadow.Tree) func(patch.Edits) patch.Edits {
	s := newSources(set, tree)
	return func(all patch.Edits) patch.Edits {
		for file, edits := range all {
			if set.Language(file).Module == nil {
				continue
			}
			if more := s.file(file).respeltUses(edits); len(more) > 0 {
				all = maps.Clone(all)
				all[file] = slices.Concat(edits, more)
			}
		}
		return all
	}
}

func (f *source) respeltUses(edits []patch.Edit) (more []patch.Edit) {
	for _, i := range f.Imports {
		at := slices.IndexFunc(edits, func(e patch.Edit) bool { return e.Start == i.At && e.End == i.At+len(i.Name) })
		if at < 0 || f.Compiled || i.Name == "" {
			continue
		}
		name := edits[at].New
		if name == "" || strings.TrimFunc(name, lex.IsName) != "" {
			continue
		}
		for _, u := range f.uses[i.Name] {
			if !slices.ContainsFunc(edits, func(e patch.Edit) bool { return e.Start < u.End() && u.Start < e.End }) {
				more = append(more, patch.Edit{Start: u.Start, End: u.End(), New: name})
			}
		}
	}
	return more
}
