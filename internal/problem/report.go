package problem

import (
	"fmt"
	"strings"
	"time"
)

// A Status is what became of a check or of a unit.
type Status string

// The statuses. Only a test can be Skipped.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	NotRun  Status = "not_run"
	Skipped Status = "skipped"
)

// A Unit is a package, file or test at one stage of one check.
type Unit struct {
	Check string
	Stage Stage
	Name  string
	Test  string
}

func (u Unit) String() string {
	if u.Test != "" {
		return u.Test
	}
	if u.Name == "" {
		return u.Check
	}
	return fmt.Sprintf("%s (%s)", u.Name, u.Check)
}

// Units records how far each unit got. One that is absent was not reached.
type Units map[Unit]Status

// A CheckResult is the outcome of one check.
type CheckResult struct {
	Name   string `json:"name"`
	Stage  Stage  `json:"stage"`
	Status Status `json:"status"`
	*TestCounts
	// NotReached counts the packages left out because they do not compile.
	NotReached int `json:"notReached,omitempty"`
	// Blocked is set for a check that was left out because code does not compile.
	Blocked bool `json:"-"`
	// Cut is set when the tool stopped before it had listed all of its problems.
	Cut bool `json:"-"`
	// StillRunning is set for a program that had not failed when its time was up.
	StillRunning bool `json:"-"`
	// Took is how long the check ran.
	Took time.Duration `json:"-"`
	// Log is the check's output, bounded, with the project's own paths.
	Log string `json:"-"`
}

// TestCounts is present in the result of a check that names its tests.
type TestCounts struct {
	TestsRun     int `json:"testsRun"`
	TestsSkipped int `json:"testsSkipped"`
}

// A Report is what one pass of the checks found.
type Report struct {
	Checks   []CheckResult `json:"checks"`
	Problems []Problem     `json:"problems"`
	Units    Units         `json:"-"`
	// Unchecked are the extensions of the source files that no check reads, where those are a real share of them all.
	Unchecked []string `json:"unchecked,omitempty"`
	// Warnings are about the pass itself, such as files left out of the copy.
	Warnings []string `json:"warnings,omitempty"`
}

// Green reports whether no check failed, and none lacked its tool.
func (r *Report) Green() bool {
	for _, c := range r.Checks {
		if c.Status == Failed {
			return false
		}
	}
	return len(r.Problems) == 0
}

// Names lists the checks that ended with a status, separated by commas.
func Names(checks []CheckResult, status Status) string {
	var names []string
	for _, c := range checks {
		if c.Status == status {
			names = append(names, c.Name)
		}
	}
	return strings.Join(names, ", ")
}
