package testkit

import "strings"

// SavedForms are the ways in which people's editors save one text. The text has "é" in
// a comment near its top, is indented by four spaces, and ends with a line that holds "the end".
var SavedForms = map[string]func(text string) string{
	"crlf":    crlf,
	"mixed":   func(text string) string { return strings.Replace(crlf(text), "the end\r\n", "the end\n", 1) },
	"bom":     func(text string) string { return "\ufeff" + crlf(text) },
	"unended": func(text string) string { return strings.TrimSuffix(text, "\n") },
	"tabs":    func(text string) string { return strings.ReplaceAll(text, "    ", "\t") },
	"long": func(text string) string {
		return strings.Replace(text, "the end", strings.Repeat("on", 35000)+" the end", 1)
	},
	"naïve 名前": func(text string) string { return text },
	"cp1252":   func(text string) string { return strings.ReplaceAll(text, "é", "\xe9") },
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// UTF16 encodes Latin text as Windows saves "Unicode".
func UTF16(text string) string {
	data := []byte{0xff, 0xfe}
	for _, r := range text {
		data = append(data, byte(r), byte(r>>8))
	}
	return string(data)
}
