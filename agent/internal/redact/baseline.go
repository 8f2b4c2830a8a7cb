package redact

import (
	"strings"
	"unicode"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/secret"
)

// shortestSecret is the fewest letters and digits that a password can have.
const shortestSecret = 4

// Baseline returns a file's old text without whatever could be a secret that the user has since taken out.
//
// No pattern recognises every password, and one that was removed is in none of today's secret files. So what
// the new text lacks is masked wherever a value could stand: in source that is every literal and comment
// outside an import, and in any other file the whole line.
func Baseline(c patch.Change, toolchains toolchain.Set) string {
	if !toolchains.IsSource(c.Path) {
		return maskLines(c.Before, c.After)
	}
	language := toolchains.Language(c.Path)
	kept := map[string]bool{}
	for _, t := range language.Syntax.Scan(c.After) {
		kept[t.Text] = true
	}
	var out strings.Builder
	done := 0
	for _, t := range language.Syntax.Scan(c.Before) {
		if kept[t.Text] || !t.Literal() && t.Kind != lex.Comment || tooShort(t.Text) || isModule(t, c.Before, language) {
			continue
		}
		out.WriteString(c.Before[done:t.Start] + secret.Mark)
		done = t.End()
	}
	return out.String() + c.Before[done:]
}

func tooShort(text string) bool {
	return len(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)) < shortestSecret
}

// isModule reports whether a token is the string that ends an import. An address may have a password in it.
func isModule(t lex.Token, text string, language *toolchain.Language) bool {
	before := text[max(t.Start-200, 0):t.Start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	return t.Kind == lex.String && !strings.ContainsAny(before, `="'`) && !strings.Contains(t.Text, "://") &&
		strings.TrimSpace(before) != "" && toolchain.Matches(language.Import, before+t.Text)
}

func maskLines(before, after string) string {
	kept := map[string]bool{}
	for _, line := range lines.Split(after) {
		kept[line] = true
	}
	var out strings.Builder
	for _, line := range lines.Split(before) {
		if !kept[line] && !tooShort(line) {
			line = secret.Mark + "\n"
		}
		out.WriteString(line)
	}
	return out.String()
}
