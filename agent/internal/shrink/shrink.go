// Package shrink makes a patch as small as the checks allow.
package shrink

import (
	"slices"

	"selfrepair/internal/patch"
)

// maxRuns is the most checks that shrinking one patch may cost.
const maxRuns = 12

type hunk struct {
	change int
	edit   patch.Edit
}

// Hunks offers ever smaller parts of p to take, which accepts those that are
// enough. It drops halves first, so that one needed hunk among many is found in
// few runs. A patch of one hunk costs no run.
func Hunks(p patch.Patch, take func(patch.Patch) (bool, error)) error {
	var kept []hunk
	for i, c := range p {
		edits := c.Hunks()
		if len(edits) == 0 {
			edits = []patch.Edit{{}} // a new, empty file
		}
		for _, e := range edits {
			kept = append(kept, hunk{i, e})
		}
	}
	queue := [][]hunk{kept}
	for runs := 0; len(queue) > 0 && runs < maxRuns; {
		group := queue[0]
		queue = queue[1:]
		rest := slices.DeleteFunc(slices.Clone(kept), func(h hunk) bool { return slices.Contains(group, h) })
		if len(rest) > 0 {
			runs++
			ok, err := take(only(p, rest))
			if err != nil {
				return err
			}
			if ok {
				kept = rest
				continue
			}
		}
		if half := len(group) / 2; half > 0 {
			queue = append(queue, group[:half], group[half:])
		}
	}
	return nil
}

func only(p patch.Patch, hunks []hunk) patch.Patch {
	var changes []patch.Change
	for i, c := range p {
		var edits []patch.Edit
		for _, h := range hunks {
			if h.change == i {
				edits = append(edits, h.edit)
			}
		}
		if len(edits) > 0 {
			c.After, _ = patch.Apply(c.Before, edits) // hunks of one change never overlap
			changes = append(changes, c)
		}
	}
	return patch.Of(changes...)
}
