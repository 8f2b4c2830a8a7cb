package loop

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/propose"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A batch is options of which no two are rivals: they claim no problem twice, and touch no byte twice.
type batch struct {
	options []*option
	owners  map[problem.ID]*option
	// edits are in order within each file, and each effect stands once.
	edits   map[string][]edit
	writers map[effect]*option
}

// join takes each option that is no rival of an earlier one.
func join(options []*option) *batch {
	b := &batch{owners: map[problem.ID]*option{}, edits: map[string][]edit{}, writers: map[effect]*option{}}
	for _, o := range options {
		b.add(o)
	}
	return b
}

func (b *batch) add(o *option) {
	for _, claim := range o.Claims {
		if owner := b.owners[claim]; owner != nil && !o.extends(owner) {
			return
		}
	}
	added := slices.DeleteFunc(slices.Clone(o.edits), func(e edit) bool { return b.writers[e.effect] != nil })
	if len(added) == 0 || slices.ContainsFunc(added, b.collides) {
		return
	}
	b.options = append(b.options, o)
	for _, claim := range o.Claims {
		b.owners[claim] = o
	}
	for _, e := range added {
		path := e.effect.path
		b.edits[path], b.writers[e.effect] = slices.Insert(b.edits[path], b.place(e), e), o
	}
}

// place is where an edit belongs among those of its file. Lines that are added at one place come in order.
func (b *batch) place(e edit) int {
	at, _ := slices.BinarySearchFunc(b.edits[e.effect.path], e, func(other, e edit) int {
		return cmp.Or(byPlace(other.Edit, e.Edit), cmp.Compare(other.New, e.New))
	})
	return at
}

func (b *batch) collides(e edit) bool {
	edits, at := b.edits[e.effect.path], b.place(e)
	return slices.ContainsFunc(edits[max(at-1, 0):min(at+1, len(edits))], func(other edit) bool {
		if byPlace(other.Edit, e.Edit) == 0 {
			return !other.insertsLines() || !e.insertsLines()
		}
		return other.Start < e.End && e.Start < other.End
	})
}

// step returns the batch as one step, and the evidence for its parts.
func (b *batch) step(read func(string) (string, bool)) (step Step, evidence []propose.Evidence, err error) {
	for _, o := range b.options {
		step.Titles, step.Claims = append(step.Titles, o.Titles...), append(step.Claims, o.Claims...)
		step.Finishes = append(step.Finishes, o.Finishes...)
		step.ByModel, evidence = step.ByModel || o.Origin == propose.Model, append(evidence, o.Evidence)
	}
	all := patch.Edits{}
	for path, edits := range b.edits {
		for _, e := range edits {
			all[path] = append(all[path], e.Edit)
		}
	}
	var deleted []string
	for _, o := range b.options {
		deleted = append(deleted, o.Deletes...)
	}
	step.Patch, err = all.Patch(read, deleted...)
	return step, evidence, err
}

// culprits returns the options that the state after the batch tells against: those with
// a new error in their lines, and those that cured none of their claims.
func (b *batch) culprits(after *State, read func(string) (string, bool)) []*option {
	guilty := map[*option]bool{}
	if len(after.caused) > 0 {
		writers := b.writersByLine(read)
		for _, p := range after.caused {
			guilty[writers[problem.Place{Path: p.Path, Line: p.Line}]] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(b.options), func(o *option) bool {
		// Without a full report, nothing is known to be cured.
		useless := after.cured != nil && !slices.ContainsFunc(o.Claims, func(id problem.ID) bool { return after.cured[id] })
		return !guilty[o] && !useless
	})
}

// writersByLine says, of each line of the new text that the batch wrote, which option did.
// Of several it names the least likely.
func (b *batch) writersByLine(read func(string) (string, bool)) map[problem.Place]*option {
	writers := map[problem.Place]*option{}
	for _, path := range slices.Sorted(maps.Keys(b.edits)) {
		text, _ := read(path)
		line, done := 1, 0
		for _, e := range b.edits[path] {
			line += strings.Count(text[done:e.Start], "\n")
			o := b.writers[e.effect]
			for n := range strings.Count(strings.TrimSuffix(e.New, "\n"), "\n") + 1 {
				place := problem.Place{Path: path, Line: line + n}
				if writers[place] == nil || writers[place].Cost <= o.Cost {
					writers[place] = o
				}
			}
			line, done = line+strings.Count(e.New, "\n"), e.End
		}
	}
	return writers
}
