package baseline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"selfrepair/internal/patch"
)

// maxOwners is the most deleted files that a line may stand in and still suggest one of them.
// It keeps the search from trying every pair.
const maxOwners = 8

// moves pairs each created file with the deleted one that has at least half of its lines in common, likest first.
func moves(p patch.Patch) map[string]string {
	deleted, owners := map[string]map[string]bool{}, map[string][]string{}
	for _, c := range p {
		if c.Deleted {
			deleted[c.Path] = lineSet(c.Before)
			for line := range deleted[c.Path] {
				owners[line] = append(owners[line], c.Path)
			}
		}
	}
	var pairs []pair
	for _, c := range p {
		if !c.Created || len(deleted) == 0 {
			continue
		}
		lines, tried := lineSet(c.After), map[string]bool{}
		for line := range lines {
			for _, from := range owners[line] {
				if len(owners[line]) > maxOwners {
					break
				}
				if !tried[from] {
					tried[from] = true
					pairs = append(pairs, pair{from, c.Path, likeness(deleted[from], lines)})
				}
			}
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(a.renames(), b.renames()),
			cmp.Compare(a.to, b.to), cmp.Compare(a.from, b.from))
	})
	moved, taken := map[string]string{}, map[string]bool{}
	for _, m := range pairs {
		if m.likeness >= 0.5 && moved[m.to] == "" && !taken[m.from] {
			moved[m.to], taken[m.from] = m.from, true
		}
	}
	return moved
}

// InPlace is the patch as if each moved file had always been at its new path.
func (c Change) InPlace() patch.Patch {
	left := map[string]bool{}
	for _, from := range c.Moved {
		left[from] = true
	}
	p := slices.DeleteFunc(slices.Clone(c.Patch), func(one patch.Change) bool { return left[one.Path] })
	for i, one := range p {
		if from, moved := c.Patch.Find(c.Moved[one.Path]); moved {
			p[i].Before, p[i].Created = from.Before, false
		}
	}
	return patch.Of(p...)
}

type pair struct {
	from, to string
	likeness float64
}

// renames is 1 if the file's own name changes, and 0 if only its folder does.
func (m pair) renames() int {
	if path.Base(m.from) == path.Base(m.to) {
		return 0
	}
	return 1
}

func lineSet(text string) map[string]bool {
	set := map[string]bool{}
	for line := range strings.Lines(text) {
		set[strings.TrimSpace(line)] = true
	}
	delete(set, "")
	return set
}

func likeness(a, b map[string]bool) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := 0
	for line := range a {
		if b[line] {
			shared++
		}
	}
	return float64(shared) / float64(len(b))
}
