package loop

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/propose"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// An option is a candidate in a form that can be compared with others.
type option struct {
	propose.Candidate
	// edits are in order of path and offset.
	edits []edit
	// key is the same for the same fix in a later state, unless its lines have changed or moved.
	key string
}

// An edit is one of a candidate's, with the part of it that makes a difference.
type edit struct {
	patch.Edit
	effect effect
}

// An effect is an edit without the text that it only writes back. Edits that do the same have equal effects.
type effect struct {
	path string
	patch.Edit
}

// optionsOf orders candidates from the likeliest, and makes one of those that do the same.
func optionsOf(choices []propose.Choice, read func(string) (string, bool)) (options []*option) {
	candidates := slices.Concat(choices...)
	slices.SortStableFunc(candidates, func(a, b propose.Candidate) int {
		if a.Waits != b.Waits {
			return map[bool]int{true: 1, false: -1}[a.Waits]
		}
		return cmp.Compare(a.Cost, b.Cost)
	})
	byEffect := map[string]*option{}
	for _, c := range candidates {
		o, ok := newOption(c, read)
		if !ok {
			continue
		}
		effects := fmt.Sprint(o.effects())
		if same := byEffect[effects]; same != nil {
			same.Claims = append(same.Claims, c.Claims...)
			// A rule that arrives at the edit by itself settles what its tool was unsure of.
			if same.Concern.Kind == policy.Unsure && c.Origin == propose.Rule {
				same.Concern = c.Concern
			}
			continue
		}
		byEffect[effects], options = o, append(options, o)
	}
	for _, o := range options {
		seen := map[problem.ID]bool{}
		o.Claims = slices.DeleteFunc(o.Claims, func(id problem.ID) (again bool) {
			again, seen[id] = seen[id], true
			return again
		})
	}
	return options
}

// newOption fails for a candidate whose edits lie outside their file.
func newOption(c propose.Candidate, read func(string) (string, bool)) (*option, bool) {
	c.Claims = slices.Clone(c.Claims)
	o, key := &option{Candidate: c}, sha256.New()
	for _, path := range slices.Sorted(maps.Keys(c.Edits)) {
		text, _ := read(path)
		edits := slices.SortedStableFunc(slices.Values(c.Edits[path]), byPlace)
		if len(edits) == 0 {
			edits = []patch.Edit{{}} // a new, empty file
		}
		for _, e := range edits {
			if e.Start < 0 || e.End < e.Start || e.End > len(text) {
				return nil, false
			}
			o.edits = append(o.edits, edit{e, effect{path, trimmed(e, text)}})
			before, after := text[max(e.Start-keyContext, 0):e.Start], text[e.End:min(e.End+keyContext, len(text))]
			before = before[strings.LastIndexByte(before, '\n')+1:]
			after, _, _ = strings.Cut(after, "\n")
			_, _ = fmt.Fprintf(key, "%q %q %q %q %q", path, before, text[e.Start:e.End], e.New, after)
		}
	}
	// Code that repeats itself has equal edits in equal surroundings, which only their claims tell apart.
	_, _ = fmt.Fprint(key, c.Claims)
	o.key = string(key.Sum(nil))
	return o, len(o.edits) > 0
}

// keyContext is how many bytes of its line, on each side of an edit, count as its surroundings.
const keyContext = 80

func byPlace(a, b patch.Edit) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
}

func trimmed(e patch.Edit, text string) patch.Edit {
	for e.Start < e.End && e.New != "" && text[e.Start] == e.New[0] {
		e.Start, e.New = e.Start+1, e.New[1:]
	}
	for e.Start < e.End && e.New != "" && text[e.End-1] == e.New[len(e.New)-1] {
		e.End, e.New = e.End-1, e.New[:len(e.New)-1]
	}
	return e
}

func (o *option) effects() []effect {
	effects := make([]effect, len(o.edits))
	for i, e := range o.edits {
		effects[i] = e.effect
	}
	return effects
}

// extends reports whether o does all that part does, and for more problems: a fix for every site, say,
// beside a tool's suggestion for one. The two are no rivals then.
func (o *option) extends(part *option) bool {
	return len(o.Claims) > len(part.Claims) && !slices.ContainsFunc(part.edits, func(e edit) bool {
		return !slices.ContainsFunc(o.edits, func(own edit) bool { return own.effect == e.effect })
	})
}

// insertsLines reports whether an edit only adds lines, as an import does. Two such may share a place.
func (e edit) insertsLines() bool { return e.Start == e.End && strings.Contains(e.New, "\n") }
