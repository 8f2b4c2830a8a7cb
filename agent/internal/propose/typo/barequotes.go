package typo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
)

var (
	// withApostrophe matches a string in single quotes whose inner ones follow a word, as in "we're" or "dogs' bowls".
	withApostrophe = regexp.MustCompile(`^'(?:(?:[^'\\]|\\.)*?(\pL+)'(\pL+| \pL+))+(?:[^'\\]|\\.)*'`)
	// withQuotation matches a string in double quotes whose inner ones enclose words, or a verb of printf.
	withQuotation = regexp.MustCompile(`^"(?:(?:(?:[^"\\]|\\.)*?[ =(:>])?` +
		`"((?:[%<]?\pL|\d|\{\w*\})(?:[\pL\d _./:-]*[\pL\d.!?>])?)")+(?:[^"\\]|\\.)*"`)
	stringPrefix = regexp.MustCompile(`^(?i:[bfrul]|[bf]r|r[bf])$`)
)

// bareQuotes cures a string that a quote in its text ends early. The text stays as it was typed.
func (j *job) bareQuotes(s *rules.Site) (rules.Move, bool) {
	start, end := lines.Span(s.Text, lines.Of(s.Text, s.Problem.Start))
	from, to := max(start, s.Problem.Start-maxString), min(end, s.Problem.Start+maxString)
	for _, t := range lex.Between(s.Tokens, from, to) {
		if t.Kind != lex.String || t.End() >= end {
			continue
		}
		rest := s.Text[t.Start:min(end, t.Start+maxString)]
		literal, concern := j.withBareQuotes(s, rest)
		if literal == "" || strings.Count(unescaped(rest[len(literal):]), rest[:1])%2 == 1 {
			continue
		}
		quote, body := rest[:1], literal[1:len(literal)-1]
		if quote == "'" && !strings.Contains(body, `"`) {
			quote = `"`
		} else if before := s.Text[:t.Start]; strings.HasSuffix(before, "r") || strings.HasSuffix(before, "R") {
			continue // a raw string would keep the backslash
		} else {
			body = strings.NewReplacer(`\\`, `\\`, `\`+quote, `\`+quote, quote, `\`+quote).Replace(body)
		}
		title := fmt.Sprintf("keep the %s within the string in line %d", rest[:1], lines.Of(s.Text, start))
		move := s.Replace(title, t.Start, t.Start+len(literal), quote+body+quote)
		move.Concern = concern
		return move, true
	}
	return rules.Move{}, false
}

// withBareQuotes returns the string that starts a text, if it reads as one with quotes in it.
func (j *job) withBareQuotes(s *rules.Site, text string) (literal string, concern policy.Concern) {
	if m := withApostrophe.FindStringSubmatch(text); m != nil {
		word, next := m[1], m[2]
		plural := strings.HasSuffix(word, "s") && !slices.Contains(j.Keywords, next[1:])
		if next[0] == ' ' && !plural || stringPrefix.MatchString(word) && next != "s" {
			return "", concern
		}
		_, inner, _ := strings.Cut(m[0][1:], "'")
		inner, _, _ = strings.Cut(inner, "'")
		if strings.Count(m[0], "'") > 3 {
			concern = swallowedValue(s, m[0], "'"+inner+"'")
		}
		return m[0], concern
	}
	m := withQuotation.FindStringSubmatch(text)
	if m == nil {
		return "", concern
	}
	return m[0], swallowedValue(s, m[0], `"`+m[1]+`"`)
}

// swallowedValue doubts a literal that takes in a quoted word which the file also has as a name.
func swallowedValue(s *rules.Site, literal, quoted string) policy.Concern {
	name, uses := quoted[1:len(quoted)-1], 0
	for _, t := range s.Tokens {
		if t.Text == name {
			uses++
		}
	}
	if uses > strings.Count(literal, quoted) {
		return policy.Guess.Says("The patch makes %s part of a string, where its value may have been meant.", name)
	}
	return policy.Concern{}
}

// unescaped drops each backslash, with what it escapes.
func unescaped(text string) string { return escape.ReplaceAllString(text, "") }

var escape = regexp.MustCompile(`\\.`)
