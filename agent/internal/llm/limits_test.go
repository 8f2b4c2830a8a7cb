package llm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/config"
	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

// plenty is a budget that bounds nothing.
const plenty = 1 << 30

func askOf(t *testing.T, c *Client, tokens, spend int) (Response, error) {
	return c.Ask(t.Context(), []Message{{"user", strings.Repeat("word", tokens)}}, spend, func(string) {})
}

func refuse(status int, message string) testkit.Reply {
	return raw(status, fmt.Sprintf(`{"error":{"message":%q}}`, message))
}

func limitsSent(server *testkit.Model) (limits []int) {
	for _, r := range server.Requests() {
		limits = append(limits, r.MaxTokens)
	}
	return limits
}

// thinker is a model that needs so many tokens before it answers.
func thinker(t *testing.T, provider string, needs int) *testkit.Model {
	server := serve(t)
	server.Respond(func(r testkit.Request) testkit.Reply {
		if r.MaxTokens <= needs {
			return testkit.Reply{Thinking: "hm", Finish: dialects[provider].limit, Output: r.MaxTokens}
		}
		return testkit.Reply{Thinking: "hm", Text: "hi", Output: needs + 1}
	})
	return server
}

func TestAReasoningModelWorksWithNoSettings(t *testing.T) {
	for provider := range dialects {
		got, err := askOf(t, clientAt(t, provider, thinker(t, provider, 25000).URL, 0), 1000, plenty)
		if err != nil || got != (Response{Text: "hi", Tokens: run.Tokens{Input: 1000, Output: 25001}}) {
			t.Errorf("%s: %+v, %v", provider, got, err)
		}
	}
}

func TestAReplyThatIsAllThinkingNamesItsLimit(t *testing.T) {
	bounds := map[string]struct{ output, context, spend int }{
		"model.max_output_tokens": {2000, 128000, plenty},
		"repair.max_tokens":       {32000, 128000, 2000},
		"model.context_tokens":    {32000, 4096, plenty},
	}
	for provider := range dialects {
		for name, b := range bounds {
			server := thinker(t, provider, 25000)
			c := clientWith(provider, server.URL, func(m *config.Model) {
				m.MaxOutputTokens, m.ContextTokens = b.output, b.context
			})
			got, err := askOf(t, c, 1000, b.spend)
			stop, ok := errors.AsType[*run.Stop](err)
			if !ok || stop.Reason != run.TokenLimit || !strings.Contains(stop.Advice, "model.reasoning_effort") {
				t.Fatalf("%s, %s: %v", provider, name, err)
			}
			for other := range bounds {
				if strings.Contains(stop.Advice, other) != (other == name) {
					t.Errorf("%s, %s: %s", provider, name, stop.Advice)
				}
			}
			if sent := limitsSent(server); len(sent) != 1 || got.Tokens != (run.Tokens{Input: 1000, Output: sent[0]}) {
				t.Errorf("%s, %s: sent %v, paid %v", provider, name, sent, got.Tokens)
			}
		}
	}
}

func TestWhatCountsAsNoAnswer(t *testing.T) {
	for _, c := range []struct {
		text   string
		output int
		advice string
	}{
		{"", 0, "model.max_output_tokens"},
		{"<think>hm", 32000, "model.max_output_tokens"},
		{"hm</think>\n", 32000, "model.max_output_tokens"},
		{"<think>hm", 3000, "the server's context size"},
		{"<think>hm</think>a.txt", 32000, ""},
	} {
		server := serve(t, testkit.Reply{Text: c.text, Finish: "length", Output: c.output})
		got, err := askOf(t, clientAt(t, "openai", server.URL, 0), 10, plenty)
		if !got.Cut || (err == nil) != (c.advice == "") || err != nil && !strings.Contains(err.Error(), c.advice) ||
			got.Tokens.Output < 3000 {
			t.Errorf("%+v: %+v, %v", c, got, err)
		}
	}
}

func TestAStatedLimitIsFollowedAndRemembered(t *testing.T) {
	const vllm = "This model's maximum context length is 8192 tokens"
	for _, c := range []struct {
		refusal testkit.Reply
		// retry is the limit that is sent at once, and later that of the next request.
		retry, later, context int
	}{
		{refuse(400, "max_tokens is too large: 32000. This model supports at most 16384 completion tokens, "+
			"whereas you provided 32000."), 16384, 16384, 128000},
		{raw(400, `{"error":{"message":"max_tokens: 32000 \u003e 8192, which is the maximum allowed"}}`),
			8192, 8192, 128000},
		{refuse(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"), 8192, 8192, 128000},
		{refuse(400, "`max_tokens` is not valid: expected a value <= 12288, but got 32000"), 12288, 12288, 128000},
		{refuse(402, "This request requires more credits, or fewer max_tokens. You requested up to 32000 tokens, "+
			"but can only afford 11782."), 11782, 11782, 128000},
		{refuse(400, "max_tokens is too large"), 16000, 16000, 128000},
		{refuse(400, vllm+". However, you requested 32900 tokens (900 in the messages, 32000 in the completion)."),
			7292, 7260, 8192},
		{refuse(400, "'max_tokens' or 'max_completion_tokens' is too large: 32000. "+vllm+
			" and your request has 900 input tokens (32000 > 8192 - 900)."), 7292, 7260, 8192},
		{refuse(400, vllm+". However, you requested 32000 output tokens and your prompt contains at least 1 input "+
			"tokens"), 7260, 7260, 8192},
		{refuse(400, "input length and `max_tokens` exceed context limit: 900 + 32000 > 8192"), 7292, 7260, 8192},
		{refuse(429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 32800."),
			29068, 29068, 30000},
	} {
		for provider := range dialects {
			server := serve(t, c.refusal, testkit.Reply{Text: "hi"}, testkit.Reply{Text: "hi"})
			client := clientAt(t, provider, server.URL, 0)
			got, first := askOf(t, client, 800, plenty)
			_, second := askOf(t, client, 800, plenty)
			if first != nil || second != nil || got.Tokens.Input != 800 || client.Context() != c.context ||
				!slices.Equal(limitsSent(server), []int{32000, c.retry, c.later}) {
				t.Errorf("%s, %s: sent %v, context %d, %v, %v",
					provider, c.refusal.Text, limitsSent(server), client.Context(), first, second)
			}
		}
	}
}

// vLLM stops counting at the first token that does not fit, so its number does not say what would.
func TestATextWithMoreTokensThanEstimated(t *testing.T) {
	for counted, fits := range map[int]bool{6000: true, 9000: false} {
		server := serve(t)
		server.Respond(func(r testkit.Request) testkit.Reply {
			if counted+r.MaxTokens <= 8192 {
				return testkit.Reply{Text: "hi"}
			}
			return refuse(400, fmt.Sprintf("This model's maximum context length is 8192 tokens. However, you requested "+
				"%d output tokens and your prompt contains at least %d input tokens", r.MaxTokens, 8193-r.MaxTokens))
		})
		c := clientWith("openai", server.URL, func(m *config.Model) { m.ContextTokens = 8192 })
		_, err := askOf(t, c, 4000, plenty)
		if fits && err != nil || !fits && (!errors.Is(err, ErrTooLong) || c.Context() > 4000) ||
			len(server.Requests()) > 5 {
			t.Errorf("%d tokens: sent %v, context %d, %v", counted, limitsSent(server), c.Context(), err)
		}
	}
}

func TestARequestThatDoesNotFitLowersTheContext(t *testing.T) {
	for _, c := range []struct {
		refusal testkit.Reply
		context int
	}{
		{refuse(400, "This model's maximum context length is 8192 tokens. However, your messages resulted in "+
			"10100 tokens."), 8192},
		{refuse(400, "This model's maximum context length is 8192 tokens. However, you requested 42100 tokens "+
			"(10100 in the messages, 32000 in the completion)."), 8192},
		{raw(400, `{"error":{"message":"the request exceeds the available context size, try increasing it",`+
			`"type":"exceed_context_size_error","n_prompt_tokens":10100,"n_ctx":4096}}`), 4096},
		{refuse(400, "prompt is too long: 10100 tokens > 9000 maximum"), 9000},
		{raw(413, "<html>"), 5000},
		{raw(200, `data: {"type":"error","error":{"code":"context_length_exceeded",`+
			`"message":"Your input exceeds the context window of this model."}}`+"\n\n"), 5000},
	} {
		for provider := range dialects {
			server := serve(t, c.refusal)
			client := clientAt(t, provider, server.URL, 3)
			for range 2 { // the second is not even sent
				got, err := askOf(t, client, 10000, plenty)
				if !errors.Is(err, ErrTooLong) || !strings.Contains(err.Error(), "model.context_tokens") ||
					client.Context() != c.context || len(server.Requests()) != 1 || got.Tokens.Total() != 0 {
					t.Errorf("%s, %s: context %d, %+v, %v", provider, c.refusal.Text, client.Context(), got, err)
				}
			}
		}
	}
}

func TestASilentCutLowersTheContext(t *testing.T) {
	for counted, want := range map[int]int{0: 128000, 8000: 128000, 7500: 7500, 2050: 4096} {
		server := serve(t, testkit.Reply{Text: "hi", Input: counted}, testkit.Reply{Text: "hi"})
		c := clientAt(t, "openai", server.URL, 0)
		got, err := askOf(t, c, 10000, plenty)
		if err != nil || got.Text != "hi" || c.Context() != want || (got.Warning != "") != (want < 128000) {
			t.Errorf("counted %d: context %d, %+v, %v", counted, c.Context(), got, err)
		}
		if _, err := askOf(t, c, 3000, plenty); err != nil || limitsSent(server)[1] != 32000 {
			t.Errorf("counted %d: the room to think went: %v, %v", counted, limitsSent(server), err)
		}
	}
}

func TestWhatWasPaidForIsCounted(t *testing.T) {
	for provider, d := range dialects {
		server := serve(t, raw(200, d.hi), testkit.Reply{Thinking: strings.Repeat("hmm ", 99), Text: "hi"},
			raw(200, d.hi+d.refusal), refuse(401, "no"), testkit.Reply{Text: "hi"}.Held())
		c := clientAt(t, provider, server.URL, 1)
		if got, err := askOf(t, c, 100, 1000); err != nil || got.Tokens != (run.Tokens{Input: 200, Output: 101}) ||
			!slices.Equal(limitsSent(server), []int{1000, 899}) {
			t.Errorf("%s, broken and whole: sent %v, %+v, %v", provider, limitsSent(server), got, err)
		}
		if got, err := askOf(t, c, 100, plenty); err == nil || got.Tokens.Input != 100 || got.Tokens.Output == 0 {
			t.Errorf("%s, filtered: %+v, %v", provider, got, err)
		}
		if got, err := askOf(t, c, 100, plenty); err == nil || got.Tokens.Total() != 0 {
			t.Errorf("%s, turned away: %+v, %v", provider, got, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		got, err := c.Ask(ctx, question, plenty, func(string) { cancel() })
		cancel()
		if err == nil || got.Tokens != (run.Tokens{Input: Size(question), Output: 1}) {
			t.Errorf("%s, abandoned: %+v, %v", provider, got, err)
		}
	}
}
