package typo

import (
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rules"
)

// unfence takes the Markdown fences off the sites' files. A fence is the cause of all that
// a tool says of its file, and need be no syntax error: JavaScript reads it as a template.
func (j *job) unfence(sites []*site) (choices []propose.Choice) {
	for _, f := range j.files {
		if edits := rules.Fences(f.Text); edits != nil {
			own := slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return s.File != f })
			choices = append(choices, clauseChoice(own, []rules.Move{f.Move("remove the Markdown fence", edits...)}))
		}
	}
	return choices
}
