package guard

import (
	"maps"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// packages names those that a manifest gains and loses, whether a package manager or a model wrote it.
func (g Guard) packages(c patch.Change) (concerns []policy.Concern) {
	before, after := g.listed(c.Path, c.Before), g.listed(c.Path, c.After)
	// What a manifest listed cannot be told while it does not parse.
	unreadable := func(p problem.Problem) bool {
		return p.Path == c.Path && (p.Category == problem.MergeConflict || p.Stage == problem.Syntax)
	}
	if c.Created || !g.Made.Has(c) && slices.ContainsFunc(g.Problems, unreadable) {
		return nil
	}
	imported := slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(name string) bool { return !before[name] })
	staying := slices.DeleteFunc(slices.Clone(imported), func(name string) bool { return !after[name] })
	for _, added := range slices.Sorted(maps.Keys(after)) {
		if _, known := before[added]; known || !after[added] {
			continue
		}
		concern := policy.NewPackage.Says("The package %s is new to %s. See that it is the one you mean.",
			added, c.Path)
		if near := rules.Likes(added, append(g.localModules(), staying...)); len(near) > 0 {
			concern = policy.NearMiss.Says("The package %s may be a misspelling of %s, so it is not added.",
				added, near[0])
		}
		concerns = append(concerns, concern)
	}
	mine, _ := g.Meant.change.Patch.Find(c.Path)
	earlier := g.listed(c.Path, mine.Before)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		_, stays := after[name]
		if _, old := earlier[name]; !stays && (before[name] || mine.Before != "" && !old) {
			concerns = append(concerns, policy.Removes.Says("%s no longer lists %s.", c.Path, name))
		}
	}
	return concerns
}

// listed returns the packages in a version of a file, if that is a manifest.
func (g Guard) listed(file, text string) map[string]bool {
	for _, t := range g.Toolchains {
		if name := path.Base(file); t.Manager != nil && slices.Contains(t.Manager.Manifests, name) {
			return t.Manager.Listed(name, text)
		}
	}
	return nil
}

// localModules returns the names by which the project's own files may be imported.
func (g Guard) localModules() (names []string) {
	for _, file := range g.Tree.Paths() {
		if g.Toolchains.IsSource(file) {
			names = append(names, stem(file))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// onlyLists reports whether all that a change does is to add packages to a manifest. Each is a doubt by itself.
func (r *review) onlyLists() bool {
	before, after := r.listed(r.Path, r.Before), r.listed(r.Path, r.After)
	return len(after) > len(before) && !slices.ContainsFunc(r.hunks(), func(h patch.Edit) bool {
		was, now := words(r.Before[h.Start:h.End]), words(h.New)
		return len(surplus(was, now)) > 0 || slices.ContainsFunc(surplus(now, was), relaxes.MatchString)
	}) && strings.Count(r.After, "\n")-strings.Count(r.Before, "\n") <= len(after)-len(before)
}

// dropsFaulty reports whether all that a change does is to take out packages in whose own files there are problems,
// such as the types for a version that has gone.
func (r *review) dropsFaulty() bool {
	before, after := r.listed(r.Path, r.Before), r.listed(r.Path, r.After)
	for name := range before {
		faulty := func(p problem.Problem) bool { return strings.Contains(p.Message, "/"+name+"/") }
		if _, stays := after[name]; !stays && !slices.ContainsFunc(r.Problems, faulty) {
			return false
		}
	}
	return len(after) < len(before) && len(surplus(words(r.After), words(r.Before))) == 0 &&
		strings.Count(r.Before, "\n")-strings.Count(r.After, "\n") <= len(before)-len(after)
}
