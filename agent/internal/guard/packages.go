package guard

import (
	"maps"
	"path"
	"slices"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// packages names those that a manifest gains and loses, whether a package manager or a model wrote it.
func (g Guard) packages(c patch.Change) (concerns []policy.Concern) {
	var before, after map[string]bool
	for _, t := range g.Toolchains {
		if name := path.Base(c.Path); t.Manager != nil && slices.Contains(t.Manager.Manifests, name) {
			before, after = t.Manager.Listed(name, c.Before), t.Manager.Listed(name, c.After)
		}
	}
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
		if near := rules.Likes(added, staying); len(near) > 0 {
			concern = policy.NearMiss.Says("The package %s may be a misspelling of %s, so it is not added.",
				added, near[0])
		}
		concerns = append(concerns, concern)
	}
	for _, name := range imported {
		if _, stays := after[name]; !stays {
			concerns = append(concerns, policy.Removes.Says("%s no longer lists %s.", c.Path, name))
		}
	}
	return concerns
}
