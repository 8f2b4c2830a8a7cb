// Package lines converts between byte offsets and lines. Lines and columns
// start at 1, columns count bytes, and only "\n" ends a line.
package lines

import "strings"

// BOM is the UTF-8 byte order mark.
const BOM = "\ufeff"

// Split cuts text into lines that keep their line ends.
func Split(text string) []string {
	all := strings.SplitAfter(text, "\n")
	if all[len(all)-1] == "" {
		all = all[:len(all)-1]
	}
	return all
}

// Span returns the byte range of a line without its line end. A line past the
// last one is the empty range at the end of the text.
func Span(text string, line int) (start, end int) {
	if line > nearLine {
		all := starts(text, Bytes)
		if line > len(all) {
			return len(text), len(text)
		}
		start, line = all[line-1], 1
	}
	for ; line > 1; line-- {
		i := strings.IndexByte(text[start:], '\n')
		if i < 0 {
			return len(text), len(text)
		}
		start += i + 1
	}
	content, _, _ := strings.Cut(text[start:], "\n")
	return start, start + len(strings.TrimSuffix(content, "\r"))
}

// Text returns a line without its line end.
func Text(text string, line int) string {
	start, end := Span(text, line)
	return text[start:end]
}

// At returns the line and column of an offset, which it clamps to the text.
func At(text string, offset int) (line, column int) {
	before := text[:min(max(offset, 0), len(text))]
	if len(before) > nearOffset {
		all := starts(text, Bytes)
		i := lineAt(all, len(before))
		return i + 1, len(before) - all[i] + 1
	}
	return strings.Count(before, "\n") + 1, len(before) - strings.LastIndexByte(before, '\n')
}

// Of returns the line of an offset.
func Of(text string, offset int) int {
	line, _ := At(text, offset)
	return line
}

// EndAt returns the line end in use at an offset: that of its own line, or of
// the line before when the text stops without one.
func EndAt(text string, offset int) string {
	i := strings.IndexByte(text[offset:], '\n')
	if i >= 0 {
		i += offset
	} else {
		i = strings.LastIndexByte(text, '\n')
	}
	if i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// WithEnd gives every line of text the line end eol.
func WithEnd(text, eol string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", eol)
}

// Indent returns the spaces and tabs that start a line.
func Indent(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// First returns the first line of text that is not blank, trimmed.
func First(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// Clip shortens text to about limit bytes and keeps both of its ends, which is
// where a log says what went wrong.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	half := max(limit/2-4, 0)
	return strings.ToValidUTF8(text[:half], "") + " […] " + strings.ToValidUTF8(text[len(text)-half:], "")
}
