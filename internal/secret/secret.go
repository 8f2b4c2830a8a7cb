// Package secret recognises credentials, so that they stay out of requests to
// a model and out of run records.
package secret

import (
	"regexp"
	"slices"
	"strings"
)

// Mark stands in for a secret.
const Mark = "[redacted]"

var (
	// tokens are recognised by their own shape.
	tokens = regexp.MustCompile(`\b(?:sk-[\w-]{20,}|[sr]k_live_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|` +
		`glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|hf_\w{30,}|npm_\w{30,}|` +
		`eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,})`)
	// headers have a secret as their group.
	headers = []*regexp.Regexp{regexp.MustCompile(`Bearer ([\w.~+/-]{16,}=*)`),
		regexp.MustCompile(`Authorization\W{1,6}Basic ([A-Za-z0-9+/]{8,}=*)`)}
	privateKey  = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END |\z)`)
	keyMaterial = regexp.MustCompile(`[A-Za-z0-9+/=]{20,}`)
)

// ShortestKey is the length below which a provider's key is a placeholder, such as "ollama".
const ShortestKey = 8

// Redact is Log for one who knows only some providers' keys.
func Redact(text string, keys ...string) string {
	var k Known
	for _, key := range keys {
		if len(key) >= ShortestKey {
			k.Add("", key)
		}
	}
	return k.Log(text)
}

// Source replaces the secrets in a file's text by Mark: the known ones, and those that show what they are.
// It keeps every line end, so line numbers stay true.
func (k *Known) Source(text string) string { return k.redact(text, false) }

// Log is Source for what a program printed, where a secret may stand alone or in pieces.
func (k *Known) Log(text string) string { return k.redact(text, true) }

func (k *Known) redact(text string, log bool) string {
	found := slices.AppendSeq(k.whole(text, log), passwords(text))
	if log {
		found = append(found, k.parts(text)...)
	}
	for s := range settings(text, hinting, false) {
		// In source, a bare value is code, unless it is set as an environment does it.
		value := text[s.Start:s.End]
		bare := text[s.Start-1] == '=' && !strings.ContainsAny(value, "([{") &&
			(log || s.name == strings.ToUpper(s.name) && !strings.Contains(value, "."))
		if (s.quoted || bare) && Random(value) && (HintOf(s.name) == Telling || endsVaguely(s.name)) {
			found = append(found, s.Span)
		}
	}
	for _, at := range tokens.FindAllStringIndex(text, -1) {
		found = append(found, Span{at[0], at[1]})
	}
	for _, header := range headers {
		for _, at := range header.FindAllStringSubmatchIndex(text, -1) {
			found = append(found, Span{at[2], at[3]})
		}
	}
	return privateKey.ReplaceAllStringFunc(Blank(text, found), func(block string) string {
		return keyMaterial.ReplaceAllString(block, Mark)
	})
}

// Blank replaces spans, which may overlap, by Mark. It keeps the line ends in them.
func Blank(text string, spans []Span) string {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	var out strings.Builder
	done := 0
	for i, s := range spans {
		if i == 0 || s.Start > done {
			out.WriteString(text[done:s.Start] + Mark)
			done = s.Start
		}
		if s.End > done {
			out.WriteString(strings.Repeat("\n", strings.Count(text[done:s.End], "\n")))
			done = s.End
		}
	}
	return out.String() + text[done:]
}

// Restore puts the secrets of original back into an edit of its redacted form.
// It fails unless the edit has a mark for each, and each would be redacted again.
func (k *Known) Restore(edited, original string) (string, bool) {
	around := strings.Split(k.Source(original), Mark)
	parts := strings.Split(edited, Mark)
	for i := range around {
		around[i] = regexp.QuoteMeta(around[i])
	}
	pattern, err := regexp.Compile(`^` + strings.Join(around, "(.+?)") + `$`)
	if err != nil || len(parts) != len(around) {
		return "", false
	}
	values := pattern.FindStringSubmatch(original)
	if values == nil {
		return "", false
	}
	restored := parts[0]
	for i, value := range values[1:] {
		restored += value + parts[i+1]
	}
	return restored, !strings.Contains(restored, Mark) && k.Source(restored) == edited
}
