// Package patch holds changes to files whose earlier contents are known. It
// splices bytes and never interprets them, so what lies outside a change
// (line ends, a BOM, another encoding) stays as it was.
package patch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"selfrepair/internal/lines"
)

// An Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	New        string
}

// Apply splices edits into text. It refuses edits that overlap or lie outside it.
func Apply(text string, edits []Edit) (string, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.Start < done || e.End < e.Start || e.End > len(text) {
			return "", fmt.Errorf("the edit at bytes %d-%d overlaps another or lies outside the file", e.Start, e.End)
		}
		out.WriteString(text[done:e.Start])
		out.WriteString(e.New)
		done = e.End
	}
	return out.String() + text[done:], nil
}

// A Change is one file before and after. Path is relative to the project, with "/".
type Change struct {
	Path             string
	Before, After    string
	Created, Deleted bool
}

// A Patch is a set of changes, sorted by path. It is never modified in place.
type Patch []Change

// Of makes a patch, and drops the changes that change nothing.
func Of(changes ...Change) Patch {
	p := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return c.Before == c.After && c.Created == c.Deleted
	})
	slices.SortFunc(p, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return p
}

// Find returns the change to a file.
func (p Patch) Find(path string) (Change, bool) {
	if i, ok := slices.BinarySearchFunc(p, path, func(c Change, path string) int { return cmp.Compare(c.Path, path) }); ok {
		return p[i], true
	}
	return Change{}, false
}

// Then returns the patch that does p and then next, which starts where p ends.
func (p Patch) Then(next Patch) Patch {
	var all []Change
	for _, c := range p {
		if _, again := next.Find(c.Path); !again {
			all = append(all, c)
		}
	}
	for _, c := range next {
		if first, ok := p.Find(c.Path); ok {
			c.Before, c.Created = first.Before, first.Created
		}
		all = append(all, c)
	}
	return Of(all...)
}

// Inverse returns the patch that undoes p.
func (p Patch) Inverse() Patch {
	inverse := make(Patch, len(p))
	for i, c := range p {
		inverse[i] = Change{Path: c.Path, Before: c.After, After: c.Before, Created: c.Deleted, Deleted: c.Created}
	}
	return inverse
}

// Since returns the step from earlier to p, where both start at the same files.
func (p Patch) Since(earlier Patch) Patch { return earlier.Inverse().Then(p) }

// Paths lists the files that p touches.
func (p Patch) Paths() []string {
	paths := make([]string, len(p))
	for i, c := range p {
		paths[i] = c.Path
	}
	return paths
}

// Key is equal for patches that leave the same files behind.
func (p Patch) Key() string {
	h := sha256.New()
	for _, c := range p {
		_, _ = fmt.Fprintf(h, "%q %t %d %s", c.Path, c.Deleted, len(c.After), c.After)
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:12])
}

// Size counts the lines that p changes. A replaced line counts once.
func (p Patch) Size() int {
	n := 0
	for _, c := range p {
		for _, h := range c.Hunks() {
			n += max(len(lines.Split(c.Before[h.Start:h.End])), len(lines.Split(h.New)))
		}
	}
	return n
}

// Diff renders p as a unified diff.
func (p Patch) Diff() string {
	var out strings.Builder
	for _, c := range p {
		from, to := "a/"+c.Path, "b/"+c.Path
		if c.Created {
			from = "/dev/null"
		}
		if c.Deleted {
			to = "/dev/null"
		}
		var edits []udiff.Edit
		for _, h := range c.Hunks() {
			edits = append(edits, udiff.Edit(h))
		}
		text, _ := udiff.ToUnified(from, to, c.Before, edits, udiff.DefaultContextLines) // hunks never overlap
		out.WriteString(text)
	}
	return out.String()
}
