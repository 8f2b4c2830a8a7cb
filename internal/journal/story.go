package journal

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Status says in a word where a run stands.
func (r *Record) Status() string {
	if r.Undone {
		return "undone"
	}
	if r.State != Finished {
		return r.State
	}
	return string(r.Result.Outcome)
}

// HandOver returns the record without the parts that only resuming and undoing can read.
func (r *Record) HandOver() Record {
	out := *r
	out.Undo, out.Unconfirmed, out.Folders = nil, nil, nil
	if r.Best != nil {
		best := *r.Best
		best.Patch, best.Files, out.Best = nil, "", &best
	}
	return out
}

// Story tells a person the path that a run took, attempt by attempt.
func (r *Record) Story() string {
	var out strings.Builder
	field := func(name, text string) {
		if text = strings.TrimRight(text, "\n"); text != "" {
			fmt.Fprintf(&out, "  %-10s %s\n", name, strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", 13)))
		}
	}
	fmt.Fprintf(&out, "Run %s\n", r.ID)
	field("project", r.Project)
	field("started", r.Started.Local().Format(time.DateTime))
	field("intent", r.Task.Intent)
	if b := r.Result.Baseline; b != nil {
		field("baseline", b.String())
	}
	if g := r.Task.Generate; g != nil {
		field("generate", strings.Join(g.Files, ", ")+"\n"+g.Requirement)
	}
	for n := 0; n <= len(r.Attempts)+1; n++ {
		heading := fmt.Sprintf("\nAttempt %d\n", n)
		if n == 0 {
			heading = "\nThe start and the rules\n"
		}
		for _, step := range r.Steps {
			if step.Attempt == n {
				out.WriteString(heading)
				heading = ""
				field(step.Phase, fmt.Sprintf("at %.1fs  %s", step.Time.Sub(r.Started).Seconds(), step.Note))
			}
		}
		if n > 0 && n <= len(r.Attempts) {
			a := r.Attempts[n-1]
			field("diagnosis", strings.TrimSpace(a.Diagnosis.Location+" "+cmp.Or(a.Diagnosis.RootCause, a.Diagnosis.Summary)))
			field("patch", a.Diff)
			field("verdict", string(a.Verdict)+": "+a.Feedback)
		}
	}
	fmt.Fprintf(&out, "\nOutcome: %s\n", r.Status())
	field("reason", string(r.Result.Reason))
	field("summary", r.Result.Headline())
	field("doubts", strings.Join(r.Result.Doubts, "\n"))
	field("advice", r.Result.Advice)
	field("cost", fmt.Sprintf("check runs: %d, model calls: %d, tokens: %d", r.Result.CheckRuns, r.Result.ModelCalls, r.Result.Tokens.Total()))
	if r.Best != nil {
		field("best patch", r.Best.Diff)
	}
	return strings.TrimRight(out.String(), "\n")
}
