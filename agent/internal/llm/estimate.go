package llm

// Estimate guesses the tokens of a text from the usual four bytes to a token.
func Estimate(text string) int { return (len(text) + 3) / 4 }

// Size estimates the tokens of a request.
func Size(messages []Message) int {
	n := 0
	for _, m := range messages {
		n += Estimate(m.Content)
	}
	return n
}
