package run

// A Stop is a named end of a run short of its goal. It is a result, not a fault.
type Stop struct {
	Outcome Outcome
	Reason  Reason
	// Advice says what happened, and what the person can do about it.
	Advice string
}

func (s *Stop) Error() string { return s.Advice }

// GiveUp is the stop of a run that has no more to try, or to spend.
func GiveUp(reason Reason, advice string) *Stop { return &Stop{GaveUp, reason, advice} }
