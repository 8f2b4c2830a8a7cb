package llm

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// openAI speaks chat completions, or Responses for a model that is served only there.
type openAI struct {
	endpoint *endpoint
	api      Provider
}

func newOpenAI(e *endpoint) Provider {
	if strings.HasSuffix(parseBase(e.BaseURL, "").Path, responsesPath) {
		return newResponses(e)
	}
	return &openAI{e, newChat(e)}
}

// notForChat matches how OpenAI and Azure turn away a model that needs the Responses API.
var notForChat = anyOf(`v1/responses`, `responses api`, `not a chat model`,
	`chatCompletion operation does not work`, `requested operation is unsupported`)

func (p *openAI) Stream(ctx context.Context, messages []Message, maxTokens int, text func(string)) (Response, error) {
	response, err := p.api.Stream(ctx, messages, maxTokens, text)
	_, chatting := p.api.(*chat)
	if r, refused := errors.AsType[*refusal](err); !chatting || !refused || !r.wrongAPI {
		return response, err
	}
	p.api = newResponses(p.endpoint)
	response, second := p.api.Stream(ctx, messages, maxTokens, text)
	if r, refused := errors.AsType[*refusal](second); refused && r.wrongURL {
		return response, err // there is no such API here, so the first refusal says more
	}
	return response, second
}

func (e *endpoint) openAIBase() base {
	return parseBase(e.BaseURL, "https://api.openai.com/v1").without(chatPath, responsesPath)
}

// openAIClient returns a client whose request goes to one address. The library would put a path
// after a query, and for Azure would make a deployment's name from the model's.
func (e *endpoint) openAIClient(address *url.URL) *openai.Client {
	b := e.openAIBase()
	v1 := strings.Contains(address.Path, "/openai/v1/")
	settings := openai.DefaultConfig("")
	settings.HTTPClient = doer(func(request *http.Request) (*http.Response, error) {
		request.URL, request.Host = address, ""
		// Azure's /openai/v1 takes either header, and other services with that path only the usual one.
		if e.key != "" && (v1 || b.isAzure()) {
			request.Header.Set(openai.AzureAPIKeyHeader, e.key)
		}
		if e.key != "" && (v1 || !b.isAzure()) {
			request.Header.Set("Authorization", "Bearer "+e.key)
		}
		return e.Do(request)
	})
	return openai.NewClientWithConfig(settings)
}

type doer func(*http.Request) (*http.Response, error)

func (d doer) Do(request *http.Request) (*http.Response, error) { return d(request) }
