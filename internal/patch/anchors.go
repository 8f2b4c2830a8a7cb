package patch

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// maxExact is how many lines may differ before the library takes all that is left for one difference.
const maxExact = 100

// diffLines compares two lists of lines. Where many differ, as after hundreds of small fixes, it
// compares the parts between the lines that clearly belong together, so that each fix stays apart.
func diffLines(before, after []string) []lcs.Diff {
	whole, differing := lcs.DiffLines(before, after), 0
	for _, d := range whole {
		differing += d.End - d.Start + d.ReplEnd - d.ReplStart
	}
	if differing < maxExact {
		return whole
	}
	var all []lcs.Diff
	var from pair
	for _, to := range append(anchors(before, after), pair{len(before), len(after)}) {
		if was, now := before[from.before:to.before], after[from.after:to.after]; !slices.Equal(was, now) {
			for _, d := range lcs.DiffLines(was, now) {
				all = append(all, lcs.Diff{
					Start: from.before + d.Start, End: from.before + d.End,
					ReplStart: from.after + d.ReplStart, ReplEnd: from.after + d.ReplEnd,
				})
			}
		}
		from = pair{to.before + 1, to.after + 1}
	}
	return all
}

// A pair is the index of one line in each list.
type pair struct{ before, after int }

// anchors returns the longest chain, in order in both lists, of the lines that each has exactly once.
func anchors(before, after []string) (chain []pair) {
	type seen struct{ before, after, at int }
	counts := make(map[string]seen, len(after))
	for i, line := range after {
		counts[line] = seen{after: counts[line].after + 1, at: i}
	}
	for _, line := range before {
		s := counts[line]
		s.before++
		counts[line] = s
	}
	type link struct {
		pair
		previous *link
	}
	// ends[n] is the lowest end of any chain of n+1 lines.
	var ends []*link
	for i, line := range before {
		s := counts[line]
		if s.before != 1 || s.after != 1 {
			continue
		}
		next := &link{pair: pair{i, s.at}}
		n := sort.Search(len(ends), func(n int) bool { return ends[n].after > s.at })
		if n > 0 {
			next.previous = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, nil)
		}
		ends[n] = next
	}
	if len(ends) == 0 {
		return nil
	}
	for l := ends[len(ends)-1]; l != nil; l = l.previous {
		chain = append(chain, l.pair)
	}
	slices.Reverse(chain)
	return chain
}
