package documents

import (
	"os"
	"strings"
	"unicode/utf8"
)

// SurvivesOpening reports whether any editor can open and save a file's content
// without changing it. Editors guess other encodings, and even out mixed line ends.
func SurvivesOpening(content string) bool {
	crlf := strings.Count(content, "\r\n")
	return utf8.ValidString(content) && strings.Count(content, "\r") == crlf && (crlf == 0 || crlf == strings.Count(content, "\n"))
}

// Misread reports whether the editor has put U+FFFD for bytes of the file, as it would then save it.
func (d Document) Misread() bool {
	if !strings.Contains(d.Text, "\ufffd") {
		return false
	}
	data, err := os.ReadFile(d.Path)
	return err == nil && !utf8.Valid(data)
}
