package lines

import (
	"strings"
	"unicode/utf16"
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
)

// Offset returns the offset of a line and column, which it clamps to the line.
// Only Bytes counts a BOM.
func Offset(text string, line, column int, unit Unit) int {
	start, end := Span(text, line)
	return start + advance(text[start:end], column-1, unit, start == 0)
}

// Index returns the offset of a position that is counted from the start of the text, from 0.
func Index(text string, position int, unit Unit) int { return advance(text, position, unit, true) }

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
		switch {
		case unit == CodePoints:
			seen++
		case unit == TabStops && r == '\t':
			seen += 8 - seen%8
		default:
			seen += utf16.RuneLen(r)
		}
		if seen > count {
			return skipped + i
		}
	}
	return len(text)
}
