package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/sashabaranov/go-openai"

	"selfrepair/internal/run"
)

// responses speaks OpenAI's Responses API.
type responses struct {
	*endpoint
	routes routes
}

func newResponses(e *endpoint) Provider {
	return &responses{e, e.openAIBase().routes(responsesPath, e.Name)}
}

func (p *responses) Stream(
	ctx context.Context, messages []Message, maxTokens int, text func(string),
) (Response, error) {
	request := openai.CreateResponseRequest{
		// Azure wants the deployment here, which need not be named as its model is.
		Model:           cmp.Or(p.openAIBase().deployment(), p.Name),
		MaxOutputTokens: maxTokens,
		Store:           new(false), // unless told, the service keeps the request, and so the user's source
	}
	if p.ReasoningEffort != "" {
		request.Reasoning = &openai.ResponseReasoning{Effort: p.ReasoningEffort}
	}
	if messages[0].Role == "system" {
		request.Instructions, messages = messages[0].Content, messages[1:]
	}
	request.Input = messages
	return p.routes.try(func(address *url.URL) (Response, error) {
		stream, err := p.openAIClient(address).CreateResponseStream(ctx, request)
		if err != nil {
			return Response{}, err
		}
		defer func() { _ = stream.Close() }()
		return p.read(stream.RecvRaw, text)
	})
}

// A responsesEvent has only the fields that we use. The last event repeats the whole request,
// in shapes that change, and the library's type would fail on any of them.
type responsesEvent struct {
	Type, Delta string
	Response    json.RawMessage
}

func (p *responses) read(next func() ([]byte, error), text func(string)) (Response, error) {
	var reply, declined strings.Builder
	for {
		var event responsesEvent
		if err := decodeNext(next, &event); err != nil {
			return Response{}, err
		}
		switch strings.TrimPrefix(event.Type, "response.") {
		case "output_text.delta":
			text(event.Delta)
			reply.WriteString(event.Delta)
		case "refusal.delta":
			text(event.Delta)
			declined.WriteString(event.Delta)
		case "reasoning_text.delta", "reasoning_summary_text.delta":
			text(event.Delta)
		case "completed", "incomplete", "failed":
			return p.finish(event, reply.String(), declined.String())
		}
	}
}

func (p *responses) finish(last responsesEvent, reply, declined string) (Response, error) {
	var end struct {
		Status     openai.ResponseStatus
		Usage      openai.ResponseUsage
		Incomplete openai.ResponseIncompleteDetails `json:"incomplete_details"`
	}
	_ = json.Unmarshal(last.Response, &end) // what cannot be read is estimated
	response := Response{Tokens: run.Tokens{Input: end.Usage.InputTokens, Output: end.Usage.OutputTokens}}
	switch {
	case last.Type == "response.failed":
		return response, cmp.Or[error](p.failureIn(last.Response), errBrokenOff)
	case declined != "" || end.Incomplete.Reason == "content_filter":
		return response, p.withheld(declined)
	}
	response.Text = reply
	response.Cut = last.Type == "response.incomplete" || end.Status == openai.ResponseStatusIncomplete
	return response, nil
}
