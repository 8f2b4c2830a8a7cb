package rules

import "slices"

// An Origin says where an import gets a name from. Two paths to one item have equal origins.
type Origin struct {
	// Home is the module that declares the item, as far as that is known.
	Home string
	// Standard is set for the standard library's.
	Standard bool
}

// CompareImports sorts a site's moves, and settles which of the imports among them are rivals.
//
// Two paths to one item are not: the later is tried only if the first fails. Two namesakes in the standard library are,
// whichever the project imports elsewhere, since each is there for its own purpose.
// The checks choose, or a person does.
func (s *Site) CompareImports(origin func(s *Site, module string) Origin) {
	moves := Sort(s.Moves)
	last, standard := map[Origin]int{}, -1
	for i, m := range moves {
		if m.Module == "" || origin == nil || !m.Concern.Sure() {
			continue
		}
		from := origin(s, m.Module)
		switch earlier, again := last[from]; {
		case again:
			moves[i].Cost = max(m.Cost, moves[earlier].Cost+1)
		case from.Standard && standard >= 0:
			moves[i].Cost = moves[standard].Cost
		case from.Standard:
			standard = i
		}
		last[from] = i
	}
	Sort(moves)
}

// OwnOrigin is that of a module of the project. If one file alone declares the site's name, all such lead there.
func (s *Site) OwnOrigin(module string) Origin {
	declared := slices.DeleteFunc(s.Corpus().Bound(s.Name.Text, s.File), func(b Binding) bool { return b.Module != "" })
	if len(declared) == 1 {
		return Origin{Home: declared[0].File.Path}
	}
	return Origin{Home: module}
}
