package imports

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// removedImports looks for what still needs the imports that the change takes away.
func (r review) removedImports() (concerns []policy.Concern) {
	questions := []func(toolchain.Import) policy.Concern{
		r.leftUnbound, r.takenFromHere, r.unnamedUse, r.namedInText, r.misspelt, r.effect,
	}
	for _, gone := range r.lost {
		for _, ask := range questions {
			if c := ask(gone); !c.Sure() {
				concerns = append(concerns, c)
				break
			}
		}
	}
	return concerns
}

func (r review) leftUnbound(gone toolchain.Import) policy.Concern {
	uses := r.now.unbound(gone.Name)
	if len(uses) <= len(r.was.unbound(gone.Name)) {
		return policy.Concern{}
	}
	// A tool that calls the import unused knows the scopes better, in the code that it has read.
	line := r.was.line(gone.At)
	vetted := slices.ContainsFunc(r.unused, func(p problem.Problem) bool { return p.Line <= line && line <= p.EndLine })
	if r.now.Open && !vetted {
		return policy.Concern{}
	}
	hidden := r.now.hiddenFrom(r.follow(gone.At))
	for _, u := range uses {
		if hidden.Touch(u.Start, u.End()) {
			return needed(gone.Name, r.now, u.Start)
		}
	}
	if vetted || r.now.Compiled {
		return policy.Concern{}
	}
	return policy.BreaksImport.Says("%s would no longer import %s, which its line %d still uses.",
		r.Path, gone.Name, r.now.line(uses[0].Start))
}

func needed(name string, f *source, at int) policy.Concern {
	return policy.Elsewhere.Says("%s is unused only in this build: line %d of %s needs it for another platform "+
		"or feature. Put it under the same condition.", name, f.line(at), f.Path)
}

// takenFromHere looks for a module that gets an imported name by way of the changed one.
func (r review) takenFromHere(gone toolchain.Import) policy.Concern {
	if !gone.Shared || r.now.Has(gone.Name) || r.now.Open {
		return policy.Concern{}
	}
	for _, name := range r.after.mentioning(r.now, gone.Name) {
		other := r.after.file(name)
		for _, i := range other.Imports {
			if i.File == r.Path && other.takes(i, gone.Name) {
				return policy.Elsewhere.Says("%s takes %s from %s, so that import is in use. Have it import "+
					"the name from where it is declared first.", name, gone.Name, r.Path)
			}
		}
	}
	return policy.Concern{}
}

// takes reports whether a file gets a name through one of its imports.
func (f *source) takes(i toolchain.Import, name string) bool {
	switch i.Item {
	case "*":
		return len(f.unbound(name)) > 0
	case "":
		return slices.ContainsFunc(f.uses[i.Name], func(u toolchain.Use) bool {
			return slices.Contains(strings.Split(u.Member, "."), name)
		})
	}
	return i.Item == name
}

// unnamedUse looks for code of another build that may use an import without naming it.
func (r review) unnamedUse(gone toolchain.Import) policy.Concern {
	if gone.Serves == nil || r.now.Has(gone.Name) || r.replaced(gone) {
		return policy.Concern{}
	}
	for _, region := range r.now.hiddenFrom(r.follow(gone.At)) {
		if serves := gone.Serves(); serves != nil && serves.MatchString(r.After[region.Start:region.End]) {
			return policy.Unchecked.Says("The code at line %d of %s is for another platform or feature, "+
				"and may need the import of %s.", r.now.line(region.Start), r.Path, label(gone))
		}
	}
	return policy.Concern{}
}

// namedInText looks for a use that no checker reads: an example in the file's docs, or a mock's target elsewhere.
func (r review) namedInText(gone toolchain.Import) policy.Concern {
	if r.now.Compiled || r.now.Has(gone.Name) || gone.Name == "" {
		return policy.Concern{}
	}
	name, module := regexp.QuoteMeta(gone.Name), strings.TrimSuffix(path.Base(r.Path), path.Ext(r.Path))
	if regexp.MustCompile(`(?m)^\s*>>> (.*[^\w.])?` + name + `\b`).MatchString(r.After) {
		return policy.Removes.Says("An example in the docs of %s uses %s, and may need its import.", r.Path, gone.Name)
	}
	target := regexp.MustCompile(`["']([\w.]+\.)?` + regexp.QuoteMeta(module) + `\.` + name + `[.'"]`)
	for _, file := range r.after.mentioning(r.now, module+"."+gone.Name) {
		if text, _ := r.after.tree.Read(file); target.MatchString(text) {
			return policy.Removes.Says("%s names %s.%s in a string, and may need its import.", file, module, gone.Name)
		}
	}
	return policy.Concern{}
}

// misspelt doubts the removal of an import beside a like name that nothing binds. After a "*", no check reports that.
func (r review) misspelt(gone toolchain.Import) policy.Concern {
	if !r.now.Open || r.now.Compiled || r.now.Has(gone.Name) {
		return policy.Concern{}
	}
	for _, name := range rules.Likes(gone.Name, slices.Collect(maps.Keys(r.now.uses))) {
		if !r.now.Has(name) {
			return policy.Guess.Says("%s uses %s, and its unused import %s may be a slip for that.",
				r.Path, name, gone.Name)
		}
	}
	return policy.Concern{}
}

// effect doubts the removal of an import that nothing used, and that may be there for what loading it does.
func (r review) effect(gone toolchain.Import) policy.Concern {
	same := func(i toolchain.Import) bool { return i.Source == gone.Source && (i.Item == gone.Item || i.Hoisted) }
	if gone.ForEffect == nil || len(r.was.uses[gone.Name]) > 0 || slices.ContainsFunc(r.now.Imports, same) ||
		r.replaced(gone) || !gone.ForEffect() {
		return policy.Concern{}
	}
	return policy.Removes.Says("The import of %s in %s may be there for what loading it does; "+
		"make sure that nothing needs that.", label(gone), r.Path)
}

// replaced reports whether another import takes the place of one, as when it is respelt.
func (r review) replaced(gone toolchain.Import) bool {
	line := r.now.line(r.follow(gone.At))
	return slices.ContainsFunc(r.gained, func(i toolchain.Import) bool {
		return r.now.line(i.At) == line && len(rules.Likes(gone.Source+gone.Item, []string{i.Source + i.Item})) > 0
	})
}

// hiddenFrom returns the parts of a file that a build may leave out although it has the code at an offset.
func (f *source) hiddenFrom(offset int) (hidden toolchain.Regions) {
	for _, r := range f.regions() {
		around := r.Start < offset && offset < r.End
		if !around && (len(hidden) == 0 || hidden[len(hidden)-1].End <= r.Start) {
			hidden = append(hidden, r)
		}
	}
	return hidden
}

// follow returns where an offset lies after the change, or where the text that had it began.
func (r review) follow(offset int) int {
	moved := 0
	for _, e := range r.edits() {
		if offset < e.End || offset <= e.Start {
			return min(offset, e.Start) + moved
		}
		moved += len(e.New) - (e.End - e.Start)
	}
	return offset + moved
}
