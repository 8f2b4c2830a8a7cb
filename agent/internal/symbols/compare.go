package symbols

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
)

// A Kind is what happened to a declaration.
type Kind string

// The kinds of difference. What is renamed or moved may have changed as well.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Renamed Kind = "renamed"
	Moved   Kind = "moved"
	Changed Kind = "changed"
)

// A Difference is one declaration, in the baseline and now.
// Before is nil for an added one, and After for a removed one.
type Difference struct {
	Kind          Kind
	Before, After *Declaration
	// Signature is set if more differs than the name and the body, such as parameters or a field's type.
	Signature bool
}

// String gives names and paths only, so that no secret in a literal can leave by it.
func (d Difference) String() string {
	was, now := cmp.Or(d.Before, d.After), cmp.Or(d.After, d.Before)
	what := fmt.Sprintf("%s %s", was.Kind, was.FullName())
	if was.Kind == toolchain.Function && was.Owner != "" {
		what = "method " + was.FullName()
	}
	var text string
	switch {
	case d.Kind == Renamed:
		text = fmt.Sprintf("renamed %s to %s in %s", what, now.FullName(), now.Path)
	case d.Kind == Moved:
		text = fmt.Sprintf("moved %s from %s to %s", what, was.Path, now.Path)
	case d.Signature:
		return fmt.Sprintf("changed the signature of %s in %s", what, now.Path)
	default:
		return fmt.Sprintf("%s %s in %s", d.Kind, what, now.Path)
	}
	if d.Signature {
		text += ", and changed its signature"
	}
	return text
}

// Compare returns the declarations that differ, by file and place. Comments and layout
// make no difference. The members of a type are listed only for what happened to them alone.
func Compare(toolchains toolchain.Set, change baseline.Change) []Difference {
	var before, after []*Declaration
	for _, c := range change.Patch {
		if toolchains.IsSource(c.Path) {
			before = append(before, declarations(toolchains.Language(c.Path), c.Path, c.Before)...)
			after = append(after, declarations(toolchains.Language(c.Path), c.Path, c.After)...)
		}
	}
	differences := compare(before, after, func(d *Declaration) [2]string {
		return [2]string{cmp.Or(change.Moved[d.Path], d.Path), d.Owner}
	}, true)
	differences = reunite(differences)
	slices.SortStableFunc(differences, func(a, b Difference) int {
		x, y := cmp.Or(a.After, a.Before), cmp.Or(b.After, b.Before)
		return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.Start, y.Start))
	})
	return differences
}

// reunite pairs what was removed with what was added anywhere else: by name apart from case, and then by a like body.
// That is how a function becomes a method, or is exported as it moves.
func reunite(all []Difference) []Difference {
	renamed := map[string]string{}
	for _, d := range all {
		if d.Kind == Renamed && d.Before.Kind == toolchain.Type {
			renamed[d.Before.FullName()] = d.After.FullName()
		}
	}
	sameOwner := func(was, now *Declaration) bool { return cmp.Or(renamed[was.Owner], was.Owner) == now.Owner }
	for _, same := range []func(was, now *Declaration) bool{
		func(was, now *Declaration) bool {
			return plainName(was.Name) == plainName(now.Name) && alike(was.body, now.body) &&
				(sameOwner(was, now) || was.Kind == toolchain.Function)
		},
		func(was, now *Declaration) bool {
			// All of a type that only names others is its signature.
			alias := was.Kind == toolchain.Type && len(was.body)+len(now.body) == 0 && len(was.Signature) >= minCopy
			return sameOwner(was, now) && (now.Copies(was) || alias && slices.Equal(was.Signature, now.Signature))
		},
	} {
		var removed, added []int
		for i, d := range all {
			switch d.Kind {
			case Removed:
				removed = append(removed, i)
			case Added:
				added = append(added, i)
			}
		}
		if len(removed)*len(added) > maxPairs {
			break
		}
		partners := map[int][]int{}
		for _, i := range removed {
			for _, j := range added {
				if was, now := all[i].Before, all[j].After; was.Kind == now.Kind &&
					path.Ext(was.Path) == path.Ext(now.Path) && same(was, now) {
					partners[i], partners[j] = append(partners[i], j), append(partners[j], i)
				}
			}
		}
		for _, i := range removed {
			if len(partners[i]) != 1 || len(partners[partners[i][0]]) != 1 {
				continue
			}
			was, now := all[i].Before, all[partners[i][0]].After
			all[i] = Difference{Renamed, was, now, !slices.Equal(was.Signature, now.Signature)}
			if all[partners[i][0]].Kind = ""; was.FullName() == now.FullName() {
				all[i].Kind = Moved
			}
			all = append(all, compare(was.members, now.members, func(*Declaration) [2]string { return [2]string{} },
				false)...)
		}
	}
	return slices.DeleteFunc(all, func(d Difference) bool { return d.Kind == "" })
}

// maxPairs bounds the comparisons of reunite. A change that needs more is no rename.
const maxPairs = 10_000

func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// CompareFile is Compare for one file, in no order.
func CompareFile(l *toolchain.Language, c patch.Change) []Difference {
	home := func(d *Declaration) [2]string { return [2]string{d.Owner} }
	return compare(declarations(l, c.Path, c.Before), declarations(l, c.Path, c.After), home, true)
}

// compare finds the differences among the declarations of one level. home is equal for neighbours.
func compare(before, after []*Declaration, home func(*Declaration) [2]string, top bool) (found []Difference) {
	became := pairUp(before, after, home)
	for _, was := range before {
		now := became[was]
		if now == nil {
			found = append(found, Difference{Kind: Removed, Before: was})
			continue
		}
		inner := compare(was.members, now.members, func(*Declaration) [2]string { return [2]string{} }, false)
		d := Difference{Before: was, After: now, Signature: !slices.Equal(was.Signature, now.Signature)}
		switch {
		case was.Name != now.Name || top && was.Owner != now.Owner:
			d.Kind = Renamed
		case top && was.Path != now.Path:
			d.Kind = Moved
		case d.Signature || len(inner) == 0 && !slices.Equal(was.body, now.body):
			d.Kind = Changed
		}
		if d.Kind != "" {
			found = append(found, d)
		}
		found = append(found, inner...)
	}
	for _, now := range after {
		if became[now] == nil {
			found = append(found, Difference{Kind: Added, After: now})
		}
	}
	return found
}

// A trait is something that two declarations can have in common.
type trait int

const (
	sameHome trait = 1 << iota
	sameName
	sameSignature
	sameBody
	// samePlace is to follow the same neighbour, of those that kept their names.
	samePlace
)

// evidence lists what shows two declarations to be one, surest first. Overloads need the first two.
var evidence = []trait{
	sameHome | sameName | sameSignature | sameBody,
	sameHome | sameName | sameSignature,
	sameHome | sameName,
	sameName | sameSignature | sameBody,
	sameName | sameSignature,
	sameHome | sameSignature | sameBody,
	sameHome | samePlace | sameBody,
	sameHome | samePlace | sameSignature,
}

// pairUp maps each declaration to what it is on the other side.
func pairUp(before, after []*Declaration, home func(*Declaration) [2]string) map[*Declaration]*Declaration {
	type key struct {
		kind                  toolchain.Kind
		home                  [2]string
		name, signature, body string
		place                 *Declaration
	}
	other := map[*Declaration]*Declaration{}
	for _, traits := range evidence {
		groups := map[key][2][]*Declaration{}
		for side, all := range [][]*Declaration{before, after} {
			places := map[[2]string]*Declaration{}
			for _, d := range all {
				if other[d] != nil {
					places[home(d)] = [2]*Declaration{d, other[d]}[side]
					continue
				}
				if traits&(sameName|sameBody) == sameBody && len(d.body) == 0 {
					continue // to lack a body says nothing
				}
				k := key{kind: d.Kind, home: only(traits&sameHome, home(d)), name: only(traits&sameName, d.Name),
					place:     only(traits&samePlace, places[home(d)]),
					signature: strings.Join(only(traits&sameSignature, d.Signature), " "),
					body:      strings.Join(only(traits&sameBody, d.body), " ")}
				if traits&sameHome == 0 {
					k.name = d.FullName()
				}
				group := groups[k]
				group[side] = append(group[side], d)
				groups[k] = group
			}
		}
		for _, group := range groups {
			// Among several that look alike, a new name is no more than a guess.
			if traits&sameName == 0 && len(group[0]) != len(group[1]) {
				continue
			}
			for i := range min(len(group[0]), len(group[1])) {
				if was, now := group[0][i], group[1][i]; traits&sameName != 0 || alike(was.body, now.body) {
					other[was], other[now] = now, was
				}
			}
		}
	}
	return other
}

func only[T any](wanted trait, value T) (zero T) {
	if wanted == 0 {
		return zero
	}
	return value
}

// alike reports whether two thirds of the longer body's tokens stand in the other too.
func alike(a, b []string) bool {
	left, shared := map[string]int{}, 0
	for _, text := range a {
		left[text]++
	}
	for _, text := range b {
		if left[text] > 0 {
			left[text]--
			shared++
		}
	}
	return 3*shared >= 2*max(len(a), len(b))
}
