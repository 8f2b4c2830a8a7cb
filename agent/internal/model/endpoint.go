package model

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"selfrepair/internal/config"
	"selfrepair/internal/lines"
	"selfrepair/internal/secret"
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

// client follows no redirect: it would turn the POST into a GET, or carry the key to another host.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// A refusal is a server's answer with a status other than 200.
type refusal struct {
	status int
	// detail is the server's own message.
	detail string
	// wrongURL is set when nothing speaks the API at this address.
	wrongURL bool
	message  string
}

func (r *refusal) Error() string { return r.message }

// Do sends a request whose answer must be a stream of events.
func (e *endpoint) Do(request *http.Request) (*http.Response, error) {
	address := request.URL.Redacted()
	response, err := client.Do(request)
	if err != nil {
		if inner, ok := errors.AsType[*url.Error](err); ok {
			err = inner.Err
		}
		return nil, passing{fmt.Errorf("cannot reach the model at %s: %w; check that it is running, and check model.base_url (SELFREPAIR_BASE_URL)", address, err), -1}
	}
	body := bufio.NewReader(response.Body)
	if response.StatusCode == http.StatusOK && !startsDocument(body) {
		response.Body = &events{lines: body, Closer: response.Body, endpoint: e}
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	data, _ := io.ReadAll(io.LimitReader(body, 64<<10))
	r := e.explain(address, response, data)
	quota := strings.Contains(string(data), "insufficient_quota")
	if status := r.status; !quota && (status == 408 || status == 409 || status == 429 || status >= 500 && status != 501) {
		return nil, passing{r, retryAfter(response.Header)}
	}
	return nil, r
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

var unknownModel = regexp.MustCompile(`(?i)model_not_found|(unknown|invalid|no such) model|model\b.*(not found|not exist|not available|not supported)|^model: `)

func (e *endpoint) explain(address string, response *http.Response, body []byte) *refusal {
	detail, isError := e.errorIn(body)
	r := &refusal{status: response.StatusCode, detail: detail}
	said := fmt.Sprintf("%s answered %d", address, r.status)
	if isError {
		said += " (" + detail + ")"
	}
	switch {
	case r.status == 401 && e.key == "":
		r.message = fmt.Sprintf("%s and no API key is set; put the key in %s", said, e.keyVariable)
	case r.status == 401 || r.status == 403:
		r.message = fmt.Sprintf("%s; check the API key in %s", said, e.keyVariable)
	case r.status < 500 && unknownModel.MatchString(detail) && !parameter.MatchString(detail):
		r.message = fmt.Sprintf("%s; it does not know the model %q, so correct model.name (SELFREPAIR_MODEL)", said, e.Name)
	case r.status/100 == 3:
		r.message = fmt.Sprintf("%s and points to %s; correct model.base_url (SELFREPAIR_BASE_URL)", said, lines.Plain(response.Header.Get("Location")))
	case r.status == 404 || r.status == 405 || r.status == 200 && !isError:
		r.wrongURL = true
		r.message = fmt.Sprintf("%s, and no stream of the %s API; check model.base_url (SELFREPAIR_BASE_URL) and model.provider", said, e.Provider)
	case r.status == 429:
		r.message = said + "; the account is over its rate limit or quota"
	default:
		r.message = said
	}
	return r
}

// errorIn finds the message in the shapes that servers give their errors.
func (e *endpoint) errorIn(data []byte) (message string, ok bool) {
	var body struct {
		Error           json.RawMessage
		Message, Detail any
	}
	if json.Unmarshal(bytes.Trim(data, "[] \r\n"), &body) != nil {
		return "", false
	}
	var inner struct{ Message string }
	if json.Unmarshal(body.Error, &message) != nil && json.Unmarshal(body.Error, &inner) == nil {
		message = cmp.Or(inner.Message, string(body.Error))
	}
	for _, other := range []any{body.Message, body.Detail} {
		if text, isText := other.(string); isText {
			message = cmp.Or(message, text)
		}
	}
	return lines.Clip(lines.Plain(secret.Redact(message, e.key)), 400), message != ""
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if when, err := http.ParseTime(value); err == nil {
		return max(time.Until(when), 0)
	}
	return -1
}

var errBrokenOff = passing{errors.New("the model's reply broke off before its end"), -1}

// events reads a body of server-sent events as one "data: …" line for each. It
// drops comments, keep-alives and empty data, and fails on an error event.
type events struct {
	io.Closer
	endpoint *endpoint
	lines    *bufio.Reader
	pending  []byte
}

// next returns the data of the next event.
func (s *events) next() ([]byte, error) {
	for {
		var line []byte
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) && len(line) <= 4*maxReply {
			var piece []byte
			piece, err = s.lines.ReadSlice('\n')
			line = append(line, piece...)
		}
		name, data, _ := bytes.Cut(bytes.TrimSpace(line), []byte(":"))
		data = bytes.TrimSpace(data)
		isData := string(name) == "data" || string(name) == "error"
		if isData && (json.Valid(data) || string(data) == "[DONE]") {
			if message, failed := s.endpoint.errorIn(data); failed {
				return nil, passing{fmt.Errorf("the model's server failed in mid-reply: %s", message), -1}
			}
			return data, nil
		}
		if errors.Is(err, io.EOF) {
			return nil, io.EOF
		} else if err != nil || isData && len(data) > 0 {
			return nil, errBrokenOff
		}
	}
}

func (s *events) Read(p []byte) (int, error) {
	if len(s.pending) == 0 {
		data, err := s.next()
		if err != nil {
			return 0, err
		}
		s.pending = fmt.Appendf(nil, "data: %s\n\n", data)
	}
	n := copy(p, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}
