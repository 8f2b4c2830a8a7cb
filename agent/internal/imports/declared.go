package imports

import (
	"path"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// removedDeclarations looks in other builds' code for what a check calls unused, and the change takes away or alters.
func (r review) removedDeclarations() (concerns []policy.Concern) {
	if r.was.language.Conditional == nil || len(r.unused) == 0 {
		return nil
	}
	definitions := sync.OnceValue(func() []toolchain.Definition { return r.now.language.Definitions(r.After) })
	for _, p := range r.unused {
		name, ok := r.was.declaredAt(p)
		touches := func(e patch.Edit) bool { return e.Start < name.End() && (p.Start < e.End || p.Start == e.Start) }
		if !ok || !slices.ContainsFunc(r.edits(), touches) {
			continue
		}
		at, what := r.follow(name.Start), r.Before[p.Start:name.End()]
		start, end, others := 0, len(r.After), []string{}
		if r.was.local(name) {
			start = at
			later := func(d toolchain.Definition) bool { return d.Start > at }
			if next := slices.IndexFunc(definitions(), later); next >= 0 {
				end = definitions()[next].Start
			}
		} else if others = r.neighbours(name.Text); r.declared(name.Text, append(others, r.Path)) {
			continue
		}
		// Where the change itself writes the name under the condition, it has seen to that code.
		if use, found := r.now.hiddenUse(name.Text, at, start, end); found && !r.Shift().Wrote(r.now.line(use)) {
			concerns = append(concerns, needed(what, r.now, use))
		}
		for _, file := range others {
			f := r.after.file(file)
			if use, found := f.hiddenUse(name.Text, -1, 0, len(f.Text)); found {
				concerns = append(concerns, needed(what, f, use))
			}
		}
	}
	return concerns
}

// declaredAt returns the name that a problem calls unused. Without a symbol, as for a needless mut, it is the last.
func (f *source) declaredAt(p problem.Problem) (name lex.Token, found bool) {
	for _, t := range lex.Between(f.Tokens, p.Start, max(p.Start, p.End)) {
		if p.Category == problem.Unused && t.Kind == lex.Name && (p.Symbol == "" || t.Text == p.Symbol) {
			name, found = t, true
		}
	}
	return name, found
}

// local reports whether a name that is declared is a variable or a parameter.
func (f *source) local(name lex.Token) bool {
	depth, line := 0, f.line(name.Start)
	for _, t := range lex.Between(f.Tokens, 0, name.Start) {
		depth += lex.Nesting(t)
	}
	return depth > 0 && !f.language.Defines(lines.Text(f.Text, line), name.Text)
}

// neighbours lists the other files that may mean the changed one's declaration by a name.
func (r review) neighbours(name string) []string {
	return slices.DeleteFunc(r.after.mentioning(r.now, name), func(file string) bool {
		return r.now.language.ByFolder && path.Dir(file) != path.Dir(r.Path)
	})
}

// declared reports whether one of some files defines a name after the change.
func (r review) declared(name string, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := r.after.tree.Read(file)
		return r.now.language.Defines(text, name)
	})
}

// hiddenUse finds a name in a range, in code that a build may leave out although it has the declaration at an offset.
func (f *source) hiddenUse(name string, declared, start, end int) (at int, found bool) {
	hidden := f.hiddenFrom(declared)
	for _, t := range lex.Between(f.Tokens, start, end) {
		inFormat := t.Kind == lex.String &&
			(strings.Contains(t.Text, "{"+name+"}") || strings.Contains(t.Text, "{"+name+":"))
		if (t.Text == name || inFormat) && hidden.Touch(t.Start, t.End()) {
			return t.Start, true
		}
	}
	return 0, false
}
