package c

import (
	"regexp"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var caret = regexp.MustCompile(`^(?: +\| )?([ ~]*?)(~*\^~*)[ ~]*$`)

// underline narrows p to the marks that a compiler drew under its line, if output
// is those. The column of a message is in bytes from clang and in screen cells
// from gcc, and a build does not say which one ran; the drawing is in cells from both.
func underline(p *problem.Problem, text string, line int, output string) bool {
	m := caret.FindStringSubmatch(output)
	if m == nil {
		return false
	}
	start := lines.Offset(text, line, len(m[1])+1, lines.Cells)
	end := lines.Offset(text, line, len(m[1])+len(m[2])+1, lines.Cells)
	if len(m[2]) > 1 {
		p.SetRange(text, start, end)
	} else {
		line, column := lines.At(text, start)
		p.SetPosition(text, line, column)
	}
	return true
}
