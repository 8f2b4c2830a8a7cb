package typo

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

// asTag fits a site's respellings to markup, if its name is that of an opening tag. A name with a small first letter is
// no component there, and few checks mind an element that does not exist. The closing tag must follow.
func (j *job) asTag(s *site) {
	if !j.language.Syntax.BareText || s.Name.Text == "" || !strings.HasSuffix(s.Text[:s.Name.Start], "<") {
		return
	}
	tags := j.language.Syntax.Tags(s.Text)
	at := slices.IndexFunc(tags, func(t lex.Tag) bool { return t.Start+1 == s.Name.Start && t.Name == s.Name.Text })
	if at < 0 {
		return
	}
	s.Moves = slices.DeleteFunc(s.Moves, func(m rules.Move) bool {
		return s.respells(m) && m.Meant[:1] != strings.ToUpper(m.Meant[:1]) && !lex.IsElement(m.Meant)
	})
	closer := closingName(tags[at:])
	for _, m := range s.Moves {
		edited := slices.ContainsFunc(m.Edits[s.Path], func(e patch.Edit) bool { return e.Start == closer })
		if s.respells(m) && closer > 0 && !edited && !j.unknown[place{s.Path, closer}] {
			m.Edits[s.Path] = append(m.Edits[s.Path], patch.Edit{Start: closer, End: closer + len(s.Name.Text), New: m.Meant})
		}
	}
}

// closingName returns the offset of the name in the tag that closes the first of some, or 0.
func closingName(tags []lex.Tag) int {
	depth := 0
	for _, t := range tags {
		if t.Name == tags[0].Name && t.Closes {
			depth--
		} else if t.Name == tags[0].Name && !t.Empty {
			depth++
		}
		if depth == 0 && t.Closes {
			return t.Start + len("</")
		} else if depth == 0 {
			break
		}
	}
	return 0
}
