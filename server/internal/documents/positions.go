package documents

import (
	"sort"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"selfrepair/internal/lines"
)

// A Mapper converts between the byte offsets of one text and LSP positions,
// which count UTF-16 units. All position arithmetic is here.
type Mapper struct {
	text string
	// starts are the offsets of the lines. LSP also ends a line at a lone "\r".
	starts []int
}

// NewMapper maps a text. onDisk says that it is a file's raw content, whose BOM an editor does not count.
func NewMapper(text string, onDisk bool) *Mapper {
	m := &Mapper{text: text, starts: []int{0}}
	if onDisk && len(text) >= len(lines.BOM) && text[:len(lines.BOM)] == lines.BOM {
		m.starts[0] = len(lines.BOM)
	}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && (i+1 == len(text) || text[i+1] != '\n') {
			m.starts = append(m.starts, i+1)
		}
	}
	return m
}

// Position returns the position of an offset, which it clamps to the text.
func (m *Mapper) Position(offset int) protocol.Position {
	offset = min(max(offset, m.starts[0]), len(m.text))
	line := sort.SearchInts(m.starts, offset+1) - 1
	units := 0
	for _, r := range m.text[m.starts[line]:offset] {
		units += utf16.RuneLen(r)
	}
	return protocol.Position{Line: uint32(line), Character: uint32(units)}
}

// Range returns the range between two offsets.
func (m *Mapper) Range(start, end int) protocol.Range {
	return protocol.Range{Start: m.Position(start), End: m.Position(end)}
}

// Offset returns the offset of a position. One past the end of its line means that end.
func (m *Mapper) Offset(p protocol.Position) int {
	return m.OffsetIn(protocol.PositionEncodingKindUTF16, p)
}

// OffsetIn is Offset for another server's position, which may count other units.
func (m *Mapper) OffsetIn(encoding protocol.PositionEncodingKind, p protocol.Position) int {
	width := utf16.RuneLen
	switch encoding {
	case protocol.PositionEncodingKindUTF8:
		width = utf8.RuneLen
	case protocol.PositionEncodingKindUTF32:
		width = func(rune) int { return 1 }
	}
	if int64(p.Line) >= int64(len(m.starts)) {
		return len(m.text)
	}
	start, units := m.starts[p.Line], uint32(0)
	for i, r := range m.text[start:] {
		if units += uint32(width(r)); units > p.Character || r == '\n' || r == '\r' {
			return start + i
		}
	}
	return len(m.text)
}
