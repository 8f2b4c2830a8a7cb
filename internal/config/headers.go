package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"selfrepair/internal/secret"
)

// Headers are sent with each request to the model. Their values are secrets.
type Headers map[string]string

// String hides the values, so that no message can show one by mistake.
func (h Headers) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(h)) {
		pairs = append(pairs, name+" = "+secret.Mark)
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// Secrets lists the values, each followed by its credential if it has a scheme such as "Bearer".
func (h Headers) Secrets() []string {
	var secrets []string
	for _, name := range slices.Sorted(maps.Keys(h)) {
		secrets = append(secrets, h[name])
		if words := strings.Fields(h[name]); len(words) == 2 {
			secrets = append(secrets, words[1])
		}
	}
	return secrets
}

var (
	headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
	// framingHeaders say where a request goes, and how it and its reply are read.
	framingHeaders = strings.Fields("host connection content-length content-type transfer-encoding accept-encoding")
)

// assign checks a table from TOML or JSON. No error quotes a value, or a bad name, which may be a whole header.
func (h *Headers) assign(value any) error {
	table, isTable := value.(map[string]any)
	// Lua cannot tell an empty table from an empty list.
	if list, isList := value.([]any); !isTable && (!isList || len(list) > 0) {
		return errors.New(`must be a table, such as { X-Name = "value" }`)
	}
	*h = Headers{}
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		text, isText := table[name].(string)
		text = strings.TrimSpace(text)
		lower := strings.ToLower(name)
		switch {
		case !headerName.MatchString(name):
			return errors.New(`has a name that no header can have; write each as X-Name = "value"`)
		case slices.Contains(framingHeaders, lower):
			return fmt.Errorf("cannot set %s, which belongs to the connection", name)
		case seen[lower]:
			return fmt.Errorf("has %s twice; keep one spelling", name)
		case !isText || strings.ContainsFunc(text, unicode.IsControl):
			return fmt.Errorf("must give %s one line of text in quotes", name)
		}
		(*h)[name], seen[lower] = text, true
	}
	return nil
}

// keepHeadersTo withholds headers that were written for one endpoint, if a later layer has named another host.
func (s *Settings) keepHeadersTo(baseURL string) {
	if baseURL == "" || len(s.Model.Headers) == 0 || strings.EqualFold(hostOf(baseURL), hostOf(s.Model.BaseURL)) {
		return
	}
	s.Warnings = append(s.Warnings, fmt.Sprintf("%s: model.headers is not sent: it is for %s, and %s names another host",
		s.Sources["model.headers"], hostOf(baseURL), s.Sources["model.base_url"]))
	s.Model.HeadersWithheld = true
}

func hostOf(baseURL string) string {
	u, err := url.Parse(baseURL)
	if err != nil {
		return ""
	}
	return u.Host
}
