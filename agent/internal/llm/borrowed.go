package llm

import (
	"context"
	"errors"
)

// Borrowed is a model that the caller reaches for us, such as the editor's own.
// It passes on the reply's text as that arrives, and returns all of it.
type Borrowed func(ctx context.Context, messages []Message, maxTokens int, text func(string)) (string, error)

// Stream implements Provider.
func (b Borrowed) Stream(ctx context.Context, messages []Message, maxTokens int, text func(string)) (Response, error) {
	if b == nil {
		return Response{}, errors.New(`the provider "editor" works only in an editor that lends its model; ` +
			`set model.provider to openai or anthropic`)
	}
	reply, err := b(ctx, messages, maxTokens, text)
	return Response{Text: reply}, err
}
