package typo

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

var (
	openingFence = regexp.MustCompile("^\ufeff?(\\s*```+[^`\n]*\n)")
	closingFence = regexp.MustCompile("\n(```+\\s*)$")
)

// unfence takes away the Markdown fence that a generator has left round a file. It is the cause of
// whatever a tool says of that file, which JavaScript even reads as a template.
func unfence(sites []*site) (rules.Move, bool) {
	edits := patch.Edits{}
	for _, s := range sites {
		if _, seen := edits[s.Path]; seen {
			continue
		}
		edits[s.Path] = nil
		for _, fence := range []*regexp.Regexp{openingFence, closingFence} {
			if at := fence.FindStringSubmatchIndex(s.Text); at != nil {
				edits[s.Path] = append(edits[s.Path], patch.Edit{Start: at[2], End: at[3]})
			}
		}
		if own := edits[s.Path]; len(own) == 2 && own[0].End > own[1].Start {
			edits[s.Path] = nil
		}
	}
	maps.DeleteFunc(edits, func(_ string, own []patch.Edit) bool { return own == nil })
	var titles []string
	for _, file := range slices.Sorted(maps.Keys(edits)) {
		titles = append(titles, "remove the Markdown fence round "+file)
	}
	return rules.Move{Title: strings.Join(titles, "\n"), Edits: edits}, len(edits) > 0
}
