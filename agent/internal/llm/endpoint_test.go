package llm

import (
	"strings"
	"testing"

	"selfrepair/internal/config"
	"selfrepair/internal/testkit"
)

func TestHeadersGoOnlyToTheEndpoint(t *testing.T) {
	t.Setenv("SELFREPAIR_API_KEY", testKey)
	headers := config.Headers{"x-team": "tulip", "Authorization": "Bearer for-the-gateway"}
	for provider := range dialects {
		other := serve(t)
		server := serve(t, refuse(403, "tulip may not use for-the-gateway"),
			testkit.Reply{Status: 307, Header: map[string]string{"Location": other.URL + "/v1/messages?team=tulip"}})
		c := clientWith(provider, server.URL, func(m *config.Model) { m.Headers = headers })
		for _, want := range []string{"model.headers", "points to"} {
			_, err := ask(c)
			if err == nil || !strings.Contains(err.Error(), want) ||
				strings.Contains(err.Error(), "tulip") || strings.Contains(err.Error(), "for-the-gateway") {
				t.Errorf("%s: %v, want %s", provider, err, want)
			}
		}
		sent := server.Requests()[0].Header
		if sent.Get("X-Team") != "tulip" || sent.Get("Authorization") != headers["Authorization"] ||
			len(other.Requests()) > 0 {
			t.Errorf("%s: sent %v, and to the other host %v", provider, sent, other.Requests())
		}
		c = clientWith(provider, other.URL, func(m *config.Model) { m.Headers, m.HeadersWithheld = headers, true })
		_, _ = ask(c)
		if sent := other.Requests()[0].Header; sent.Get("X-Team") != "" {
			t.Errorf("%s: sent %v", provider, sent)
		}
	}
}
