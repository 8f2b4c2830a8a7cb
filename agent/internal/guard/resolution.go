package guard

import (
	"strings"

	"selfrepair/agent/internal/conflict"
	"selfrepair/internal/policy"
)

// resolution reviews a change to a file with conflicts. Code with markers in it is no version of anything,
// so the other parts of a review cannot compare with it. A person always sees the patch.
func (r *review) resolution() {
	before, after := conflict.Regions(r.Before), conflict.Regions(r.After)
	intact := 0
	for _, region := range after {
		if text := r.After[region.Start:region.End]; strings.Contains(r.Before, text) {
			intact += markers(text)
		}
	}
	outside := markers(r.Before)
	for _, region := range before {
		outside -= markers(r.Before[region.Start:region.End])
	}
	if markers(r.After) > intact+outside || len(after) >= len(before) {
		r.raise(policy.Markers, "leaves conflict markers behind; resolve a conflict whole, or leave its file as it is")
		return
	}
	// It has no path, so that it stands once for the whole patch.
	r.whole.concerns = append(r.whole.concerns,
		policy.Resolves.Says("The patch resolves merge conflicts; look at it, and then stage the files yourself."))
}

// markers counts the lines of a text that look like markers.
func markers(text string) (n int) {
	for line := range strings.Lines(text) {
		if char, _, _ := conflict.Marker(line); char != 0 {
			n++
		}
	}
	return n
}
