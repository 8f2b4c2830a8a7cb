package guard

// Plain returns doubts that hold whatever becomes of the patch.
func Plain(texts ...string) (doubts []Doubt) {
	for _, text := range texts {
		doubts = append(doubts, Doubt{Text: text})
	}
	return doubts
}
