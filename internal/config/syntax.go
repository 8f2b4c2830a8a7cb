package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"selfrepair/internal/lines"
)

// typingSlips explain a line that the parser rejected, since its own words name a byte and no cure.
var typingSlips = []struct {
	line *regexp.Regexp
	cure string
}{
	{regexp.MustCompile(`\r`), "save the file with LF or CRLF line ends"},
	{regexp.MustCompile(`^[^"'#]*[\x{a0}\x{2000}-\x{200b}\x{202f}\x{3000}\x{feff}]`), "the line has a no-break or invisible space; type a plain one"},
	{regexp.MustCompile(`^[^"'#]*[“”‘’„]`), `write straight quotes, "like this"`},
	{regexp.MustCompile(`^[^'#]*"[^"]*\\[^"\\nt]`), `write a path with backslashes in single quotes, 'like\this'`},
	{regexp.MustCompile(`^[^=#]*=\s*(True|False|TRUE|FALSE)\b`), "write true or false in lower case"},
	{regexp.MustCompile(`^[^=#]*=\s*([^\s"'\[{\dtf#]|t[^r]|f[^a])`), "put text in quotes"},
	{regexp.MustCompile(`^\s*[\w.-]+\s*:`), "write key = value"},
}

// syntaxError words the parser's error. It quotes no value, which may be a secret.
func (l Layer) syntaxError(err error) error {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %s", l.Name, message)
	}
	number, _ := decode.Position()
	line := lines.Text(l.text, number)
	if !utf8.ValidString(line) {
		return fmt.Errorf("%s:%d: the file is not UTF-8; save it as UTF-8", l.Name, number)
	}
	for _, slip := range typingSlips {
		if slip.line.MatchString(line) {
			return fmt.Errorf("%s:%d: %s; %s", l.Name, number, message, slip.cure)
		}
	}
	return fmt.Errorf("%s:%d: %s", l.Name, number, message)
}
