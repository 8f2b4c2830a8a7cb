package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
)

// Meant is what the user's change says of the code that is to follow it.
type Meant struct {
	change baseline.Change
	// upgrades are the packages, and the languages, that it takes to another version.
	upgrades []toolchain.Upgrade
	// named has the differences by each name that their declaration has had, and removed those of that kind.
	named   map[string][]symbols.Difference
	removed []symbols.Difference
	// uses has the differences that the uses of a name must follow, by the old name and the new.
	uses map[string]symbols.Difference
	// moved has the path of each file that has moved, by its old stem and its new.
	moved map[string]string
	// deleted are the names that nothing declares any more.
	deleted map[string]bool
	// words are those that the change writes or takes away, in code or as the name of a file.
	words func() map[string]bool
	// dropped are the words that a changed file no longer has, unless they name what is still there in another form.
	dropped func() map[string]bool
}

// Read works out what a change means.
func Read(toolchains toolchain.Set, change baseline.Change) Meant {
	m := Meant{change: change, named: map[string][]symbols.Difference{},
		uses: map[string]symbols.Difference{}, deleted: map[string]bool{}, moved: map[string]string{}}
	m.upgrades = toolchains.Upgrades(change.Patch)
	for to, from := range change.Moved {
		m.moved[stem(from)], m.moved[stem(to)] = to, to
	}
	m.words = sync.OnceValue(func() map[string]bool { return wordsOf(change.Patch) })
	m.dropped = sync.OnceValue(func() map[string]bool {
		dropped := map[string]bool{}
		for _, c := range change.Patch {
			now := setOf(words(c.After))
			for _, word := range words(c.Before) {
				dropped[word] = dropped[word] || !now[word] && m.uses[word].After == nil && m.moved[word] == ""
			}
		}
		return dropped
	})
	for _, d := range symbols.Compare(toolchains, change) {
		was, now := cmp.Or(d.Before, d.After), cmp.Or(d.After, d.Before)
		for _, name := range slices.Compact([]string{was.Name, now.Name}) {
			m.named[name] = append(m.named[name], d)
		}
		switch {
		case d.Kind == symbols.Removed:
			m.removed = append(m.removed, d)
			m.deleted[d.Before.Name] = true
		case d.Kind == symbols.Added, d.Kind == symbols.Changed && !d.Signature:
		default:
			m.uses[d.Before.Name], m.uses[d.After.Name] = d, d
		}
		// Whatever makes a value of a type must follow its fields.
		if now.Kind == toolchain.Field && d.Kind != symbols.Renamed {
			m.changeFields(lastWord(now.Owner), d)
		}
	}
	return m
}

// changeFields takes a type's fields for its signature.
func (m Meant) changeFields(owner string, field symbols.Difference) {
	d, known := m.uses[owner]
	if !known {
		d = symbols.Difference{Kind: symbols.Changed,
			Before: &symbols.Declaration{Name: owner}, After: &symbols.Declaration{Name: owner}}
	}
	d.Signature = true
	if field.Before != nil {
		had := append(slices.Clip(d.Before.Signature), field.Before.Name)
		d.Before = &symbols.Declaration{Name: d.Before.Name, Signature: had}
	}
	m.uses[owner] = d
}

// near returns the user's differences that one of a patch's may take back.
func (m Meant) near(step symbols.Difference) []symbols.Difference {
	found := m.named[cmp.Or(step.After, step.Before).Name]
	if step.Kind == symbols.Added {
		return slices.Concat(found, m.removed)
	}
	return found
}

// stem is the part of a path that an import of it ends with.
func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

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
