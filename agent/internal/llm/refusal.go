package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/secret"
)

// A refusal is a server's answer that it will not reply.
type refusal struct {
	status int
	// detail is the server's own message.
	detail string
	// wrongURL is set when nothing speaks the API at this address.
	wrongURL bool
	// wrongAPI is set when the server has the model, but not for this API.
	wrongAPI bool
	// excess is set when the request, or the reply that it asks for, is too large.
	excess *excess
	// final is set when no wait would help, whatever the status says.
	final   bool
	message string
}

func (r *refusal) Error() string { return r.message }

var (
	unknownModel = anyOf(`model_not_found`, `(unknown|invalid|no such) model`, `^model: `,
		`model\b.*(not found|not exist|not available|not supported)`)
	// unpaid tells money that has run out from a rate limit, whose status it often shares.
	unpaid = anyOf(`insufficient[_ ](quota|balance)`, `billing_error`, `credit.balance`, `"code\\?": ?\\?"?1113\b`,
		`(spend|usage)_limit_(exceeded|reached)`, `specified (workspace )?API usage limits`)
	namesEffort = anyOf(`effort`, `output_config`, `(does not|doesn't) support (thinking|reasoning)`)
)

const (
	effortCure  = "change model.reasoning_effort, or leave it out"
	billingCure = "the account has used up its credit or quota, so see its billing"
)

func (e *endpoint) explain(address string, response *http.Response, body []byte) *refusal {
	detail, isError := e.errorIn(body)
	r := &refusal{status: response.StatusCode, detail: detail, excess: excessIn(response.StatusCode, body, detail)}
	r.message = fmt.Sprintf("%s answered %d", address, r.status)
	if isError {
		r.message += " (" + detail + ")"
	}
	switch {
	case r.status == 402 || unpaid.Match(body):
		r.final = true
		r.message += "; " + billingCure
	case r.excess != nil:
		r.final = true
		if !r.excess.ofContext {
			r.message += "; lower model.max_output_tokens"
		}
	case r.status == 401 && e.key == "":
		r.message += " and no API key is set; put the key in " + e.keyVariable
	case r.status == 401 || r.status == 403:
		r.message += "; check the API key in " + e.keyVariable
		if len(e.Headers) > 0 {
			r.message += ", and model.headers"
		}
	case (r.status == 400 || r.status == 404) && notForChat.MatchString(detail):
		r.wrongAPI = true
		r.message += "; the model is not served by this API, so check model.name and model.provider"
	case r.status/100 == 4 && e.ReasoningEffort != "" && namesEffort.Match(body):
		r.message += "; " + effortCure
	case bytes.Contains(body, []byte("DeploymentNotFound")):
		r.message += "; correct the deployment's name in model.base_url or model.name"
	case r.status < 500 && unknownModel.MatchString(detail) && !parameter.MatchString(detail):
		r.message += fmt.Sprintf("; it does not know the model %q, so correct model.name (SELFREPAIR_MODEL)", e.Name)
	case r.status/100 == 3:
		r.message += fmt.Sprintf(" and points to %s; correct model.base_url (SELFREPAIR_BASE_URL)",
			e.quote(response.Header.Get("Location")))
	case r.status == 404 || r.status == 405 || r.status == 200 && !isError:
		r.wrongURL = true
		r.message += fmt.Sprintf(", and no stream of the %s API; "+
			"check model.base_url (SELFREPAIR_BASE_URL) and model.provider", e.Provider)
	case r.status == 429:
		r.message += "; the account is over its rate limit"
	}
	return r
}

// failureIn returns the error that an event reports, or nil. The Responses API
// tells in this way of much that the others refuse with a status.
func (e *endpoint) failureIn(event []byte) error {
	detail, failed := e.errorIn(event)
	if !failed {
		return nil
	}
	// The rest of an event may repeat the request, whose words are no evidence.
	var inner struct{ Error json.RawMessage }
	if json.Unmarshal(event, &inner) == nil && len(inner.Error) > len("null") {
		event = inner.Error
	}
	r := &refusal{status: http.StatusOK, detail: detail, excess: excessIn(http.StatusOK, event, detail),
		message: "the model's server failed in mid-reply: " + detail}
	switch {
	case unpaid.Match(event):
		r.message += "; " + billingCure
	case r.excess == nil:
		return transient{r, -1}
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

// shortestQuoted is the shortest header value that is hidden in an error. A shorter one would match by chance.
const shortestQuoted = 4

// quote makes a server's words fit for an error.
func (e *endpoint) quote(words string) string {
	for _, value := range e.Headers.Secrets() {
		if len(value) >= shortestQuoted {
			words = strings.ReplaceAll(words, value, secret.Mark)
		}
	}
	return lines.Clip(lines.Plain(secret.Redact(words, append(e.Headers.Secrets(), e.key)...)), 400)
}

// withheld is the error for a reply that the model or its provider's filter
// refused. The same request would be refused again, so it is no transient fault.
func (e *endpoint) withheld(why string) error {
	if why = e.quote(why); why != "" {
		why = " (" + why + ")"
	}
	return fmt.Errorf("the model or its provider's filter refused the request%s; try another model", why)
}
