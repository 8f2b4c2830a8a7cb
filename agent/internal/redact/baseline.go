package redact

import (
	"iter"
	"regexp"
	"slices"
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

// Baseline masks, in the old side of a change, whatever could be a secret that the user has since taken out.
// today yields the path and the text of each source file that may be shown as it is now.
//
// No pattern recognises every password, and one that was removed is in none of today's secret files. So every
// literal, comment and word that today's source lacks is masked, and in other files every line that has gone.
func Baseline(change patch.Patch, toolchains toolchain.Set, today iter.Seq2[string, string]) patch.Patch {
	scan := func(path, text string) []lex.Token {
		if !toolchains.IsSource(path) {
			return nil
		}
		return toolchains.Language(path).Syntax.Scan(text)
	}
	gone := map[string]bool{}
	for _, c := range change {
		for _, t := range scan(c.Path, c.Before) {
			if !tooShort(t.Text) {
				gone[t.Text] = true
			}
		}
	}
	strike := func(path, text string) {
		for _, t := range scan(path, text) {
			delete(gone, t.Text)
		}
	}
	for _, c := range change {
		strike(c.Path, c.After)
	}
	for path, text := range today {
		if len(gone) == 0 {
			break
		}
		strike(path, text)
	}
	masked := slices.Clone(change)
	for i, c := range masked {
		if toolchains.IsSource(c.Path) {
			masked[i].Before = maskTokens(c.Before, toolchains.Language(c.Path).Syntax, gone)
		} else {
			masked[i].Before = maskLines(c.Before, c.After, toolchains.Upgrades(patch.Patch{c}))
		}
	}
	return masked
}

func maskTokens(text string, syntax lex.Syntax, gone map[string]bool) string {
	tokens := syntax.Scan(text)
	var out strings.Builder
	done, seen, markup := 0, map[string]int{}, syntax.BareText && strings.Contains(text, "</")
	for _, t := range tokens {
		seen[t.Text]++
	}
	for _, t := range tokens {
		// A name that is called, or a plain word that comes again, is code, and says much about the change.
		// The text of markup has words too.
		plain := seen[t.Text] > 1 && !markup && !strings.ContainsFunc(t.Text, unicode.IsDigit)
		if isCode := t.Kind == lex.Name && (plain || strings.HasPrefix(text[t.End():], "(")); gone[t.Text] && !isCode {
			out.WriteString(text[done:t.Start] + secret.Mark)
			done = t.End()
		}
	}
	return out.String() + text[done:]
}

func tooShort(text string) bool {
	n := 0
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			n++
		}
	}
	return n < shortestSecret
}

// bounds matches the numbers of a range of versions, and the mark that Go moves along with them.
var bounds = regexp.MustCompile(`(,? *([<>~^]=?|[=!]=) *\d+(\.[\d*]+)*)+| // indirect`)

// maskLines spares a line that differs from one of today's only in the version of a package.
func maskLines(before, after string, upgrades []toolchain.Upgrade) string {
	kept, unbounded := map[string]bool{}, map[string]bool{}
	for _, line := range lines.Split(after) {
		kept[line], unbounded[bounds.ReplaceAllString(line, "")] = true, true
	}
	upgraded := func(line string) bool {
		return slices.ContainsFunc(upgrades, func(u toolchain.Upgrade) bool {
			now := strings.NewReplacer(u.Was.Name, u.Now.Name, u.Was.Version, u.Now.Version).Replace(line)
			return strings.Contains(line, u.Was.Version) &&
				(unbounded[bounds.ReplaceAllString(now, "")] || unbounded[bounds.ReplaceAllString(line, "")])
		})
	}
	var out strings.Builder
	for _, line := range lines.Split(before) {
		if !kept[line] && !tooShort(line) && !upgraded(line) {
			line = secret.Mark + "\n"
		}
		out.WriteString(line)
	}
	return out.String()
}
