package llm

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/config"
	"selfrepair/internal/testkit"
)

func pathsAsked(server *testkit.Model) (paths []string) {
	for _, r := range server.Requests() {
		paths = append(paths, strings.TrimSuffix(r.Path+"?"+r.Query, "?"))
	}
	return paths
}

const azureNotForChat = "The chatCompletion operation does not work with the specified model, gpt-5-codex."

func TestAModelThatOnlyResponsesServes(t *testing.T) {
	hi := testkit.Reply{Text: "hi"}
	for _, refusal := range []testkit.Reply{
		refuse(404, "This model is only supported in v1/responses and not in v1/chat/completions."),
		refuse(404, "This is not a chat model and thus not supported in the v1/chat/completions endpoint."),
		refuse(400, azureNotForChat),
	} {
		server := serve(t, refusal, hi, hi)
		c := clientAt(t, "openai", server.URL, 0)
		for range 2 {
			if got, err := ask(c); err != nil || got.Text != "hi" {
				t.Fatalf("%s: %+v, %v", refusal.Text, got, err)
			}
		}
		want := []string{"/v1/chat/completions", "/v1/responses", "/v1/responses"}
		if got := pathsAsked(server); !slices.Equal(got, want) {
			t.Errorf("%s: asked %v", refusal.Text, got)
		}
		if body := server.Requests()[1].Body; !strings.Contains(body, `"store":false`) {
			t.Errorf("the service may store %s", body)
		}
		_, err := ask(clientAt(t, "openai", serve(t, refusal, raw(404, "")).URL, 0))
		if err == nil || !strings.Contains(err.Error(), "not served by this API") {
			t.Errorf("%s, and no Responses API: %v", refusal.Text, err)
		}
	}
}

func TestHowAResponseFails(t *testing.T) {
	failed := func(code string) testkit.Reply {
		return raw(200, `data: {"type":"response.failed","response":{"instructions":"prompt is too long",`+
			`"error":{"code":"`+code+`","message":"sorry"}}}`+"\n\n")
	}
	for want, reply := range map[string]testkit.Reply{
		"in mid-reply: sorry": failed("server_error"),
		"billing":             failed("insufficient_quota"),
		"too long":            failed("context_length_exceeded"),
		"filter refused":      {Text: "hi", Finish: "content_filter"},
	} {
		_, err := ask(clientAt(t, "openai-responses", serve(t, reply).URL, 0))
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrTooLong) != (want == "too long") {
			t.Errorf("%v, want %s", err, want)
		}
	}
}

func TestAzure(t *testing.T) {
	const date, deployment = "?api-version=2024-10-21", "/openai/deployments/my-4.1"
	for _, c := range []struct{ provider, given, want, model string }{
		{"openai", deployment + date, deployment + chatPath + date, "my-4.1"},
		{"openai", deployment + chatPath + date, deployment + chatPath + date, "my-4.1"},
		{"openai", "/" + date, "/openai/deployments/scripted" + chatPath + date, "scripted"},
		{"openai", "/openai/v1/", "/openai/v1" + chatPath, "scripted"},
		{"openai", "/openai/responses" + date, "/openai/responses" + date, "scripted"},
		{"openai-responses", deployment + date, "/openai/v1/responses", "my-4.1"},
		{"openai-responses", "/openai/v1?api-version=preview", "/openai/v1/responses?api-version=preview", "scripted"},
	} {
		server := serve(t, testkit.Reply{Text: "hi"})
		if _, err := ask(clientAt(t, c.provider, server.URL+c.given, 0)); err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		sent := server.Requests()[0]
		if pathsAsked(server)[0] != c.want || sent.Header.Get("Api-Key") != testKey ||
			(sent.Header.Get("Authorization") != "") != strings.Contains(c.want, "/v1/") ||
			!strings.Contains(sent.Body, `"model":"`+c.model+`"`) {
			t.Errorf("%+v: sent %+v", c, sent)
		}
	}

	server := serve(t, refuse(400, azureNotForChat), testkit.Reply{Text: "hi"},
		raw(404, `{"error":{"code":"DeploymentNotFound","message":"The API deployment does not exist."}}`))
	c := clientAt(t, "openai", server.URL+deployment+date, 0)
	if _, err := ask(c); err != nil || pathsAsked(server)[1] != "/openai/v1/responses" {
		t.Errorf("asked %v, %v", pathsAsked(server), err)
	}
	if _, err := ask(c); err == nil || !strings.Contains(err.Error(), "the deployment's name") {
		t.Errorf("no such deployment: %v", err)
	}

	const resource = "https://r.openai.azure.com"
	if got := parseBase(resource, "").routes(chatPath, "m")[0].String(); got != resource+"/openai/v1"+chatPath {
		t.Errorf("a bare resource leads to %s", got)
	}
}

func TestThinkingIsShownButIsNoPartOfTheReply(t *testing.T) {
	for _, delta := range []string{
		`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm "}]},{"type":"text","text":"oh "}]}`,
		`{"content":"oh ","reasoning":"hm "}`,
		`{"content":"oh ","reasoning":"hm ","reasoning_content":"hm "}`,
	} {
		d := dialects["openai"]
		server := serve(t, raw(200, `data: {"choices":[{"delta":`+delta+"}]}\n\n"+d.hi+d.end))
		shown := ""
		got, err := clientAt(t, "openai", server.URL, 0).Ask(t.Context(), question, 50, func(s string) { shown += s })
		if err != nil || got.Text != "oh hi" || shown != "hm oh hi" {
			t.Errorf("%s: shown %q, %+v, %v", delta, shown, got, err)
		}
	}
}

func TestReasoningEffort(t *testing.T) {
	for provider, want := range map[string]string{
		"openai":           `"reasoning_effort":"low"`,
		"openai-responses": `"reasoning":{"effort":"low"}`,
		"anthropic":        `"output_config":{"effort":"low"}`,
	} {
		server := serve(t, testkit.Reply{Text: "hi"},
			refuse(400, "Unsupported parameter: 'reasoning.effort' is not supported with this model."))
		if _, err := ask(clientAt(t, provider, server.URL, 0)); err != nil {
			t.Fatal(err)
		}
		_, err := ask(clientWith(provider, server.URL, func(m *config.Model) { m.ReasoningEffort = "low" }))
		sent := server.Requests()
		if strings.Contains(sent[0].Body, "effort") || !strings.Contains(sent[1].Body, want) ||
			err == nil || !strings.Contains(err.Error(), "model.reasoning_effort") {
			t.Errorf("%s: sent %+v, %v", provider, sent, err)
		}
	}
}
