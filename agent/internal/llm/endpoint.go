package llm

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"selfrepair/internal/config"
	"selfrepair/internal/lines"
)

// An endpoint is the HTTP side that the providers share. It turns every way a
// server can fail into an error that names the cure, and hands on only the
// data of well-formed events.
type endpoint struct {
	config.Model
	key, keyVariable string
}

func newEndpoint(settings config.Model) *endpoint {
	e := &endpoint{Model: settings}
	e.key, e.keyVariable = settings.Key()
	return e
}

// client follows no redirect: it would turn the POST into a GET, or carry the key and the headers to another host.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// send adds the user's headers to a request. It also returns the address as an error may show it.
func (e *endpoint) send(request *http.Request) (*http.Response, string, error) {
	if !e.HeadersWithheld {
		for name, value := range e.Headers {
			request.Header.Set(name, value)
		}
	}
	// A query may hold a key.
	address, _, _ := strings.Cut(request.URL.Redacted(), "?")
	response, err := client.Do(request)
	if err != nil {
		if inner, ok := errors.AsType[*url.Error](err); ok {
			err = inner.Err
		}
		return nil, address, transient{fmt.Errorf("cannot reach the model at %s: %w; "+
			"check that it is running, and check model.base_url (SELFREPAIR_BASE_URL)", address, err), -1}
	}
	return response, address, nil
}

// Do sends a request whose answer must be a stream of events.
func (e *endpoint) Do(request *http.Request) (*http.Response, error) {
	response, address, err := e.send(request)
	if err != nil {
		return nil, err
	}
	body := bufio.NewReader(response.Body)
	if response.StatusCode == http.StatusOK && !startsDocument(body) {
		response.Body = &events{lines: body, Closer: response.Body, endpoint: e}
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	data, _ := io.ReadAll(io.LimitReader(body, 64<<10))
	r := e.explain(address, response, data)
	if mayPass(response) && !r.final {
		return nil, transient{r, retryAfter(response.Header)}
	}
	return nil, r
}

// mayPass reports whether a later try could get another answer. A server can say so outright.
func mayPass(response *http.Response) bool {
	if told, err := strconv.ParseBool(response.Header.Get("X-Should-Retry")); err == nil {
		return told
	}
	status := response.StatusCode
	return status == 408 || status == 409 || status == 429 || status >= 500 && status != 501
}

// startsDocument reports whether a body is HTML or JSON. Content-Type cannot
// say, since proxies and small servers mislabel their streams.
func startsDocument(body *bufio.Reader) bool {
	for {
		r, _, err := body.ReadRune()
		if err != nil {
			return false
		}
		if !strings.ContainsRune(" \t\r\n"+lines.BOM, r) {
			_ = body.UnreadRune()
			return strings.ContainsRune("<{[", r)
		}
	}
}

func retryAfter(header http.Header) time.Duration {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, 1e9) * float64(time.Millisecond))
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if when, err := http.ParseTime(value); err == nil {
		return max(time.Until(when), 0)
	}
	return -1
}
