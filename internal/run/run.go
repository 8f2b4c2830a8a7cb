// Package run holds the words of one trip through the repair loop: what it is
// asked for, what it says on the way, and how it ends.
package run

import (
	"selfrepair/internal/problem"
)

// A Goal is what a run must achieve. The zero Goal is every check green.
type Goal struct {
	// Problems, when given, must go. They may come from another tool.
	Problems []problem.Problem `json:"problems,omitempty"`
	// Only makes the problems under these files and folders the goal.
	Only []string `json:"only,omitempty"`
	// Log is an error log from elsewhere. What it reports must go.
	Log string `json:"log,omitempty"`
	// Quick leaves out the checks that wait to be asked for, such as tests.
	Quick bool `json:"quick,omitempty"`
}

// Everything reports whether the goal is every check green.
func (g Goal) Everything() bool { return len(g.Problems) == 0 && len(g.Only) == 0 && g.Log == "" }

// A Task is what a person asks of a run. It is stored, so that a run can be resumed.
type Task struct {
	Goal   Goal   `json:"goal"`
	Intent string `json:"intent,omitempty"`
	// Stage is the last stage to check. Empty means all.
	Stage          problem.Stage `json:"stage,omitempty"`
	NoModel        bool          `json:"noModel,omitempty"`
	NoRules        bool          `json:"noRules,omitempty"`
	AllowTestEdits bool          `json:"allowTestEdits,omitempty"`
	// Member is the folder of the member of a workspace from which the run was asked for, if it was.
	Member string `json:"member,omitempty"`
	// Since names the git revision that is the baseline.
	Since string `json:"since,omitempty"`
	// NoHistory hides the baseline, as a benchmark must.
	NoHistory bool `json:"noHistory,omitempty"`
	// FindOld has all that remains compared with the baseline, even what the change seems to explain.
	FindOld bool `json:"findOld,omitempty"`
	// Generate, when set, has the model write new files first.
	Generate *Generation `json:"generate,omitempty"`
}

// A Generation asks for new code.
type Generation struct {
	Requirement string `json:"requirement"`
	// Files are the paths to write, in the project. One that exists is an error, unless Replace is set.
	Files   []string `json:"files"`
	Replace bool     `json:"replace,omitempty"`
}

// A Verdict is what a patch did.
type Verdict string

// The verdicts. The last three are reached without a check.
const (
	Solved     Verdict = "solved"
	Progress   Verdict = "progress"
	NoChange   Verdict = "no_change"
	Regression Verdict = "regression"
	Refused    Verdict = "refused"
	Unusable   Verdict = "unusable"
	Repeat     Verdict = "repeat"
)

// A Diagnosis is a failure, boiled down by the model.
type Diagnosis struct {
	ErrorType  string `json:"errorType,omitempty"`
	Location   string `json:"location,omitempty"`
	RootCause  string `json:"rootCause,omitempty"`
	Suggestion string `json:"suggestion,omitempty"`
	Summary    string `json:"summary,omitempty"`
}

// An Attempt is one proposal of the model, and what became of it.
type Attempt struct {
	Number    int       `json:"number"`
	Diagnosis Diagnosis `json:"diagnosis"`
	// Diff is the proposal against the best state before it, and Key names the state that it led to.
	Diff    string  `json:"diff"`
	Key     string  `json:"key,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Feedback says what the patch did, or why it was not tried.
	Feedback string `json:"feedback"`
	// Log is the output of the checks that failed.
	Log string `json:"log,omitempty"`
}
