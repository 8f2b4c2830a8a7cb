package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/redact"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/run"
)

const (
	// maxChanged is how many of the user's files are compared.
	maxChanged = 30
	// maxUpgrades is how many packages that have moved are named.
	maxUpgrades = 8
	// asideBudget bounds the part of the diff that nothing links to the problems.
	asideBudget = 2400
	// longestDeclaration is the most lines of a changed declaration that are shown although they are as they were.
	longestDeclaration = 40
)

// A change is the user's, as far as the model may see it.
type change struct {
	// files have the old text of one that has moved, and notes say what came, went or moved.
	files       patch.Patch
	notes       []string
	upgrades    []string
	differences []symbols.Difference
}

func (b Brief) visibleChange() (c change) {
	readable := func(file string) bool { return b.Source.Guard.Readable(file) == nil }
	visible, movedAway := b.Change, map[string]bool{}
	visible.Patch = slices.DeleteFunc(slices.Clone(visible.Patch), func(c patch.Change) bool { return !readable(c.Path) })
	for _, old := range visible.Moved {
		movedAway[old] = true
	}
	toolchains := b.Source.Guard.Toolchains
	// A lock file may be too large to read, and only its versions are told.
	pinning := slices.DeleteFunc(slices.Clone(b.Change.Patch), func(c patch.Change) bool {
		return !readable(c.Path) && !toolchains.IsLock(c.Path)
	})
	for _, u := range firstOf(toolchains.Upgrades(pinning), maxUpgrades) {
		c.upgrades = append(c.upgrades, u.String())
	}
	for _, one := range visible.Patch {
		switch old, moved := visible.Patch.Find(visible.Moved[one.Path]); {
		case one.Deleted && movedAway[one.Path], toolchains.IsLock(one.Path):
			continue
		case moved:
			c.notes = append(c.notes, "moved "+old.Path+" to "+one.Path)
			one = patch.Change{Path: one.Path, Before: old.Before, After: one.After}
		case one.Created:
			c.notes = append(c.notes, "created "+one.Path)
		case one.Deleted:
			c.notes = append(c.notes, "deleted "+one.Path)
		}
		// Of a file that is no source, nothing says which part is a secret.
		if one.Before != one.After && (!one.Created && !one.Deleted || b.Source.Guard.Toolchains.IsSource(one.Path)) {
			c.files = append(c.files, one)
		}
	}
	c.differences = symbols.Compare(b.Source.Guard.Toolchains, visible)
	return c
}

// change tells the model what the user changed, and first what bears on some names. It spends at most a budget.
func (b Brief) change(c change, names map[string]bool, p *pages, budget int) string {
	if len(c.files)+len(c.notes)+len(c.upgrades) == 0 {
		return ""
	}
	text := heading(b.Change.Baseline)
	if len(c.notes) > 0 {
		text += lines.Clip(strings.Join(c.notes, ", "), 300) + "\n"
	}
	if len(c.upgrades) > 0 {
		text += "Versions: " + lines.Clip(b.redact(strings.Join(c.upgrades, "; ")), 800) + "\n"
	}
	subjects := map[string]bool{}
	var told []string
	for _, d := range c.differences {
		was, now := cmp.Or(d.Before, d.After), cmp.Or(d.After, d.Before)
		// What was renamed, removed or given another signature is what breaks other code.
		breaks := d.Kind != symbols.Added && (d.Kind != symbols.Changed || d.Signature)
		if names[was.Name] || names[now.Name] {
			subjects[was.Name], subjects[now.Name] = true, true
			subjects[was.Owner] = subjects[was.Owner] || was.Kind == toolchain.Field
			told = slices.Insert(told, 0, d.String())
		} else if breaks {
			told = append(told, d.String())
		}
	}
	// What the user added may be what is to take the place of something else.
	for _, d := range firstOf(slices.DeleteFunc(slices.Clone(c.differences), isNoAddition), 12) {
		subjects[d.After.Name] = len(subjects) > 0
	}
	if len(told) > 0 {
		text += "Declarations: " + lines.Clip(strings.Join(told, "; "), min(budget/5, 1000)) + "\n"
	}
	if diff := b.diff(c.files, subjects, p, budget-cost(text)); diff != "" {
		text += "```diff\n" + diff + "```\n"
	}
	return text + "\n"
}

func isNoAddition(d symbols.Difference) bool { return d.Kind != symbols.Added }

// heading does not pass off a guess as the user's intent, so that the model's patch need not rest on it.
func heading(from run.Baseline) string {
	since := from.String()
	switch from.Kind {
	case run.BaselineParent:
		return "What the last commit changed (it may have nothing to do with the problems):\n"
	case run.BaselinePassed:
		since = "the checks last passed"
	}
	return "What the user changed since " + since + " (finish it; undoing it is no repair):\n"
}

// diff writes the changed declarations of some names whole, then the hunks that name them, and a few of the others.
func (b Brief) diff(files patch.Patch, subjects map[string]bool, p *pages, budget int) string {
	shown := setOf(b.Source.shown(b.Problems))
	rank := func(c patch.Change) int {
		isSubject := func(name string) bool { return subjects[name] }
		if shown[c.Path] || slices.ContainsFunc(namesIn(c.Before+" "+c.After), isSubject) {
			return 0
		}
		return 1
	}
	ranks := map[string]int{}
	for _, c := range files {
		ranks[c.Path] = rank(c)
	}
	slices.SortStableFunc(files, func(a, b patch.Change) int { return cmp.Compare(ranks[a.Path], ranks[b.Path]) })
	var sheets []*sheet
	for _, c := range redact.Baseline(firstOf(files, maxChanged), b.Source.Guard.Toolchains, b.Source.code) {
		// A hunk from the middle of a private key would not be recognised as one.
		c.Before, c.After = b.redact(c.Before), b.redact(c.After)
		sheets = append(sheets, newSheet(c, b.Source.language(c.Path)))
	}
	sites := sitesOf(b.Problems, nil)
	for _, s := range sheets {
		budget = s.chooseDeclarations(subjects, budget)
	}
	for _, s := range sheets {
		budget = s.chooseHunks(budget, func(hunk []row) bool {
			return slices.ContainsFunc(hunk, func(r row) bool {
				_, faulty := slices.BinarySearch(sites[s.path], r.now)
				return faulty || slices.ContainsFunc(namesIn(r.text), func(name string) bool { return subjects[name] })
			})
		})
	}
	budget = min(budget, asideBudget)
	var out strings.Builder
	left := len(files) - len(sheets)
	for _, s := range sheets {
		budget = s.chooseHunks(budget, func([]row) bool { return true })
		out.WriteString(s.String())
		left += s.unchosen()
		// The source need not repeat it, unless the fault may lie there or the run has changed the file since.
		if _, patched := b.Source.Guard.Tree.Patch.Find(s.path); !patched && len(sites[s.path]) == 0 && !b.testsFail() {
			s.markShown(p.page(s.path).shown)
		}
	}
	if left > 0 {
		fmt.Fprintf(&out, "[… and %s]\n", count(left, "more changed part"))
	}
	return out.String()
}
