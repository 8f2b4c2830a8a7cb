package llm

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/sashabaranov/go-openai"

	"selfrepair/internal/run"
)

// openAI speaks the chat completions API. Compatible servers differ in small
// ways, so it adapts to what one refuses, and remembers.
type openAI struct {
	*endpoint
	// bases are the addresses still worth trying, the likeliest first.
	bases   []string
	refused map[string]bool
}

func newOpenAI(e *endpoint) Provider {
	base := strings.TrimSuffix(cmp.Or(e.BaseURL, "https://api.openai.com/v1"), "/chat/completions")
	p := &openAI{endpoint: e, bases: []string{base, base + "/v1"}, refused: map[string]bool{}}
	if bare, ok := strings.CutSuffix(base, "/v1"); ok {
		p.bases[1] = bare
	} else if u, err := url.Parse(base); err == nil && u.Path == "" {
		p.bases = []string{base + "/v1", base}
	}
	return p
}

// parameter matches the optional parts of a request that some server refuses.
var parameter = regexp.MustCompile(`max_tokens|max_completion_tokens|stream_options|include_usage`)

// Compatible servers have many words for a normal end, so it is the others that are listed.
var (
	finishedShort = regexp.MustCompile(`(?i)length|max_tokens`)
	finishedBadly = regexp.MustCompile(`(?i)error|abort|cancel|insufficient`)
)

func (p *openAI) Stream(ctx context.Context, messages []Message, maxTokens int, text func(string)) (Response, error) {
	var first error
	for base := 0; ; {
		response, err := p.send(ctx, p.bases[base], messages, maxTokens, text)
		r, refused := errors.AsType[*refusal](err)
		switch {
		case errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) && p.learn("max_tokens"):
		case refused && (r.status == 400 || r.status == 422) && p.learn(parameter.FindString(r.detail)):
		case refused && r.wrongURL && base+1 < len(p.bases):
			first, base = err, base+1
		case refused && r.wrongURL:
			return response, cmp.Or(first, err)
		default:
			if err == nil {
				p.bases = p.bases[base : base+1]
			}
			return response, err
		}
	}
}

// learn notes that a parameter was refused, and reports whether that is news.
func (p *openAI) learn(name string) bool {
	if name == "include_usage" {
		name = "stream_options"
	}
	news := name != "" && !p.refused[name]
	p.refused[name] = true
	return news
}

func (p *openAI) send(ctx context.Context, base string, messages []Message, maxTokens int, text func(string)) (Response, error) {
	request := openai.ChatCompletionRequest{Model: p.Name}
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
	settings := openai.DefaultConfig(p.key)
	settings.BaseURL, settings.HTTPClient = base, p.endpoint
	stream, err := openai.NewClientWithConfig(settings).CreateChatCompletionStream(ctx, request)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = stream.Close() }()
	var response Response
	var reply, declined strings.Builder
	var finish openai.FinishReason
	for {
		chunk, err := stream.Recv()
		if err != nil {
			if _, known := errors.AsType[transient](err); finish == "" && !known {
				return Response{}, errBrokenOff
			} else if finish == "" {
				return Response{}, err
			}
			if finish == openai.FinishReasonContentFilter || declined.Len() > 0 {
				return Response{}, p.withheld(declined.String())
			}
			if finishedBadly.MatchString(string(finish)) {
				return Response{}, errBrokenOff
			}
			response.Text, response.Cut = reply.String(), finishedShort.MatchString(string(finish))
			return response, nil
		}
		if chunk.Usage != nil {
			response.Tokens = run.Tokens{Input: chunk.Usage.PromptTokens, Output: chunk.Usage.CompletionTokens}
		}
		for _, choice := range chunk.Choices {
			text(choice.Delta.ReasoningContent + choice.Delta.Content + choice.Delta.Refusal)
			declined.WriteString(choice.Delta.Refusal)
			reply.WriteString(choice.Delta.Content)
			if choice.FinishReason != openai.FinishReasonNull {
				finish = cmp.Or(choice.FinishReason, finish)
			}
		}
	}
}
