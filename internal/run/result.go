package run

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// An Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Clean         Outcome = "clean"
	Fixed         Outcome = "fixed"
	Partial       Outcome = "partial"
	Unverified    Outcome = "unverified"
	GaveUp        Outcome = "gave_up"
	NotRepairable Outcome = "not_repairable"
	Conflict      Outcome = "conflict"
	Cancelled     Outcome = "cancelled"
	Error         Outcome = "error"
)

// A Reason says why a run stopped short of its goal.
type Reason string

// The reasons for GaveUp and Partial, then those for NotRepairable.
const (
	Attempts    Reason = "attempts"
	TokenLimit  Reason = "tokens"
	TimeLimit   Reason = "time"
	CheckLimit  Reason = "checks"
	Repeated    Reason = "repeated"
	Regressions Reason = "regressions"
	Stalled     Reason = "stalled"
	Changed     Reason = "changed"
	Preexisting Reason = "preexisting"
	NoModel     Reason = "no_model"
	Part        Reason = "part"

	Environment Reason = "environment"
	Flaky       Reason = "flaky"
	Ambiguous   Reason = "ambiguous"
)

// SummaryPrefix starts every summary.
const SummaryPrefix = "[Fix Summary] "

// Tokens counts what a model read and wrote.
type Tokens struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

// Total is input and output together.
func (t Tokens) Total() int { return t.Input + t.Output }

// A Result is what every door returns for a run.
type Result struct {
	RunID   string  `json:"runId"`
	Outcome Outcome `json:"outcome"`
	Reason  Reason  `json:"reason"`
	Summary string  `json:"summary"`
	// Advice says what the person can do next, where the run did not finish the job.
	Advice     string                `json:"advice,omitempty"`
	Diff       string                `json:"diff"`
	Attempts   int                   `json:"attempts"`
	CheckRuns  int                   `json:"checkRuns"`
	ModelCalls int                   `json:"modelCalls"`
	Tokens     Tokens                `json:"tokens"`
	Applied    bool                  `json:"applied"`
	Checks     []problem.CheckResult `json:"checks"`
	Doubts     []string              `json:"doubts"`
	Remaining  []problem.Problem     `json:"remaining"`
	Warnings   []string              `json:"warnings,omitempty"`
	// Unchecked is that of a problem.Report.
	Unchecked []string `json:"unchecked,omitempty"`
	// Baseline is what the user's change was measured from. A run that starts green has none.
	Baseline *Baseline `json:"baseline,omitempty"`
	// Artifacts are the build outputs that were copied into the project.
	Artifacts []string `json:"artifacts,omitempty"`

	// Patch is Diff as a value, and Title its name in a few words.
	Patch patch.Patch `json:"-"`
	Title string      `json:"-"`
	// Finishes are the lines of the user's change that the patch follows.
	Finishes []problem.Place `json:"-"`
	// Install are the commands of a package manager that the run would have tried with the user's consent.
	Install []string `json:"-"`
	// ByRules is set when no part of the patch came from a model.
	ByRules bool `json:"-"`
}

// Success reports whether the project is, or with the patch will be, as the goal asks.
func (r *Result) Success() bool {
	return r.Outcome == Clean || r.Outcome == Fixed && len(r.Doubts) == 0
}

// Sure reports whether the patch may be written without a person seeing it: it is a success,
// or it has no doubts and all that remains was failing before or could not be checked.
func (r *Result) Sure() bool { return r.Success() || r.Sound() && len(r.Doubts) == 0 }

// Sound reports whether a partial patch has done all that the change called for.
func (r *Result) Sound() bool {
	unexcused := func(p problem.Problem) bool { return !p.Preexisting && !p.NotRun }
	return r.Outcome == Partial && !slices.ContainsFunc(r.Remaining, unexcused)
}

// Headline is the summary without its prefix.
func (r *Result) Headline() string { return strings.TrimPrefix(r.Summary, SummaryPrefix) }

// Line tells a person, in one line, what changed, what passed and what it cost.
func (r *Result) Line() string {
	parts := []string{r.Headline()}
	if passed := problem.Names(r.Checks, problem.Passed); passed != "" && len(r.Patch) > 0 {
		parts = append(parts, "passed "+passed)
	}
	if len(r.Unchecked) > 0 {
		parts = append(parts, "not checked: "+lines.Some(r.Unchecked, ", ")+" files")
	}
	if r.ModelCalls > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens", r.Tokens.Total()))
	} else if len(r.Patch) > 0 {
		parts = append(parts, "no tokens")
	}
	return strings.Join(parts, " · ")
}

// Failure is the result of a run that could not start.
func Failure(err error, cancelled bool) Result {
	r := Result{Outcome: Error, Summary: SummaryPrefix + err.Error(), Checks: []problem.CheckResult{}, Doubts: []string{}, Remaining: []problem.Problem{}}
	if cancelled {
		r.Outcome, r.Summary = Cancelled, SummaryPrefix+"cancelled; nothing was changed"
	}
	return r
}
