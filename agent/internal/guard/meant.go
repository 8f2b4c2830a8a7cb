package guard

import (
	"cmp"
	"path"
	"sync"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
)

// Meant is what the user's change says of the code that is to follow it.
type Meant struct {
	change      baseline.Change
	differences []symbols.Difference
	// uses has the differences that the uses of a name must follow, by the old name and the new.
	uses map[string]symbols.Difference
	// deleted are the names that nothing declares any more.
	deleted map[string]bool
	// words are those that the change writes or takes away, in code or as the name of a file.
	words func() map[string]bool
}

// Read works out what a change means.
func Read(toolchains toolchain.Set, change baseline.Change) Meant {
	m := Meant{change: change, differences: symbols.Compare(toolchains, change),
		uses: map[string]symbols.Difference{}, deleted: map[string]bool{}}
	m.words = sync.OnceValue(func() map[string]bool { return wordsOf(change.Patch) })
	for _, d := range m.differences {
		switch {
		case d.Kind == symbols.Removed:
			m.deleted[d.Before.Name] = true
		case d.Kind == symbols.Added, d.Kind == symbols.Changed && !d.Signature:
		default:
			m.uses[d.Before.Name], m.uses[d.After.Name] = d, d
		}
		// Whatever makes a value of a type must follow its fields.
		if member := cmp.Or(d.After, d.Before); member.Kind == toolchain.Field && d.Kind != symbols.Renamed {
			owner := &symbols.Declaration{Name: lastWord(member.Owner)}
			m.uses[owner.Name] = symbols.Difference{Kind: symbols.Changed, Before: owner, After: owner, Signature: true}
		}
	}
	return m
}

func wordsOf(p patch.Patch) map[string]bool {
	all := map[string]bool{}
	for _, c := range p {
		text := c.Before + "\n" + c.After
		if c.Created || c.Deleted {
			text += "\n" + path.Base(c.Path)
		}
		was, now := setOf(words(c.Before)), setOf(words(c.After))
		for _, word := range words(text) {
			all[word] = all[word] || !was[word] || !now[word]
		}
	}
	return all
}
