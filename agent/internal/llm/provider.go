// Package llm sends requests to the providers of language models, and streams their replies.
package llm

import (
	"context"
	"regexp"
	"strings"

	"selfrepair/internal/run"
)

// A Message is one turn. Its Role is "system", "user" or "assistant".
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A Response is a whole reply.
type Response struct {
	Text string
	// Tokens is what was paid for. A Provider gives what the server reported, and a Client estimates the rest.
	Tokens run.Tokens
	// Cut is set when the reply ran into a limit.
	Cut bool
	// Warning is a sentence for the user, if the server seems to have read only a part of the request.
	Warning string
}

// thinking matches the reasoning that some servers leave in the text, where the prompt may hold its opening tag.
var thinking = regexp.MustCompile(`(?s)^.*</(think|thinking|reasoning|thought)>` +
	`|^\s*<(think|thinking|reasoning|thought)>.*`)

// answer is the text that follows the model's thinking.
func (r Response) answer() string { return strings.TrimSpace(thinking.ReplaceAllString(r.Text, "")) }

// A Provider sends one request and passes on the reply's text, thinking included, as it arrives.
type Provider interface {
	Stream(ctx context.Context, messages []Message, maxTokens int, text func(string)) (Response, error)
}

var providers = map[string]func(*endpoint) Provider{
	"openai":           newOpenAI,
	"openai-responses": newResponses,
	"anthropic":        newAnthropic,
}
