package llm

import (
	"regexp"
	"strconv"
	"strings"
)

// An excess is what a server says when it refuses a request for its size. A number that it does not state is zero.
type excess struct {
	// ofContext tells the limit on a whole exchange from that on a reply, and allowed is that limit.
	ofContext bool
	allowed   int
	// prompt is the server's own count of the request.
	prompt int
	// countsReply is set if the reply that was asked for counted against the context.
	countsReply bool
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
}

const replyParameter = `max_(?:completion_|output_)?tokens`

var (
	contextSize = anyOf(
		`maximum context length (?:is|of) (\d+)`,                   // OpenAI, vLLM, OpenRouter
		`max_model_len=(?:max_total_tokens=)?(\d+)`,                // vLLM
		`context size \((\d+) tokens\)|"n_ctx": ?(\d+)`,            // llama-server
		`tokens > (\d+) maximum|limit: \d+ \+ \d+ > (\d+)`,         // Anthropic
		`request too large.{0,200}\(TPM\): limit (\d+), requested`, // more than a minute allows, so no wait helps
	)
	overContext = anyOf(`context_length_exceeded`, `prompt is too long`, `maximum context length`,
		`exceeds? .{0,20}context (?:size|window|limit)`)
	// promptSize leaves out vLLM's "at least", which is only the first count that would not fit.
	promptSize = anyOf(`(?:has|contains) (\d+) input tokens`, `\((\d+) (?:in the messages|of text input)`,
		`limit: (\d+) \+`)
	namesReply = anyOf(replyParameter, `\bcompletion\b`, `\boutput\b`, `\brequested\b`)

	replySize = anyOf(
		`at most (\d+) completion tokens`,       // OpenAI
		`max_tokens: \d+ > (\d+)`,               // Anthropic
		replyParameter+`.{0,40}\[\d+, ?(\d+)\]`, // DeepSeek, Qwen
		replyParameter+`.{0,120}(?:<=|less than or equal to) \W?(\d+)`,
		`fewer max_tokens.{0,80}can only afford (\d+)`, // OpenRouter
	)
	overReply = anyOf(replyParameter + `.{0,80}(?:too (?:large|high|big)|exceed|greater than|range|is limited)`)

	unescapeSigns = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u002b`, "+")
)

// excessIn reads a refusal, and returns nil unless it is about size. It looks at
// the whole body as well as the message, since a gateway nests the error of the server behind it.
func excessIn(status int, body []byte, message string) *excess {
	text := unescapeSigns.Replace(string(body))
	context, reply := numberIn(contextSize, text), numberIn(replySize, text)
	switch {
	case context > 0 || status == 413 || overContext.MatchString(text):
		return &excess{true, context, numberIn(promptSize, text), namesReply.MatchString(text)}
	case reply > 0 || status != 429 && overReply.MatchString(message):
		return &excess{allowed: reply}
	}
	return nil
}

// numberIn returns the number that a pattern captures in whichever of its branches matches, or zero.
func numberIn(pattern *regexp.Regexp, text string) int {
	for _, group := range pattern.FindStringSubmatch(text) {
		if n, err := strconv.Atoi(group); err == nil {
			return n
		}
	}
	return 0
}
