package agent

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var namesUTF8 = regexp.MustCompile(`(?i)\butf-?8\b`)

// misencoded returns the cure for a problem that lies in how its file was saved, or "".
// An edit could only end it by throwing away the characters that the tool cannot read.
func (r *repair) misencoded(p problem.Problem) string {
	text, _ := r.snap.With(r.best.patch).Read(p.Path)
	switch {
	case strings.HasPrefix(text, "\xff\xfe"), strings.HasPrefix(text, "\xfe\xff"):
		return p.Path + " is saved as UTF-16, which cannot be repaired. Save it as UTF-8."
	case namesUTF8.MatchString(p.Message) && !utf8.ValidString(text):
		return p.Path + " is not saved as UTF-8, which " + p.Check + " expects. Save it as UTF-8."
	case strings.Count(text, "\r") > 1 && len(lines.Split(text)) == 1:
		return p.Path + " ends its lines with CR alone, which cannot be repaired. Save it with LF or CRLF."
	}
	return ""
}
