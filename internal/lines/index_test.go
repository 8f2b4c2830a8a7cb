package lines

import (
	"strings"
	"testing"
)

func TestFarPlacesAreAsIfCountedFromTheStart(t *testing.T) {
	text := BOM + strings.Repeat("aé\t😀\r\n\nlong enough\n", 600) + "end"
	line, start := 1, 0
	for offset := range len(text) + 1 {
		if gotLine, column := At(text, offset); gotLine != line || column != offset-start+1 {
			t.Fatalf("At(%d) = %d:%d", offset, gotLine, column)
		}
		if got, _ := Span(text, line); got != start {
			t.Fatalf("line %d starts at %d, not %d", line, got, start)
		}
		if offset < len(text) && text[offset] == '\n' {
			line, start = line+1, offset+1
		}
	}
	if start, end := Span(text, line+1); start != len(text) || end != start {
		t.Errorf("the line past the last is %d to %d", start, end)
	}
	for position := nearOffset; position < len(text)+50; position += 7 {
		for _, unit := range []Unit{CodePoints, UTF16} {
			if got, want := Index(text, position, unit), advance(text, position, unit, true); got != want {
				t.Fatalf("Index(%d, %d) = %d, want %d", position, unit, got, want)
			}
		}
	}
}

func TestCells(t *testing.T) {
	for before, cells := range map[string]int{"漢": 2, "✅": 2, "⚡": 2, "🌡": 1, "ｱ": 1, "e\u0301": 1, "漢\t": 8} {
		if got := Offset(before+"x", 1, cells+1, Cells); got != len(before) {
			t.Errorf("cell %d of %q is at %d", cells+1, before+"x", got)
		}
	}
}
