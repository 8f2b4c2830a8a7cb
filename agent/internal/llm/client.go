package llm

import (
	"cmp"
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

// A Client is a provider with limits and retries. It learns from what the server says, and belongs to one run.
type Client struct {
	Provider Provider
	Settings config.Model

	learnt learnt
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

// Ask sends a request, and sends it again after a transient fault. spend is the most tokens that the
// run's budget leaves for the reply. The response's Tokens are those of all tries, and are set beside an error too.
func (c *Client) Ask(ctx context.Context, messages []Message, spend int, text func(string)) (Response, error) {
	var paid run.Tokens
	for try := 0; ; try++ {
		response, err := c.withinLimits(ctx, messages, spend-paid.Total(), text)
		paid.Input += response.Tokens.Input
		paid.Output += response.Tokens.Output
		response.Tokens = paid
		if ctx.Err() != nil {
			return Response{Tokens: paid}, ctx.Err()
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
		case paid.Total() >= spend:
			return response, fmt.Errorf("%w; repair.max_tokens leaves nothing for another try", err)
		case fault.wait < 0:
			backoff := 400 * time.Millisecond << min(try, 6)
			fault.wait = backoff + rand.N(backoff/2)
		}
		select {
		case <-ctx.Done():
			return response, ctx.Err()
		case <-time.After(fault.wait):
		}
	}
}

// withinLimits asks for as long a reply as is allowed, and for a shorter one while the server refuses that length.
func (c *Client) withinLimits(ctx context.Context, messages []Message, spend int, text func(string)) (Response, error) {
	prompt := Size(messages)
	limit, err := c.replyLimit(prompt, spend)
	for err == nil {
		response, arrived, failure := c.once(ctx, messages, limit.tokens, text)
		if r, refused := errors.AsType[*refusal](failure); refused && r.excess != nil && arrived.tokens == 0 {
			limit, err = c.lower(limit, prompt, r)
			continue
		}
		reported := response.Tokens
		if failure == nil {
			response.Warning = c.noticeSilentCut(prompt, reported.Input)
		}
		if failure == nil && response.Cut && response.answer() == "" {
			failure = limit.spentThinking(reported.Output)
			// Where none of the thinking is shown, it took all that it was allowed.
			arrived.tokens = cmp.Or(arrived.tokens, limit.tokens)
		}
		if failure == nil || arrived.abandoned || arrived.tokens > 0 || reported.Total() > 0 {
			response.Tokens.Input = cmp.Or(reported.Input, prompt)
			response.Tokens.Output = cmp.Or(reported.Output, arrived.tokens)
		}
		if failure != nil && !response.Cut {
			// A stream that broke off has reported only its start.
			response.Tokens.Output = max(response.Tokens.Output, arrived.tokens)
		}
		return response, failure
	}
	return Response{}, err
}

// An arrival is what we saw of a reply, whatever the server reported.
type arrival struct {
	// tokens is an estimate, thinking included.
	tokens int
	// abandoned is set if we stopped waiting. Such a request has still been paid for.
	abandoned bool
}

// once sends one request, and bounds its time and the bytes of its reply.
func (c *Client) once(
	ctx context.Context, messages []Message, maxTokens int, text func(string),
) (Response, arrival, error) {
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
	arrived := arrival{max(Estimate(received.String()), Estimate(response.Text)), ctx.Err() != nil}
	switch {
	case received.Len() > maxReply:
		return Response{Text: received.String(), Cut: true}, arrived, nil
	case err != nil && arrived.abandoned:
		err = transient{fmt.Errorf("the model did not finish its reply in %s; "+
			"raise model.timeout_seconds, lower model.reasoning_effort, or use a faster model", limit), -1}
	}
	return response, arrived, err
}
