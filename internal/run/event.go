package run

import "fmt"

// An Event is one item of a run's stream. Its JSON is the payload.
type Event interface {
	// Kind is the event's name on the wire.
	Kind() string
}

// The phases of a run.
const (
	Checking   = "checking"
	Analyzing  = "analyzing"
	Generating = "generating"
	Fixing     = "fixing"
	Verifying  = "verifying"
	Shrinking  = "shrinking"
)

// Phase announces the next step. Attempt 0 is the starting state and the rules.
type Phase struct {
	Phase   string `json:"phase"`
	Attempt int    `json:"attempt"`
}

func (p Phase) String() string {
	if p.Attempt > 0 {
		return fmt.Sprintf("%s, attempt %d", p.Phase, p.Attempt)
	}
	return p.Phase
}

// Data carries the model's words as they arrive.
type Data struct {
	Text string `json:"text"`
}

// Build tells how an attempt ended.
type Build struct {
	Success bool   `json:"success"`
	Attempt int    `json:"attempt"`
	Message string `json:"message"`
}

// Running is sent every few seconds while a patch is verified, if that is slow.
type Running struct {
	// Check is the one that is running, and Seconds how long it has been.
	Check   string `json:"check"`
	Seconds int    `json:"seconds"`
	// Diff is the patch. Only the first such event for it has that.
	Diff string `json:"diff,omitempty"`
}

func (r Running) String() string { return fmt.Sprintf("%s, %d s", r.Check, r.Seconds) }

// Kind implements Event.
func (Running) Kind() string { return "running" }

// Done is the last event of every run.
type Done struct {
	Result
	Success bool `json:"success"`
}

// Kind implements Event.
func (Phase) Kind() string { return "phase" }

// Kind implements Event.
func (Data) Kind() string { return "data" }

// Kind implements Event.
func (Build) Kind() string { return "build" }

// Kind implements Event.
func (Done) Kind() string { return "done" }
