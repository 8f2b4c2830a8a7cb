package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// chat speaks the chat completions API. Compatible servers differ in small
// ways, so it adapts to what one refuses, and remembers.
type chat struct {
	*endpoint
	routes  routes
	refused map[string]bool
}

func newChat(e *endpoint) *chat {
	return &chat{e, e.openAIBase().routes(chatPath, e.Name), map[string]bool{}}
}

// parameter matches the optional parts of a request that some server refuses.
var parameter = regexp.MustCompile(`max_tokens|max_completion_tokens|stream_options|include_usage`)

func (p *chat) Stream(ctx context.Context, messages []Message, maxTokens int, text func(string)) (Response, error) {
	for {
		response, err := p.routes.try(func(address *url.URL) (Response, error) {
			stream, err := p.openAIClient(address).CreateChatCompletionStream(ctx, p.request(messages, maxTokens))
			if err != nil {
				return Response{}, err
			}
			defer func() { _ = stream.Close() }()
			return p.read(stream.RecvRaw, text)
		})
		if errors.Is(err, openai.ErrReasoningEffortUnsupported) {
			return response, fmt.Errorf("%w; %s", err, effortCure)
		}
		name := refusedParameter(err)
		if name == "" || p.refused[name] {
			return response, err
		}
		p.refused[name] = true
	}
}

// refusedParameter names the parameter that an error asks us to leave out. A number that is too high is no such case.
func refusedParameter(err error) string {
	if errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) {
		return "max_tokens"
	}
	r, refused := errors.AsType[*refusal](err)
	if !refused || r.excess != nil || r.status != 400 && r.status != 422 {
		return ""
	}
	return strings.Replace(parameter.FindString(r.detail), "include_usage", "stream_options", 1)
}

func (p *chat) request(messages []Message, maxTokens int) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{
		Model: cmp.Or(p.openAIBase().deployment(), p.Name), ReasoningEffort: p.ReasoningEffort,
	}
	for _, m := range messages {
		request.Messages = append(request.Messages, openai.ChatCompletionMessage{Role: m.Role, Content: m.Content})
	}
	if !p.refused["stream_options"] {
		request.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	if !p.refused["max_tokens"] {
		request.MaxTokens = maxTokens //nolint:staticcheck // the only limit that most compatible servers know
	} else if !p.refused["max_completion_tokens"] {
		request.MaxCompletionTokens = maxTokens
	}
	return request
}

// A chatChunk is one event. The library's type knows neither content in parts nor the field "reasoning".
type chatChunk struct {
	Usage   *openai.Usage
	Choices []struct {
		Delta struct {
			Content            content
			Refusal, Reasoning string
			ReasoningContent   string `json:"reasoning_content"`
		}
		FinishReason string `json:"finish_reason"`
	}
}

// content is a string, or from Mistral a list of parts, of which some hold thinking as content again.
type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.text) == nil {
		return nil
	}
	var parts []struct {
		Text     string
		Thinking content
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return errBrokenOff // a reply with a piece missing must not be used
	}
	for _, part := range parts {
		c.text += part.Text
		c.thinking += part.Thinking.text
	}
	return nil
}

// Compatible servers have many words for a normal end, so it is the others that are listed.
var (
	finishedShort    = anyOf(`length`, `max_tokens`, `context_window`)
	finishedBadly    = anyOf(`error`, `abort`, `cancel`, `insufficient`)
	finishedFiltered = anyOf(`content_filter`, `sensitive`)
)

func (p *chat) read(next func() ([]byte, error), text func(string)) (Response, error) {
	var response Response
	var reply, declined strings.Builder
	finish := ""
	for {
		var chunk chatChunk
		if err := decodeNext(next, &chunk); err != nil && finish == "" {
			return response, err
		} else if err != nil {
			break
		}
		if u := chunk.Usage; u != nil {
			// Some servers count thinking only in the total.
			response.Tokens.Input = u.PromptTokens
			response.Tokens.Output = max(u.CompletionTokens, u.TotalTokens-u.PromptTokens)
		}
		for _, choice := range chunk.Choices {
			d := choice.Delta
			text(cmp.Or(d.ReasoningContent, d.Reasoning, d.Content.thinking) + d.Content.text + d.Refusal)
			declined.WriteString(d.Refusal)
			reply.WriteString(d.Content.text)
			if choice.FinishReason != string(openai.FinishReasonNull) {
				finish = cmp.Or(choice.FinishReason, finish)
			}
		}
	}
	switch {
	case finishedFiltered.MatchString(finish) || declined.Len() > 0:
		return response, p.withheld(declined.String())
	case finishedBadly.MatchString(finish):
		return response, errBrokenOff
	}
	response.Text, response.Cut = reply.String(), finishedShort.MatchString(finish)
	return response, nil
}
