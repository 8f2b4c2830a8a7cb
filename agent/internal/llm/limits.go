package llm

import (
	"cmp"
	"errors"
	"fmt"

	"selfrepair/internal/run"
)

// ErrTooLong means that the request itself does not fit. Client.Context says by then what would.
var ErrTooLong = errors.New("the request is too long for the model")

const (
	// leastRoom is the fewest tokens of a context that are worth asking a reply in.
	leastRoom = 256
	// leastSilentContext is the smallest context that a low count is taken to show: Ollama's default.
	leastSilentContext = 4096
	// leastJudged is the smallest request whose estimate is good enough to doubt a server's count by.
	leastJudged = 200
)

// learnt holds the limits that a server has shown, in tokens. Zero means that it has shown none.
type learnt struct {
	// context and output come from refusals, and bound the reply.
	context, output int
	// inferred is a context that we have only concluded. It bounds the request but not the reply,
	// so that a wrong conclusion does not take away a model's room to think.
	inferred int
}

// lowest takes zero for no limit.
func lowest(a, b int) int { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// Context returns the model's context in tokens: model.context_tokens, or less if the server has shown less.
func (c *Client) Context() int { return lowest(c.statedContext(), c.learnt.inferred) }

func (c *Client) statedContext() int { return lowest(c.Settings.ContextTokens, c.learnt.context) }

// A limit is the most tokens that a reply may have, with what sets it and how to lift it.
type limit struct {
	tokens       int
	source, cure string
}

func contextLimit(tokens int) limit {
	return limit{tokens, "its context had left", "Raise the server's context size or model.context_tokens"}
}

func serverLimit(tokens int) limit {
	return limit{tokens, "its server allows a reply", "Choose another model"}
}

// room is what the context leaves for a reply. The margin is for code, which often has more tokens than we estimate.
func (c *Client) room(prompt int) int { return max(c.statedContext()-prompt-prompt/8-32, leastRoom) }

// replyLimit returns the tightest of the limits on a reply.
func (c *Client) replyLimit(prompt, spend int) (limit, error) {
	if spend <= 0 {
		return limit{}, run.GiveUp(run.TokenLimit, "The run has no tokens left for a reply (repair.max_tokens).")
	}
	if prompt+leastRoom > c.Context() {
		return limit{}, tooLong(fmt.Sprintf("it has about %d tokens, and the context holds %d", prompt, c.Context()))
	}
	tightest := limit{c.Settings.MaxOutputTokens, "model.max_output_tokens allows", "Raise that"}
	for _, other := range []limit{
		{spend, "repair.max_tokens had left", "Raise that"}, contextLimit(c.room(prompt)), serverLimit(c.learnt.output),
	} {
		if other.tokens > 0 && other.tokens < tightest.tokens {
			tightest = other
		}
	}
	return tightest, nil
}

func tooLong(how string) error {
	return fmt.Errorf("%w: %s; raise the server's context size or model.context_tokens, or choose another model",
		ErrTooLong, how)
}

// lower learns from the refusal of a request for its size. It returns a limit below the
// one that was sent, or an error if a shorter reply would not help.
func (c *Client) lower(sent limit, prompt int, r *refusal) (limit, error) {
	e := r.excess
	if !e.ofContext {
		next := e.allowed
		if next == 0 || next >= sent.tokens {
			next = sent.tokens / 2
		}
		if next < leastRoom {
			return limit{}, r
		}
		c.learnt.output = next
		return serverLimit(next), nil
	}

	before := c.Context()
	c.learnt.context = lowest(c.learnt.context, e.allowed)
	next := sent.tokens / 2
	switch {
	case e.allowed > 0 && e.prompt > 0:
		next = c.statedContext() - e.prompt
	case prompt+leastRoom > c.Context():
		next = 0
	case c.room(prompt) < sent.tokens:
		next = c.room(prompt)
	}
	if e.countsReply && next >= leastRoom && next < sent.tokens {
		return contextLimit(next), nil
	}
	if e.allowed == 0 {
		c.learnt.context = max(prompt/2, 1)
	} else if c.Context() == before {
		// The context was known, so this text has more tokens than we estimate.
		c.learnt.inferred = max(min(before*3/4, prompt), 1)
	}
	return limit{}, tooLong(r.message)
}

// noticeSilentCut lowers the context, and returns a warning, if the server counted far fewer tokens than it was sent.
func (c *Client) noticeSilentCut(prompt, counted int) string {
	// The providers' own services refuse what does not fit.
	if c.Settings.BaseURL == "" || prompt < leastJudged || counted == 0 || counted > prompt*3/4 {
		return ""
	}
	c.learnt.inferred = lowest(c.learnt.inferred, max(counted, leastSilentContext))
	return fmt.Sprintf("the model's server counted %d tokens in a request of about %d, so it may be cutting "+
		"requests short; raise its context size (OLLAMA_CONTEXT_LENGTH in Ollama)", counted, prompt)
}

// spentThinking ends a run whose model reached a limit before it began to answer. Another attempt would do the same.
func (l limit) spentThinking(reported int) *run.Stop {
	// A server whose context fills up ends the reply as if it had reached our limit.
	if reported > 0 && reported < l.tokens*9/10 {
		return run.GiveUp(run.TokenLimit, fmt.Sprintf(
			"The model was still thinking when its server stopped it, after %d of the %d tokens that it was allowed. "+
				"Raise the server's context size or its limit on replies, or lower model.reasoning_effort.",
			reported, l.tokens))
	}
	return run.GiveUp(run.TokenLimit, fmt.Sprintf(
		"The model spent on thinking all the %d tokens that %s, and gave no answer. "+
			"%s, or lower model.reasoning_effort.", l.tokens, l.source, l.cure))
}
