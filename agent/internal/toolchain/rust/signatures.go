package rust

import (
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

var (
	parameter = regexp.MustCompile(`^(?:mut )?\w+: *(&(?:'\w+ )?)?`)
	byValue   = regexp.MustCompile(`^(mut )?self$`)
)

// signatureFixes adds the & or mut that a function of the project may have lost. rustc only
// ever suggests changing its callers.
func (d diagnostic) signatureFixes(s *check.Session, message string) (fixes []problem.Fix) {
	for _, note := range d.Children {
		for _, at := range note.Spans {
			file, own := s.Resolve(at.File)
			if !own || at.Start > at.End || at.End > len(s.Text(file)) {
				continue
			}
			text := s.Text(file)
			add := func(offset int, mark string) {
				fixes = append(fixes, problem.Fix{Title: "add " + strings.TrimSpace(mark) + " to the parameter " +
					text[at.Start:at.End],
					Edits: map[string][]patch.Edit{file: {{Start: offset, End: offset, New: mark}}}})
			}
			if strings.Contains(note.Message, "takes ownership of the receiver") &&
				byValue.MatchString(text[at.Start:at.End]) {
				add(at.Start-len(regexp.MustCompile(`(mut )?$`).FindString(text[max(at.Start-4, 0):at.Start])), "&")
				fixes[len(fixes)-1].Concern = policy.Guess.Says("The method may be meant to take ownership, and the slip be in its caller.")
			} else if m := parameter.FindStringSubmatch(text[at.Start:at.End]); m != nil && m[1] == "" &&
				strings.HasSuffix(note.Message, "defined here") && strings.Contains(message, "found `&") {
				add(at.Start+len(m[0]), "&")
			}
		}
	}
	return fixes
}
