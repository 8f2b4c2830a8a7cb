package triage

import (
	"strings"
	"unicode/utf8"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/problem"
)

// Misencoded returns the cure for a problem that lies in how its file was saved, or "".
// An edit could only end it by throwing away the characters that the tool cannot read.
func Misencoded(tree *shadow.Tree, p problem.Problem) string {
	text, _ := tree.Read(p.Path)
	switch {
	case strings.HasPrefix(text, "\xff\xfe"), strings.HasPrefix(text, "\xfe\xff"):
		return p.Path + " is saved as UTF-16, which cannot be repaired. Save it as UTF-8."
	case p.Category == problem.BadEncoding && !utf8.ValidString(text):
		return p.Path + " is not saved as UTF-8, which " + p.Check + " expects. Save it as UTF-8."
	case !strings.Contains(strings.TrimSuffix(text, "\n"), "\n") && strings.Count(text, "\r") > 1:
		return p.Path + " ends its lines with CR alone, which cannot be repaired. Save it with LF or CRLF."
	}
	return ""
}
