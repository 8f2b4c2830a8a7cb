package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
	"selfrepair/internal/spell"
)

// detect returns the checks of the project at root. A root with no manifest of
// its own is checked as all of the outermost projects under it, or else as loose source.
func (f Finder) detect(root string) []check.Check {
	var checks []check.Check
	var loose toolchain.Set
	// unknown are the folders, outside those projects, with source in a language that has no toolchain.
	var unknown []string
	ignore.Walk(root, ignore.At(root, root), func(dir string, files []string) bool {
		if notProjects(root, dir) {
			return false
		}
		found := f.toolchainsIn(dir)
		checks = append(checks, checksOf(found, root, dir)...)
		for _, t := range f.Toolchains {
			isOwn := func(name string) bool { return slices.Contains(t.Extensions, filepath.Ext(name)) }
			if t.Loose && dir == root && slices.ContainsFunc(files, isOwn) {
				loose = append(loose, t)
			}
		}
		isUnknown := func(name string) bool { return toolchain.LanguageName(name) != "" && !f.Toolchains.IsSource(name) }
		if len(found) == 0 && slices.ContainsFunc(files, isUnknown) {
			unknown = append(unknown, dir)
		}
		return len(found) == 0
	})
	if len(checks) == 0 {
		checks, unknown = checksOf(loose, root, root), append(unknown, root)
	}
	return append(checks, f.lastResorts(root, unknown)...)
}

// lastResorts returns, for each of some folders under root, the checks of the outermost Makefile or the like around it.
func (f Finder) lastResorts(root string, dirs []string) (checks []check.Check) {
	has := map[string]bool{}
	for _, dir := range dirs {
		for _, above := range slices.Backward(toolchain.Upwards(dir)) {
			if _, asked := has[above]; !asked && config.Within(root, above) {
				found := f.lastResortIn(root, above)
				checks, has[above] = append(checks, found...), found != nil
			}
			if has[above] {
				break
			}
		}
	}
	return checks
}

func (f Finder) lastResortIn(root, dir string) []check.Check {
	last := slices.DeleteFunc(slices.Clone(f.Toolchains), func(t *toolchain.Toolchain) bool { return !t.LastResort })
	return checksOf(last, root, dir)
}

func checksOf(toolchains toolchain.Set, root, dir string) (checks []check.Check) {
	rel, _ := filepath.Rel(root, dir)
	rel = filepath.ToSlash(rel)
	for _, t := range toolchains {
		for _, c := range t.Checks(root, rel) {
			c.Group = groupOf(t, rel)
			if c.Reads == nil {
				c.Reads = t.Extensions
			}
			if rel != "." {
				c.Name += " (" + rel + ")"
			}
			checks = append(checks, c)
		}
	}
	return checks
}

func groupOf(t *toolchain.Toolchain, dir string) string { return t.Name + " " + dir }

// toolchainsIn returns the toolchains that have a project in exactly this folder.
func (f Finder) toolchainsIn(dir string) toolchain.Set {
	found := slices.DeleteFunc(slices.Clone(f.Toolchains), func(t *toolchain.Toolchain) bool {
		isHere := func(name string) bool { return exists(filepath.Join(dir, name)) }
		return t.LastResort || !slices.ContainsFunc(t.Manifests, isHere) || t.Accepts != nil && !t.Accepts(dir)
	})
	firm := slices.DeleteFunc(slices.Clone(found), func(t *toolchain.Toolchain) bool { return t.Yields })
	if len(firm) > 0 {
		return firm
	}
	return found
}

// adjust applies the user's [[adjust]] tables to detected checks.
func adjust(checks []check.Check, adjustments []config.Check) ([]check.Check, error) {
	for _, a := range adjustments {
		var names []string
		matched := false
		for i, c := range checks {
			plain, _, _ := strings.Cut(c.Name, " (")
			group, _, _ := strings.Cut(c.Group, " ")
			names = append(names, plain, group)
			if a.Name == c.Name || a.Name == plain || a.Name == group {
				checks[i], matched = c.Adjusted(a), true
			}
		}
		// One file may serve several projects, so only a name that looks misspelt is an error.
		nearest := spell.Nearest(a.Name, names)
		if _, near := spell.Near(a.Name, nearest); !matched && near {
			return nil, fmt.Errorf("[[adjust]] names %q, which is no check here; the nearest is %q", a.Name, nearest)
		}
		checks = slices.DeleteFunc(checks, func(c check.Check) bool { return c.Settings.When == "never" })
	}
	return checks, nil
}
