package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/internal/patch"
)

// Align returns, for each token of one version of a file, its index in another, or -1 if it is gone.
func Align(was, now *Source) []int {
	to := slices.Repeat([]int{-1}, len(was.Tokens))
	i, j, grown := 0, 0, 0
	upTo := func(before, after int) {
		a, b := Span{i, was.Index(before)}, Span{j, now.Index(after)}
		alignSpans(to[a.From:a.To], was.Words(a), now.Words(b), b.From)
		i, j = a.To, b.To
	}
	for _, e := range (patch.Change{Before: was.Text, After: now.Text}).LineEdits() {
		upTo(e.Start, e.Start+grown)
		grown += len(e.New) - (e.End - e.Start)
		upTo(e.End, e.End+grown)
	}
	upTo(len(was.Text), len(now.Text))
	return to
}

// alignSpans compares two lists of tokens as lines of one width.
func alignSpans(to []int, was, now []string, first int) {
	const width = 9
	var hunks []patch.Edit
	if ids := map[string]int{}; !slices.Equal(was, now) {
		text := func(words []string) string {
			var out strings.Builder
			for _, word := range words {
				if ids[word] == 0 {
					ids[word] = len(ids) + 1
				}
				fmt.Fprintf(&out, "%0*x\n", width-1, ids[word])
			}
			return out.String()
		}
		hunks = patch.Change{Before: text(was), After: text(now)}.Hunks()
	}
	i := 0
	for _, h := range append(hunks, patch.Edit{Start: len(was) * width, End: len(was) * width}) {
		for ; i < h.Start/width; i++ {
			to[i], first = first, first+1
		}
		i, first = h.End/width, first+len(h.New)/width
	}
}
