package patch

import (
	"fmt"
	"slices"
)

// Edits are byte-range edits by path. Those of a file that does not exist create it.
type Edits map[string][]Edit

// Patch applies the edits to the files as read gives them. Some of the files that they empty may be deleted.
func (all Edits) Patch(read func(path string) (text string, exists bool), deleted ...string) (Patch, error) {
	var changes []Change
	for path, edits := range all {
		before, exists := read(path)
		after, err := Apply(before, edits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		changes = append(changes, Change{Path: path, Before: before, After: after, Created: !exists,
			Deleted: after == "" && slices.Contains(deleted, path)})
	}
	return Of(changes...), nil
}

// Deleted lists the files that a patch deletes.
func (p Patch) Deleted() (paths []string) {
	for _, c := range p {
		if c.Deleted {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// Edits returns a patch as edits, which only empty the files that it deletes.
func (p Patch) Edits() Edits {
	all := Edits{}
	for _, c := range p {
		all[c.Path] = c.Edits()
	}
	return all
}
