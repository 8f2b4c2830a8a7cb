// Package secret recognises credentials, so that they stay out of requests to
// a model and out of run records.
package secret

import (
	"regexp"
	"strings"
)

// Mark stands in for a secret.
const Mark = "[redacted]"

// minKnown is the length below which a known secret is a placeholder, which other text holds by chance.
const minKnown = 8

var (
	// tokens are recognised by their own shape.
	tokens = regexp.MustCompile(`\b(sk-[\w-]{20,}|[sr]k_live_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}|` +
		`(AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|hf_\w{30,}|npm_\w{30,}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,})`)
	// labelled values are recognised by what precedes them. A value has no space,
	// and is quoted unless it follows NAME= as in an environment.
	labelled = []*regexp.Regexp{
		regexp.MustCompile(`(?i)((?:password|passwd|secret|api_?key|access_?key|auth_?token|access_?token)\w*["']?\s*(?::=|=|:)\s*["'])[^\s"']{8,}`),
		regexp.MustCompile(`(\b[A-Z0-9_]*(?:PASSWORD|SECRET|TOKEN|API_KEY|ACCESS_KEY)[A-Z0-9_]*=)[^\s"'$(]{8,}`),
		regexp.MustCompile(`(\bBearer )[\w.~+/-]{16,}=*`),
	}
	urlPassword = regexp.MustCompile(`(://[^\s:/@"']+:)[^\s@/"'%${]{3,}@`)
	privateKey  = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END |\z)`)
	keyMaterial = regexp.MustCompile(`[A-Za-z0-9+/=]{20,}`)
)

// Redact replaces what looks like a secret, and each of the known ones, by
// Mark. It keeps every line end, so line numbers stay true.
func Redact(text string, known ...string) string {
	for _, value := range known {
		if len(value) >= minKnown {
			text = strings.ReplaceAll(text, value, Mark)
		}
	}
	text = privateKey.ReplaceAllStringFunc(text, func(block string) string { return keyMaterial.ReplaceAllString(block, Mark) })
	text = tokens.ReplaceAllString(text, Mark)
	for _, pattern := range labelled {
		text = pattern.ReplaceAllString(text, "${1}"+Mark)
	}
	return urlPassword.ReplaceAllString(text, "${1}"+Mark+"@")
}

// Restore puts the secrets of original back into an edit of its redacted form.
// It fails unless the edit has a mark for each, and each would be redacted again.
func Restore(edited, original string, known ...string) (string, bool) {
	around := strings.Split(Redact(original, known...), Mark)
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
	return restored, !strings.Contains(restored, Mark) && Redact(restored, known...) == edited
}
