package documents

import (
	"math/rand/v2"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func TestPositionsRoundTrip(t *testing.T) {
	pieces := []string{"a", "\t", "é", "😀", "\n", "\r\n", "\rx", "\xe9"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text strings.Builder
		offsets := []int{0}
		for range random.IntN(20) {
			text.WriteString(pieces[random.IntN(len(pieces))])
			offsets = append(offsets, text.Len())
		}
		m := NewMapper(text.String(), false)
		for _, offset := range offsets {
			if got := m.Offset(m.Position(offset)); got != offset {
				t.Fatalf("%q: offset %d came back as %d", text.String(), offset, got)
			}
		}
	}
}

func TestPositionsCountUTF16AndClamp(t *testing.T) {
	m := NewMapper("\ufeff😀x\r\ny", true)
	if got := m.Position(7); got != (protocol.Position{Line: 0, Character: 2}) {
		t.Errorf("x is at %v", got)
	}
	for position, want := range map[protocol.Position]int{{Line: 0, Character: 99}: 8, {Line: 0, Character: 1}: 3, {Line: 9}: 11} {
		if got := m.Offset(position); got != want {
			t.Errorf("%v is offset %d, want %d", position, got, want)
		}
	}
}
