package llm

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"

	"selfrepair/internal/config"
)

// Models lists the names that an endpoint serves. One that keeps no list gives none, and no error.
func Models(ctx context.Context, settings config.Model) (names []string, err error) {
	e, header := newEndpoint(settings), http.Header{}
	var addresses routes
	switch b := e.openAIBase(); {
	case e.Provider == "anthropic":
		b = e.anthropicBase()
		addresses = routes{b.at(b.Path + "/v1/models")}
		addresses[0].RawQuery = url.Values{"limit": {"1000"}}.Encode()
		header = e.anthropicHeader()
	case e.Provider == "editor" || b.isAzure(): // Azure lists models, but is asked for deployments
		return nil, nil
	default:
		if addresses = b.routes("/models", ""); e.key != "" {
			header.Set("Authorization", "Bearer "+e.key)
		}
	}
	_, err = addresses.try(func(address *url.URL) (_ Response, err error) {
		names, err = e.list(ctx, address, header)
		return Response{}, err
	})
	if r, refused := errors.AsType[*refusal](err); refused && r.wrongURL {
		return nil, nil
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func (e *endpoint) list(ctx context.Context, address *url.URL, header http.Header) (names []string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header = header.Clone()
	response, shown, err := e.send(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	data, _ := io.ReadAll(io.LimitReader(response.Body, 16<<20))
	var list struct{ Data []struct{ ID string } }
	if response.StatusCode != http.StatusOK || json.Unmarshal(data, &list) != nil {
		return nil, e.explain(shown, response, data)
	}
	for _, model := range list.Data {
		if model.ID != "" {
			names = append(names, model.ID)
		}
	}
	return names, nil
}
