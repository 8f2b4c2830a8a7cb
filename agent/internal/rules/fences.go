package rules

import (
	"regexp"

	"selfrepair/internal/patch"
)

var (
	openingFence = regexp.MustCompile("^\ufeff?(\\s*```+[^`\n]*\n)")
	closingFence = regexp.MustCompile("\n(```+\\s*)$")
)

// Fences returns the edits that take away the Markdown fence which a generator has left round a file's code.
func Fences(text string) (edits []patch.Edit) {
	for _, fence := range []*regexp.Regexp{openingFence, closingFence} {
		if at := fence.FindStringSubmatchIndex(text); at != nil && (edits == nil || edits[0].End <= at[2]) {
			edits = append(edits, patch.Edit{Start: at[2], End: at[3]})
		}
	}
	return edits
}
