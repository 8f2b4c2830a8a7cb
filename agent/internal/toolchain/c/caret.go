package c

import (
	"regexp"
	"strings"
	"unicode"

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
	start, end := atCell(text, line, len(m[1])), atCell(text, line, len(m[1])+len(m[2]))
	if len(m[2]) > 1 {
		p.SetRange(text, start, end)
	} else {
		line, column := lines.At(text, start)
		p.SetPosition(text, line, column)
	}
	return true
}

// atCell returns the offset of a screen cell of a line, counted from 0.
func atCell(text string, line, cell int) int {
	start, end := lines.Span(text, line)
	if start == 0 && strings.HasPrefix(text, lines.BOM) {
		start = len(lines.BOM)
	}
	seen := 0
	for i, r := range text[start:end] {
		switch {
		case r == '\t':
			seen += 8 - seen%8
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case unicode.Is(wide, r):
			seen += 2
		default:
			seen++
		}
		if seen > cell {
			return start + i
		}
	}
	return end
}

// wide are the main blocks of characters that fill two cells: East Asian scripts and emoji.
var wide = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x1100, Hi: 0x115f, Stride: 1}, {Lo: 0x2e80, Hi: 0xa4cf, Stride: 1}, {Lo: 0xac00, Hi: 0xd7a3, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1},
		{Lo: 0xfe30, Hi: 0xfe6f, Stride: 1}, {Lo: 0xff01, Hi: 0xff60, Stride: 1}, {Lo: 0xffe0, Hi: 0xffe6, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x1f300, Hi: 0x1f64f, Stride: 1}, {Lo: 0x1f680, Hi: 0x1f6ff, Stride: 1}, {Lo: 0x1f900, Hi: 0x1faff, Stride: 1}, {Lo: 0x20000, Hi: 0x3fffd, Stride: 1},
	},
}
