package config

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"selfrepair/internal/lines"
)

// A SyntaxError says where and why a settings file does not parse. Its column counts bytes, and is 0 if unknown.
type SyntaxError struct {
	Line, Column int
	Message      string
}

// typingSlips explain a line that the parser rejected, since its own words name a byte and no cure.
var typingSlips = []struct {
	line *regexp.Regexp
	cure string
}{
	{regexp.MustCompile(`^[^"'#]*[\x{a0}\x{2000}-\x{200b}\x{202f}\x{3000}\x{feff}]`), "the line has a no-break or invisible space; type a plain one"},
	{regexp.MustCompile(`^[^"'#]*[“”‘’„]`), `write straight quotes, "like this"`},
	{regexp.MustCompile(`^[^'#]*"[^"]*\\[^"\\nt]`), `write a path with backslashes in single quotes, 'like\this'`},
	{regexp.MustCompile(`^[^=#]*=\s*(True|False|TRUE|FALSE)\b`), "write true or false in lower case"},
	{regexp.MustCompile(`^[^=#]*=\s*([^\s"'\[{\dtf#]|t[^r]|f[^a])`), "put text in quotes"},
	{regexp.MustCompile(`^\s*[\w.-]+\s*:`), "write key = value"},
}

// loneCR is no line end in TOML, and the parser lets a comment run on past it.
var loneCR = regexp.MustCompile(`\r([^\n]|$)`)

// ParseTOML reads a text that has no BOM. Its error quotes no value, which may be a secret.
func ParseTOML(text string) (values map[string]any, _ *SyntaxError) {
	if strings.Contains(text, "\x00") {
		return nil, &SyntaxError{Line: 1, Message: "the file looks like UTF-16; save it as UTF-8"}
	}
	if at := loneCR.FindStringIndex(text); at != nil {
		line, column := lines.At(text, at[0])
		return nil, &SyntaxError{line, column, "a line ends with CR alone; save the file with LF or CRLF line ends"}
	}
	err := toml.Unmarshal([]byte(text), &values)
	if err == nil {
		return values, nil
	}
	fault := &SyntaxError{Line: 1, Message: strings.TrimPrefix(err.Error(), "toml: ")}
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return nil, fault
	}
	fault.Line, fault.Column = decode.Position()
	line := lines.Text(text, fault.Line)
	if !utf8.ValidString(line) {
		fault.Message = "the file is not UTF-8; save it as UTF-8"
		return nil, fault
	}
	for _, slip := range typingSlips {
		if slip.line.MatchString(line) {
			fault.Message += "; " + slip.cure
			break
		}
	}
	return nil, fault
}
