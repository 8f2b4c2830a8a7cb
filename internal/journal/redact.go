package journal

import (
	"slices"

	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// maxRemaining is the most problems that a stored result lists.
const maxRemaining = 200

// Redacted returns the record as it is stored, with redact applied to every text that may quote source or a log.
// Sealed patches, flags and a requirement stay whole, since resuming and undoing need their very bytes.
func (r *Record) Redacted(redact func(string) string) *Record {
	out := *r
	task, result := &out.Task, &out.Result
	task.Intent, task.Goal.Log = redact(task.Intent), redact(task.Goal.Log)
	task.Goal.Problems = redactProblems(task.Goal.Problems, redact)
	result.Remaining = result.Remaining[:min(len(result.Remaining), maxRemaining)]
	*result = RedactWords(*result, redact)
	result.Diff = redact(result.Diff)
	if r.Best != nil {
		best := *r.Best
		best.Titles, best.Doubts, out.Best = redactAll(best.Titles, redact), redactAll(best.Doubts, redact), &best
	}
	return &out
}

// RedactWords returns a result with redact applied to all but its diff, which must still apply.
func RedactWords(result run.Result, redact func(string) string) run.Result {
	result.Summary, result.Advice = redact(result.Summary), redact(result.Advice)
	result.Doubts, result.Warnings = redactAll(result.Doubts, redact), redactAll(result.Warnings, redact)
	result.Remaining = redactProblems(result.Remaining, redact)
	return result
}

func redactAll(texts []string, redact func(string) string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = redact(texts[i])
	}
	return texts
}

func redactProblems(all []problem.Problem, redact func(string) string) []problem.Problem {
	all = slices.Clone(all)
	for i := range all {
		all[i].Message, all[i].Test = redact(all[i].Message), redact(all[i].Test)
	}
	return all
}
