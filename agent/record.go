package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"selfrepair/internal/journal"
	"selfrepair/internal/run"
)

func (r *repair) emit(e run.Event) {
	if r.request.Events != nil {
		r.request.Events(e)
	}
}

// enter announces a phase and checkpoints the run.
func (r *repair) enter(phase string, attempt int) {
	r.record.Steps = append(r.record.Steps, journal.Step{Time: time.Now(), Attempt: attempt, Phase: phase})
	r.checkpoint()
	r.emit(run.Phase{Phase: phase, Attempt: attempt})
}

// note adds to what the record says of the current step.
func (r *repair) note(format string, args ...any) {
	step := &r.record.Steps[len(r.record.Steps)-1]
	step.Note = strings.TrimSpace(step.Note + "\n" + r.redact(fmt.Sprintf(format, args...)))
}

func (r *repair) redact(text string) string { return r.withheld.redact(text) }

// checkpoint saves the record, without secrets. A run that cannot be recorded is still worth finishing.
func (r *repair) checkpoint() {
	// Every failing save starts a run, and those would crowd out the records worth keeping.
	if r.background() && r.record.Result.Tokens.Total() == 0 {
		return
	}
	record := r.record.Redacted(r.redact)
	if err := r.journal().Save(record); err != nil {
		r.warn("the run could not be recorded, so it cannot be resumed or undone: " + err.Error())
	}
}

func (r *repair) warn(text string) {
	if warnings := &r.record.Result.Warnings; !slices.Contains(*warnings, text) && len(*warnings) < 20 {
		*warnings = append(*warnings, text)
	}
}
