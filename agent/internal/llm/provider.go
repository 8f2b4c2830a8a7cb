// Package llm sends requests to the providers of language models, and streams their replies.
package llm

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"selfrepair/internal/config"
	"selfrepair/internal/run"
)

// maxReply is the most text that is read from one reply.
const maxReply = 1 << 20

// A Message is one turn. Its Role is "system", "user" or "assistant".
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A Response is a whole reply.
type Response struct {
	Text string
	// Tokens is what the provider reported, or zero.
	Tokens run.Tokens
	// Cut is set when the reply ran into the output limit.
	Cut bool
}

// A Provider sends one request and passes on the reply's text as it arrives.
type Provider interface {
	Stream(ctx context.Context, messages []Message, maxTokens int, text func(string)) (Response, error)
}

var providers = map[string]func(*endpoint) Provider{
	"openai":    newOpenAI,
	"anthropic": newAnthropic,
}

// A Client is a provider with time limits and retries.
type Client struct {
	Provider Provider
	Settings config.Model
}

// NewClient returns a client for the model that the settings name. editor, which may be nil, is the provider "editor".
func NewClient(settings config.Model, editor Borrowed) *Client {
	if settings.Provider == "editor" {
		return &Client{Provider: editor, Settings: settings}
	}
	return &Client{Provider: providers[settings.Provider](newEndpoint(settings)), Settings: settings}
}

// A transient fault is one that a later try may not meet.
type transient struct {
	error
	// wait is how long the server asked for, or negative.
	wait time.Duration
}

func (p transient) Unwrap() error { return p.error }

// longestWait is the longest Retry-After that is honoured. Past it, the person is told.
const longestWait = 2 * time.Minute

// Ask sends a request, and sends it again after a transient fault.
func (c *Client) Ask(ctx context.Context, messages []Message, maxTokens int, text func(string)) (Response, error) {
	for try := 0; ; try++ {
		response, err := c.once(ctx, messages, maxTokens, text)
		if ctx.Err() != nil {
			return Response{}, ctx.Err()
		}
		fault, again := errors.AsType[transient](err)
		switch {
		case !again:
			return response, err
		case fault.wait > longestWait:
			return response, fmt.Errorf("%w; it asks to be left alone for %s", err, fault.wait.Round(time.Second))
		case try >= c.Settings.MaxRetries && try > 0:
			return response, fmt.Errorf("%w (tried %d times)", err, try+1)
		case try >= c.Settings.MaxRetries:
			return response, err
		case fault.wait < 0:
			backoff := 400 * time.Millisecond << min(try, 6)
			fault.wait = backoff + rand.N(backoff/2)
		}
		select {
		case <-ctx.Done():
			return Response{}, ctx.Err()
		case <-time.After(fault.wait):
		}
	}
}

func (c *Client) once(ctx context.Context, messages []Message, maxTokens int, text func(string)) (Response, error) {
	limit := time.Duration(c.Settings.TimeoutSeconds) * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var received strings.Builder
	response, err := c.Provider.Stream(ctx, messages, maxTokens, func(piece string) {
		if received.Len() > maxReply {
			cancel()
		} else if piece != "" {
			received.WriteString(piece)
			text(piece)
		}
	})
	switch {
	case received.Len() > maxReply:
		return Response{Text: received.String(), Cut: true}, nil
	case err != nil && ctx.Err() != nil:
		return response, transient{fmt.Errorf("the model did not finish its reply in %s; raise model.timeout_seconds, or use a faster model", limit), -1}
	}
	return response, err
}
