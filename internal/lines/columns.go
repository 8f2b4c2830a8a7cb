package lines

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/width"
)

// A Unit is what a tool counts in a column.
type Unit int

// The units of columns.
const (
	Bytes Unit = iota
	CodePoints
	UTF16
	// TabStops is UTF16 with each tab reaching to the next multiple of 8.
	TabStops
	// Cells are those of a screen, with the same tabs. Some characters fill two, and some none.
	Cells
)

// width is what a character adds to the columns that were seen before it.
func (unit Unit) width(r rune, seen int) int {
	switch {
	case unit == CodePoints:
		return 1
	case unit != UTF16 && r == '\t':
		return 8 - seen%8
	case unit != Cells:
		return utf16.RuneLen(r)
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Offset returns the offset of a line and column, which it clamps to the line.
// Only Bytes counts a BOM.
func Offset(text string, line, column int, unit Unit) int {
	start, end := Span(text, line)
	return start + advance(text[start:end], column-1, unit, start == 0)
}

// Index returns the offset of a position that is counted from the start of the text, from 0.
func Index(text string, position int, unit Unit) int {
	if unit == Bytes || position <= nearOffset {
		return advance(text, position, unit, true)
	}
	counted := starts(text, unit)
	i := lineAt(counted, min(position, len(text)))
	start := starts(text, Bytes)[i]
	return start + advance(text[start:], position-counted[i], unit, i == 0)
}

func advance(text string, count int, unit Unit, first bool) int {
	if unit == Bytes {
		return min(max(count, 0), len(text))
	}
	skipped := 0
	if first && strings.HasPrefix(text, BOM) {
		skipped = len(BOM)
	}
	seen := 0
	for i, r := range text[skipped:] {
		seen += unit.width(r, seen)
		if seen > count {
			return skipped + i
		}
	}
	return len(text)
}
