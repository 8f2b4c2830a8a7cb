package llm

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
		return nil, transient{fmt.Errorf("cannot reach the model at %s: %w; check that it is running, and check model.base_url (SELFREPAIR_BASE_URL)", address, err), -1}
	}
	body := bufio.NewReader(response.Body)
	if response.StatusCode == http.StatusOK && !startsDocument(body) {
		response.Body = &events{lines: body, Closer: response.Body, endpoint: e}
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	data, _ := io.ReadAll(io.LimitReader(body, 64<<10))
	r := e.explain(address, response, data)
	if mayPass(response) && !unpaid.Match(data) {
		return nil, transient{r, retryAfter(response.Header)}
	}
	return nil, r
}

// mayPass reports whether a later try could get another answer. Both providers can say so outright.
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

var (
	unknownModel = regexp.MustCompile(`(?i)model_not_found|(unknown|invalid|no such) model|model\b.*(not found|not exist|not available|not supported)|^model: `)
	// unpaid tells money that has run out from a rate limit, whose status it often shares.
	unpaid     = regexp.MustCompile(`insufficient_quota|billing_error|credit.balance|(spend|usage)_limit_(exceeded|reached)|specified (workspace )?API usage limits`)
	overlong   = regexp.MustCompile(`(?i)context_length_exceeded|prompt is too long|maximum context length|exceeds? .{0,20}context (size|window|limit)`)
	overOutput = regexp.MustCompile(`max_tokens: \d+ > \d+`)
)

func (e *endpoint) explain(address string, response *http.Response, body []byte) *refusal {
	detail, isError := e.errorIn(body)
	r := &refusal{status: response.StatusCode, detail: detail}
	said := fmt.Sprintf("%s answered %d", address, r.status)
	if isError {
		said += " (" + detail + ")"
	}
	switch {
	case r.status == 402 || unpaid.Match(body):
		r.message = said + "; the account has used up its credit or quota, so see its billing"
	case r.status == 413 || overlong.Match(body):
		r.message = said + "; the request is too long for the model, so raise its context size, lower model.max_output_tokens, or choose another model"
	case overOutput.MatchString(detail):
		r.message = said + "; lower model.max_output_tokens"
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
		r.message = said + "; the account is over its rate limit"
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
	return e.quote(message), message != ""
}

// quote makes a server's words fit for an error.
func (e *endpoint) quote(words string) string {
	return lines.Clip(lines.Plain(secret.Redact(words, e.key)), 400)
}

// withheld is the error for a reply that the model or its provider's filter
// refused. The same request would be refused again, so it is no transient fault.
func (e *endpoint) withheld(why string) error {
	if why = e.quote(why); why != "" {
		why = " (" + why + ")"
	}
	return fmt.Errorf("the model or its provider's filter refused the request%s; try another model", why)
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

var errBrokenOff = transient{errors.New("the model's reply broke off before its end"), -1}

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
				return nil, transient{fmt.Errorf("the model's server failed in mid-reply: %s", message), -1}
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
