package lines

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestOffsetsAndPositionsAgree(t *testing.T) {
	const text = "a😀\r\n\nb\rc\nlast"
	for offset := range len(text) + 1 {
		line, column := At(text, offset)
		if start, _ := Span(text, line); start+column-1 != offset {
			t.Errorf("offset %d is at %d:%d, and that line starts at %d", offset, line, column, start)
		}
	}
}

func TestClipCutsNoCharacter(t *testing.T) {
	for limit := 16; limit < 24; limit++ {
		if got := Clip("<"+strings.Repeat("😀", 20)+">", limit); !utf8.ValidString(got) || len(got) > limit || got[0] != '<' || got[len(got)-1] != '>' {
			t.Errorf("limit %d: %q", limit, got)
		}
	}
}

func TestPlain(t *testing.T) {
	if got := Plain("\x1b[1;31ma\x1b[0m\r\n\t\x1b]0;title\x07b\x00"); got != "a\n\tb" {
		t.Errorf("got %q", got)
	}
}
