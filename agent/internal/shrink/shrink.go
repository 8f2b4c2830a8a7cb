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

// A Search says how a patch may be shrunk.
type Search struct {
	// Needed reports whether a hunk is kept without a try.
	Needed func(patch.Change, patch.Edit) bool
	// Affordable reports whether there may be another try.
	Affordable func() bool
	// Take accepts a part of the patch if that is enough.
	Take func(patch.Patch) (bool, error)
}

// Hunks offers ever smaller parts of p. It drops all that may go first, and then halves,
// so that one needed hunk among many is found in few runs. A patch of one hunk costs no run.
func (s Search) Hunks(p patch.Patch) error {
	var kept, spare []hunk
	moves := movesIn(p)
	for i, c := range p {
		edits := c.Hunks()
		if len(edits) == 0 {
			edits = []patch.Edit{{}} // an empty file that comes or goes
		}
		for _, e := range edits {
			if kept = append(kept, hunk{i, e}); !s.Needed(c, e) && !moves(c, e) {
				spare = append(spare, hunk{i, e})
			}
		}
	}
	queue := [][]hunk{spare}
	for runs := 0; len(spare) > 0 && len(queue) > 0 && runs < maxRuns && s.Affordable(); {
		group := queue[0]
		queue = queue[1:]
		rest := slices.DeleteFunc(slices.Clone(kept), func(h hunk) bool { return slices.Contains(group, h) })
		if len(rest) > 0 {
			runs++
			ok, err := s.Take(only(p, rest))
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
