package lines

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Visible is for text that a person must judge in full, such as a command.
// Where Plain would drop a part, it quotes the whole, with that part spelt out.
func Visible(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return text
	}
	return strconv.Quote(text)
}
