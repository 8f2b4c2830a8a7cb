package journal

import (
	"slices"

	"selfrepair/internal/problem"
)

// maxRemaining is the most problems that a stored result lists.
const maxRemaining = 200

// Redacted returns the record as it is stored, with redact applied to every text that may quote source or a log.
// Sealed patches, flags and a requirement stay whole, since resuming and undoing need their very bytes.
func (r *Record) Redacted(redact func(string) string) *Record {
	texts := func(all []string) []string {
		all = slices.Clone(all)
		for i := range all {
			all[i] = redact(all[i])
		}
		return all
	}
	problems := func(all []problem.Problem) []problem.Problem {
		all = slices.Clone(all)
		for i := range all {
			all[i].Message, all[i].Test = redact(all[i].Message), redact(all[i].Test)
		}
		return all
	}
	out := *r
	task, result := &out.Task, &out.Result
	task.Intent, task.Goal.Log, task.Goal.Problems = redact(task.Intent), redact(task.Goal.Log), problems(task.Goal.Problems)
	result.Summary, result.Advice, result.Diff = redact(result.Summary), redact(result.Advice), redact(result.Diff)
	result.Doubts, result.Warnings, result.Remaining = texts(result.Doubts), texts(result.Warnings), problems(result.Remaining[:min(len(result.Remaining), maxRemaining)])
	if r.Best != nil {
		best := *r.Best
		best.Titles, best.Doubts, out.Best = texts(best.Titles), texts(best.Doubts), &best
	}
	return &out
}
