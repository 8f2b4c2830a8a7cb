package recorder

import (
	"slices"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// Attempts returns all of the model's attempts, and those that count against the present limits.
func (r *Recorder) Attempts() (all, counted []run.Attempt) {
	return r.record.Attempts, r.record.Attempts[r.record.Spent.Attempts:]
}

// TokensSpent is how many tokens count against the present limit.
func (r *Recorder) TokensSpent() int { return r.record.Result.Tokens.Total() - r.record.Spent.Tokens }

// BeginAttempt starts the next attempt.
func (r *Recorder) BeginAttempt() {
	r.Announce()
	r.attempting = true
}

// Say passes on the model's words.
func (r *Recorder) Say(text string) { r.emit(run.Data{Text: text}) }

// Spend counts tokens, and the calls that they were for.
func (r *Recorder) Spend(calls int, tokens run.Tokens) {
	result := &r.record.Result
	result.ModelCalls += calls
	result.Tokens.Input += tokens.Input
	result.Tokens.Output += tokens.Output
}

// Replies are those of the attempt under way. They are paid for, so a restarted or resumed run uses them.
func (r *Recorder) Replies() []string { return r.record.Replies }

// SetReplies stores what Replies returns, and checkpoints the run.
func (r *Recorder) SetReplies(replies []string) {
	r.record.Replies = replies
	r.Checkpoint()
}

// EndAttempt records an attempt and announces how it ended. report is nil if it met no check.
func (r *Recorder) EndAttempt(a run.Attempt, report *problem.Report) {
	a.Number, a.Diff, a.Feedback = len(r.record.Attempts)+1, r.redact(a.Diff), r.redact(a.Feedback)
	if report != nil {
		a.Log = r.failedLogs(report)
	}
	r.record.Attempts, r.record.Result.Attempts, r.attempting = append(r.record.Attempts, a), a.Number, false
	r.SetReplies(nil)
	r.emit(run.Build{Success: a.Verdict == run.Solved, Attempt: a.Number, Message: lines.First(a.Feedback)})
}

// AddOldFailure notes a problem from before the change that a later run need not ask about, should this one give up.
func (r *Recorder) AddOldFailure(name string) {
	if !slices.Contains(r.record.OldFailures, name) {
		r.record.OldFailures = append(r.record.OldFailures, name)
	}
}

// ForgetOldFailures takes back what AddOldFailure noted.
func (r *Recorder) ForgetOldFailures() { r.record.OldFailures = nil }
