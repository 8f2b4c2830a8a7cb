package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
)

// anthropic speaks the Messages API. One streamed call needs no SDK, which
// would add more to the build than all the rest and bring its own retries.
type anthropic struct {
	*endpoint
	address string
}

func newAnthropic(e *endpoint) Provider {
	b := e.anthropicBase()
	return &anthropic{endpoint: e, address: b.at(b.Path + "/v1/messages").String()}
}

func (e *endpoint) anthropicBase() base {
	return parseBase(e.BaseURL, "https://api.anthropic.com").without("/messages", "/v1")
}

func (e *endpoint) anthropicHeader() http.Header {
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	if e.key != "" {
		header.Set("X-Api-Key", e.key)
	}
	return header
}

func (p *anthropic) Stream(ctx context.Context, messages []Message, maxTokens int, text func(string)) (Response, error) {
	body := map[string]any{"model": p.Name, "max_tokens": maxTokens, "stream": true}
	if messages[0].Role == "system" {
		body["system"], messages = messages[0].Content, messages[1:]
	}
	body["messages"] = messages
	if p.ReasoningEffort != "" {
		body["output_config"] = map[string]string{"effort": p.ReasoningEffort}
	}
	data, err := json.Marshal(body)
	if err != nil {
		return Response{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.address, bytes.NewReader(data))
	if err != nil {
		return Response{}, err
	}
	request.Header = p.anthropicHeader()
	request.Header.Set("Content-Type", "application/json")
	answer, err := p.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = answer.Body.Close() }()
	return p.read(answer.Body.(*events), text)
}

type anthropicUsage struct {
	Input      int `json:"input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	Output     int `json:"output_tokens"`
}

func (p *anthropic) read(stream *events, text func(string)) (Response, error) {
	var response Response
	var reply strings.Builder
	stop := ""
	for {
		var event struct {
			Type    string
			Message struct{ Usage anthropicUsage }
			Usage   anthropicUsage
			Delta   struct {
				Text, Thinking string
				StopReason     string                       `json:"stop_reason"`
				StopDetails    struct{ Explanation string } `json:"stop_details"`
			}
		}
		err := decodeNext(stream.next, &event)
		if err != nil || event.Type == "message_stop" {
			if stop == "" {
				return response, cmp.Or[error](err, errBrokenOff)
			}
			response.Text, response.Cut = reply.String(), stop != "end_turn" && stop != "stop_sequence"
			return response, nil
		}
		// Counts are running totals, and each event repeats only some.
		for _, usage := range []anthropicUsage{event.Message.Usage, event.Usage} {
			response.Tokens.Input = max(response.Tokens.Input, usage.Input+usage.CacheWrite+usage.CacheRead)
			response.Tokens.Output = max(response.Tokens.Output, usage.Output)
		}
		if event.Delta.StopReason == "refusal" {
			return response, p.withheld(event.Delta.StopDetails.Explanation)
		}
		text(event.Delta.Thinking + event.Delta.Text)
		reply.WriteString(event.Delta.Text)
		stop = cmp.Or(event.Delta.StopReason, stop)
	}
}
