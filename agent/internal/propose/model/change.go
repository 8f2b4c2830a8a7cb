package model

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/redact"
	"selfrepair/agent/internal/symbols"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/run"
)

const (
	// changeBudget bounds the diff of the user's change, and maxChanged the files that are compared for it.
	changeBudget = 1200
	maxChanged   = 10
)

// change tells the model what the user changed: the edits as a diff, and by name the files that came, went or moved.
func (b Brief) change() string {
	edited, others := b.sortChanges()
	if len(edited)+len(others) == 0 {
		return ""
	}
	text := heading(b.Change.Baseline)
	if len(others) > 0 {
		text += lines.Clip(strings.Join(others, ", "), 300) + "\n"
	}
	if declarations := b.declarations(); declarations != "" {
		text += "Declarations: " + lines.Clip(declarations, 400) + "\n"
	}
	if len(edited) > 0 {
		text += "```diff\n" + b.diff(edited) + "```\n"
	}
	return text + "\n"
}

// heading does not pass off a guess as the user's intent, so that the model's patch need not rest on it.
func heading(from run.Baseline) string {
	since := from.String()
	switch from.Kind {
	case run.BaselineParent:
		return "What the last commit changed (it may have nothing to do with the problems):\n"
	case run.BaselinePassed:
		since = "the checks last passed"
	}
	return "What the user changed since " + since + " (keep its intent; undoing it is no repair):\n"
}

// sortChanges returns the edits to files that the model may read, and words for what else happened to such files.
func (b Brief) sortChanges() (edited []patch.Change, others []string) {
	readable := func(file string) bool { return b.Source.Guard.Readable(file) == nil }
	movedAway := map[string]bool{}
	for _, old := range b.Change.Moved {
		movedAway[old] = true
	}
	for _, c := range b.Change.Patch {
		old, moved := b.Change.Patch.Find(b.Change.Moved[c.Path])
		switch {
		case !readable(c.Path) || c.Deleted && movedAway[c.Path]:
		case moved && readable(old.Path):
			others = append(others, "moved "+old.Path+" to "+c.Path)
			edited = append(edited, patch.Of(patch.Change{Path: c.Path, Before: old.Before, After: c.After})...)
		case c.Created:
			others = append(others, "created "+c.Path)
		case c.Deleted:
			others = append(others, "deleted "+c.Path)
		default:
			edited = append(edited, c)
		}
	}
	return edited, others
}

// declarations names those that may have broken their uses, in the files that the model may read.
func (b Brief) declarations() string {
	change := b.Change
	withheld := func(c patch.Change) bool { return b.Source.Guard.Readable(c.Path) != nil }
	change.Patch = slices.DeleteFunc(slices.Clone(change.Patch), withheld)
	differences := symbols.Compare(b.Source.Guard.Toolchains, change)
	// What was renamed, removed or given another signature is what breaks other code.
	harmless := func(d symbols.Difference) bool {
		return d.Kind == symbols.Added || d.Kind == symbols.Changed && !d.Signature
	}
	var texts []string
	for _, d := range slices.DeleteFunc(differences, harmless) {
		texts = append(texts, d.String())
	}
	return strings.Join(texts, "; ")
}

func (b Brief) diff(changes patch.Patch) string {
	// Files that the problems lead to go first, in case there is no room for all.
	shown := b.Source.shown(b.Problems)
	far := func(c patch.Change) int { return -min(slices.Index(shown, c.Path), 0) }
	slices.SortStableFunc(changes, func(a, b patch.Change) int { return cmp.Compare(far(a), far(b)) })
	changes = redact.Baseline(changes[:min(len(changes), maxChanged)], b.Source.Guard.Toolchains, b.Source.code)
	// A hunk from the middle of a private key would not be recognised as one.
	for i, c := range changes {
		changes[i].Before, changes[i].After = b.redact(c.Before), b.redact(c.After)
	}
	diff := lines.WithEnd(changes.Diff(), "\n")
	if len(diff) > changeBudget {
		diff = diff[:strings.LastIndexByte(diff[:changeBudget], '\n')+1] + "[…]\n"
	}
	return diff
}
