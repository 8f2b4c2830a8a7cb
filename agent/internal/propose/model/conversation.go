package model

import (
	"slices"

	"selfrepair/agent/internal/llm"
	"selfrepair/internal/lines"
)

// window is the most messages that a conversation holds.
const window = 100

// A Conversation is the messages of one run. Nothing else refers to it, so it
// ends with the run.
type Conversation struct {
	Messages []llm.Message
}

// Begin starts an attempt. The request sums up what came before, so earlier turns go.
func (c *Conversation) Begin(instructions, request string) {
	c.Messages = []llm.Message{{Role: "system", Content: instructions}, {Role: "user", Content: request}}
}

// Continue adds the model's turn and the answer to it. Past the window, the
// oldest such pair goes; the instructions and the request stay.
func (c *Conversation) Continue(said, answer string) {
	c.Messages = append(c.Messages,
		llm.Message{Role: "assistant", Content: lines.Clip(said, 2000)}, llm.Message{Role: "user", Content: answer})
	if len(c.Messages) > window {
		c.Messages = slices.Delete(c.Messages, 2, 4)
	}
}

// Size estimates the tokens of the messages, for budgets and for servers that report none.
func (c *Conversation) Size() int { return llm.Size(c.Messages) }
