package imports

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/policy"
)

// maxEntries is how many of the modules around a cycle are each loaded first.
const maxEntries = 8

// addedImports looks for a module that the change's new imports keep from loading.
func (r review) addedImports() []policy.Concern {
	loads := false
	for _, i := range r.gained {
		loads = loads || len(i.Loads) > 0
		if i.File == "" || i.Item == "" || i.Item == "*" {
			continue
		}
		if from := r.after.file(i.File); !from.Compiled && !from.Open && !strings.Contains(from.Text, i.Item) {
			return []policy.Concern{policy.BreaksImport.Says("%s has no %s for %s to import.", i.File, i.Item, r.Path)}
		}
	}
	if !loads {
		return nil
	}
	// Whether a cycle does harm depends on which of its modules is loaded first.
	entries := r.after.load(r.Path).cycle
	for _, entry := range entries[:min(len(entries), maxEntries)] {
		if l := r.after.load(entry); l.lacks != "" && r.before.load(entry).lacks == "" {
			return []policy.Concern{policy.BreaksImport.Says("The new import in %s closes a cycle: when %s is loaded, "+
				"%s needs %s before %s has declared it. Import it where it is used, or for type checking only.",
				r.Path, entry, l.user, l.lacks, l.owner)}
		}
	}
	return nil
}

// A loading plays through what a runtime does when it loads one module first.
type loading struct {
	*sources
	// reached holds how far each file has run. stack has those that have not ended.
	reached map[string]int
	stack   []string
	// cycle lists the files that lead back to the first one, which is among them.
	cycle []string
	// lacks is the first name that the file user needs before the file owner has bound it.
	user, lacks, owner string
}

func (s *sources) load(entry string) *loading {
	l := &loading{sources: s, reached: map[string]int{}, cycle: []string{entry}}
	for _, name := range s.file(entry).Within {
		l.run(name)
	}
	l.run(entry)
	return l
}

func (l *loading) run(name string) {
	if _, begun := l.reached[name]; begun {
		if at := slices.Index(l.stack, name); at >= 0 && name == l.cycle[0] {
			for _, other := range l.stack[at+1:] {
				if !slices.Contains(l.cycle, other) {
					l.cycle = append(l.cycle, other)
				}
			}
		}
		return
	}
	f, bound := l.file(name), map[string]toolchain.Import{}
	l.reached[name], l.stack = 0, append(l.stack, name)
	uses := f.Uses
	useUpTo := func(offset int) {
		for ; len(uses) > 0 && uses[0].Start < offset; uses = uses[1:] {
			if i, imported := bound[uses[0].Text]; imported && uses[0].Eager {
				member, _, _ := strings.Cut(uses[0].Member, ".")
				l.need(name, i.File, cmp.Or(i.Item, member))
			}
		}
	}
	for _, i := range f.Imports {
		if len(i.Loads) == 0 {
			continue
		}
		if !i.Hoisted {
			useUpTo(i.At)
			l.reached[name] = i.At
		}
		for _, other := range i.Loads {
			l.run(other)
		}
		bound[i.Name] = i
		if !i.Hoisted {
			l.need(name, i.File, i.Item)
		}
	}
	useUpTo(len(f.Text))
	l.reached[name], l.stack = len(f.Text)+1, l.stack[:len(l.stack)-1]
}

func (l *loading) need(user, owner, name string) {
	reached, begun := l.reached[owner]
	if !begun || l.lacks != "" {
		return
	}
	if at, has := l.file(owner).Declares[name]; has && at >= reached {
		l.user, l.lacks, l.owner = user, name, owner
	}
}
