package llm

import (
	"context"
	"errors"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"selfrepair/internal/config"
	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

const testKey = "key-for-the-mock-0123"

var question = []Message{{"system", "be brief"}, {"user", "hello"}}

func clientAt(t *testing.T, provider, url string, retries int) *Client {
	t.Setenv("SELFREPAIR_API_KEY", testKey)
	return clientWith(provider, url, func(m *config.Model) { m.MaxRetries = retries })
}

// clientWith has the default settings but for a change.
func clientWith(provider, url string, change func(*config.Model)) *Client {
	settings := config.Defaults().Model
	settings.Provider, settings.BaseURL, settings.Name = provider, url, "scripted"
	change(&settings)
	return NewClient(settings, nil)
}

func TestMain(m *testing.M) {
	defer testkit.Isolate()()
	m.Run()
}

func serve(t *testing.T, replies ...testkit.Reply) *testkit.Model {
	server := testkit.StartModel(replies...)
	t.Cleanup(server.Close)
	return server
}

func ask(c *Client) (Response, error) {
	return c.Ask(context.Background(), question, 50, func(string) {})
}

func raw(status int, body string) testkit.Reply { return testkit.Reply{Status: status, Text: body} }

func busy(retryAfter string) testkit.Reply {
	return testkit.Reply{Status: 429, Text: `{"error":{"message":"slow down"}}`, Header: map[string]string{"Retry-After": retryAfter}}
}

// dialects hold, for each provider, an event that says "hi", the end of a stream, the word for the token limit, and a refusal.
var dialects = map[string]struct{ hi, end, limit, refusal string }{
	"openai": {`data: {"choices":[{"delta":{"content":"hi"}}]}` + "\n\n",
		`data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n", "length",
		`data: {"choices":[{"delta":{"refusal":"not this"},"finish_reason":"stop"}]}` + "\n\n"},
	"openai-responses": {`data: {"type":"response.output_text.delta","delta":"hi"}` + "\n\n",
		`data: {"type":"response.completed","response":{"status":"completed"}}` + "\n\n", "max_output_tokens",
		`data: {"type":"response.refusal.delta","delta":"not this"}` + "\n\n" +
			`data: {"type":"response.completed","response":{}}` + "\n\n"},
	"anthropic": {`data: {"type":"content_block_delta","delta":{"text":"hi"}}` + "\n\n",
		`data: {"type":"message_delta","delta":{"stop_reason":"end_turn"}}` + "\n\n", "max_tokens",
		`data: {"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"type":"refusal","explanation":"not this"}}}` + "\n\n"},
}

func TestFaults(t *testing.T) {
	type replies = []testkit.Reply
	for provider, d := range dialects {
		hi := testkit.Reply{Text: "hi"}
		for name, c := range map[string]struct {
			replies           replies
			retries, requests int
			// err is a part of the error. Without one, the reply must be "hi".
			err string
			cut bool
		}{
			"cut short":           {replies: replies{raw(200, d.hi)}, requests: 1, err: "broke off"},
			"half a line":         {replies: replies{raw(200, d.hi+d.end[:25])}, requests: 1, err: "broke off"},
			"cut short and whole": {replies: replies{raw(200, d.hi), hi}, retries: 1, requests: 2},
			"HTML":                {replies: replies{raw(200, "<html>")}, retries: 3, requests: 1, err: "model.base_url"},
			"HTML after a gap":    {replies: replies{raw(200, "\ufeff\r\n <!doctype html>")}, retries: 3, requests: 1, err: "model.base_url"},
			"token limit":         {replies: replies{{Text: "hi", Finish: d.limit}}, requests: 1, cut: true},
			"error in mid-stream": {replies: replies{raw(200, d.hi+`data: {"error":{"message":"overloaded"}}`+"\n\n"+d.end)}, requests: 1, err: "overloaded"},
			"keep-alives":         {replies: replies{raw(200, strings.Repeat(": ping\n\n", 500)+d.hi+d.end)}, requests: 1},
			"empty data":          {replies: replies{raw(200, "data:\n\n"+d.hi+"data: \n\n"+d.end)}, requests: 1},
			"no choices":          {replies: replies{raw(200, `data: {"choices":[],"prompt_filter_results":[]}`+"\n\n"+d.hi+d.end)}, requests: 1},
			"CRLF, no space":      {replies: replies{raw(200, strings.NewReplacer("\n", "\r\n", "data: ", "data:").Replace(d.hi+d.end))}, requests: 1},
			"401":                 {replies: replies{raw(401, `{"error":{"message":"bad key `+testKey+`"}}`)}, retries: 3, requests: 1, err: "(bad key [redacted]); check the API key in SELFREPAIR_API_KEY"},
			"unknown model":       {replies: replies{raw(404, `{"error":{"message":"model 'scripted' not found"}}`)}, retries: 3, requests: 1, err: "correct model.name"},
			"redirect":            {replies: replies{{Status: 307, Header: map[string]string{"Location": "/moved"}}}, retries: 3, requests: 1, err: "points to /moved"},
			"Retry-After":         {replies: replies{busy("0"), busy("Mon, 02 Jan 2006 15:04:05 GMT"), hi}, retries: 2, requests: 3},
			"retries end":         {replies: replies{busy("0"), busy("0"), busy("0"), hi}, retries: 2, requests: 3, err: "tried 3 times"},
			"long Retry-After":    {replies: replies{busy("3600"), hi}, retries: 3, requests: 1, err: "left alone for 1h"},
			"refusal":             {replies: replies{raw(200, d.hi+d.refusal), hi}, retries: 3, requests: 1, err: "refused the request (not this)"},
			"unknown event":       {replies: replies{raw(200, d.hi+`data: {"type":"new","delta":"text"}`+"\n\n"+d.end)}, requests: 1},
			"no credit":           {replies: replies{raw(429, `{"error":{"message":"pay","code":"credit_balance_exhausted"}}`), hi}, retries: 3, requests: 1, err: "billing"},
			"spend limit":         {replies: replies{raw(429, `{"error":{"message":"pay","details":{"error_code":"enforced_spend_limit_reached"}}}`), hi}, retries: 3, requests: 1, err: "billing"},
			"402":                 {replies: replies{raw(402, `{"error":{"message":"pay"}}`), hi}, retries: 3, requests: 1, err: "billing"},
			"too long":            {replies: replies{raw(400, `{"error":{"message":"prompt is too long"}}`)}, retries: 3, requests: 1, err: "context size"},
			"overloaded":          {replies: replies{{Status: 529, Header: map[string]string{"Retry-After-Ms": "1", "Retry-After": "3600"}}, hi}, retries: 1, requests: 2},
			"told not to retry":   {replies: replies{{Status: 500, Header: map[string]string{"X-Should-Retry": "false"}}, hi}, retries: 3, requests: 1, err: "answered 500"},
			"no quota":            {replies: replies{raw(429, `{"error":{"message":"pay","code":"insufficient_quota"}}`), hi}, retries: 3, requests: 1, err: "quota"},

			"empty balance": {replies: replies{raw(429, `{"error":{"code":"1113","message":"余额不足"}}`), hi},
				retries: 3, requests: 1, err: "billing"},
			"no quota in mid-stream": {retries: 3, requests: 1, err: "billing",
				replies: replies{raw(200, `data: {"type":"error","code":"insufficient_quota","message":"pay"}`+"\n\n")}},
		} {
			t.Run(provider+"/"+name, func(t *testing.T) {
				server := serve(t, c.replies...)
				got, err := ask(clientAt(t, provider, server.URL+"/v1", c.retries))
				if c.err == "" && (err != nil || got.Text != "hi" || got.Cut != c.cut) || c.err != "" && (err == nil || !strings.Contains(err.Error(), c.err)) {
					t.Errorf("got %+v, %v", got, err)
				}
				if n := len(server.Requests()); n != c.requests {
					t.Errorf("%d requests, want %d", n, c.requests)
				}
			})
		}
	}
}

func TestAddressesAndKeys(t *testing.T) {
	for provider, header := range map[string]string{
		"openai": "Authorization", "openai-responses": "Authorization", "anthropic": "X-Api-Key",
	} {
		for _, suffix := range []string{"", "/v1"} {
			server := serve(t, testkit.Reply{Text: "hi", Input: 7, Output: 2}, testkit.Reply{Text: "hi"})
			c := clientAt(t, provider, server.URL+suffix, 0)
			if got, err := ask(c); err != nil || got != (Response{Text: "hi", Tokens: run.Tokens{Input: 7, Output: 2}}) {
				t.Fatalf("%s at %q: %+v, %v", provider, suffix, got, err)
			}
			// The customary variables belong to the providers' own servers.
			t.Setenv("SELFREPAIR_API_KEY", "")
			t.Setenv("OPENAI_API_KEY", testKey)
			t.Setenv("ANTHROPIC_API_KEY", testKey)
			if _, err := ask(NewClient(c.Settings, nil)); err != nil {
				t.Fatal(err)
			}
			with, without := server.Requests()[0], server.Requests()[1]
			if !strings.Contains(with.Header.Get(header), testKey) || without.Header.Get(header) != "" ||
				!strings.Contains(with.Text, "be brief") || strings.Contains(with.Body, "temperature") {
				t.Errorf("%s sent %+v and %+v", provider, with, without)
			}
		}
		gone := httptest.NewServer(nil)
		wrong := serve(t).URL + "/elsewhere"
		gone.Close()
		for _, url := range []string{wrong, gone.URL} {
			if _, err := ask(clientAt(t, provider, url, 0)); err == nil || !strings.Contains(err.Error(), url) || !strings.Contains(err.Error(), "SELFREPAIR_BASE_URL") {
				t.Errorf("%s at %s: %v", provider, url, err)
			}
		}
	}
}

func TestRefusedParametersAreRemembered(t *testing.T) {
	server := serve(t, raw(400, `{"error":{"message":"'max_tokens' is not supported with this model. Use 'max_completion_tokens'."}}`),
		raw(422, `{"detail":"unknown field stream_options"}`), testkit.Reply{Text: "hi"}, testkit.Reply{Text: "hi"})
	c := clientAt(t, "openai", server.URL, 0)
	for range 2 {
		if _, err := ask(c); err != nil {
			t.Fatal(err)
		}
	}
	if body := server.Requests()[3].Body; !strings.Contains(body, `"max_completion_tokens":50`) || strings.Contains(body, "max_tokens") || strings.Contains(body, "stream_options") {
		t.Errorf("the last request was %s", body)
	}
}

func TestOtherWordsForAnEnd(t *testing.T) {
	for finish, usable := range map[string]bool{
		"eos": true, "STOP": true, "model_length": false, "content_filter": false, "abort": false, "error": false,
		"sensitive": false, "network_error": false, "model_context_window_exceeded": false,
	} {
		got, err := ask(clientAt(t, "openai", serve(t, testkit.Reply{Text: "hi", Finish: finish}).URL, 0))
		if (err == nil && !got.Cut) != usable {
			t.Errorf("%s: %+v, %v", finish, got, err)
		}
	}
}

func TestStalledReply(t *testing.T) {
	for provider := range dialects {
		held := testkit.Reply{Text: "hi"}.Held()
		c := clientAt(t, provider, serve(t, held, held).URL, 0)
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := c.Ask(ctx, question, 50, func(string) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: %v", provider, err)
		}
		cancel()
		c.Settings.TimeoutSeconds = 1
		if _, err := ask(c); err == nil || !strings.Contains(err.Error(), "model.timeout_seconds") {
			t.Errorf("%s, timed out: %v", provider, err)
		}
	}
}

// waiting is a provider that asks for a long wait, and then has the caller give up.
type waiting struct {
	calls  int
	cancel func()
}

func (p *waiting) Stream(ctx context.Context, _ []Message, _ int, _ func(string)) (Response, error) {
	p.calls++
	context.AfterFunc(ctx, p.cancel) // this try's context ends as it returns
	return Response{}, transient{errors.New("busy"), longestWait}
}

func TestAWaitForARetryCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p, began := &waiting{cancel: cancel}, time.Now()
	c := &Client{Provider: p, Settings: config.Defaults().Model}
	if _, err := c.Ask(ctx, question, 50, func(string) {}); !errors.Is(err, context.Canceled) || p.calls != 1 || time.Since(began) >= longestWait {
		t.Errorf("%d calls, and %v", p.calls, err)
	}
}
