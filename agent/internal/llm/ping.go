package llm

import (
	"context"
	"errors"
	"fmt"
)

// leastRepair is the fewest tokens that hold the instructions, a few lines of source and a short reply.
const leastRepair = 1024

// Ping asks a tiny question with the roles, limits and parameters of a repair, and fails where
// one would. budget is repair.max_tokens.
func (c *Client) Ping(ctx context.Context, budget int) (answer string, err error) {
	if budget < leastRepair {
		return "", fmt.Errorf("no repair fits in %d tokens; raise repair.max_tokens", budget)
	}
	question := []Message{{"system", "Answer in one word."}, {"user", "Reply with the word: ready"}}
	response, err := c.Ask(ctx, question, budget-Size(question), func(string) {})
	switch {
	case err != nil:
		return "", err
	case c.Context() < leastRepair:
		return "", fmt.Errorf("no repair fits in a context of %d tokens; "+
			"raise the server's context size or model.context_tokens", c.Context())
	case response.Cut:
		return "", errors.New("the model's answer to a one-word question was cut off; " +
			"raise model.max_output_tokens or the server's context size, or choose another model")
	case response.answer() == "":
		return "", errors.New("the model's answer was empty; check model.name, or choose another model")
	}
	return response.answer(), nil
}
