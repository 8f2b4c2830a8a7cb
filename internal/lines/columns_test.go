package lines

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestColumnsRoundTripInEveryUnit(t *testing.T) {
	pieces := []string{"a", "\t", "é", "😀", "\n", "\r\n", "\xe9"}
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text := []string{"", BOM}[r.IntN(2)]
		offsets := []int{len(text)}
		for range r.IntN(20) {
			text += pieces[r.IntN(len(pieces))]
			offsets = append(offsets, len(text))
		}
		for _, offset := range offsets {
			line, column := At(text, offset)
			before := []rune(strings.TrimPrefix(text[offset-column+1:offset], BOM))
			for unit, column := range map[Unit]int{Bytes: column, CodePoints: len(before) + 1, UTF16: len(utf16.Encode(before)) + 1} {
				if got := Offset(text, line, column, unit); got != offset {
					t.Fatalf("%q: offset %d came back as %d in unit %d", text, offset, got, unit)
				}
			}
		}
	}
}
