package patch

import "fmt"

// Edits are byte-range edits by path. Those of a file that does not exist create it.
type Edits map[string][]Edit

// Patch applies the edits to the files as read gives them.
func (all Edits) Patch(read func(path string) (text string, exists bool)) (Patch, error) {
	var changes []Change
	for path, edits := range all {
		before, exists := read(path)
		after, err := Apply(before, edits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		changes = append(changes, Change{Path: path, Before: before, After: after, Created: !exists})
	}
	return Of(changes...), nil
}

// Edits returns a patch that deletes no file as edits.
func (p Patch) Edits() Edits {
	all := Edits{}
	for _, c := range p {
		all[c.Path] = c.Edits()
	}
	return all
}
