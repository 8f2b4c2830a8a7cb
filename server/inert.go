package server

import (
	"errors"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// inert makes text from a tool, a model or a file name safe in a message: VS
// Code would turn "[label](command:…)" into a link that runs a command.
func inert(text string) string { return strings.ReplaceAll(lines.Plain(text), "](", "] (") }

func inertAll(texts []string) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = inert(text)
	}
	return all
}

// inertError is for an error in a response, whose message editors show as it is.
func inertError(err error) error {
	if err == nil || inert(err.Error()) == err.Error() {
		return err
	}
	return errors.New(inert(err.Error()))
}

// inertResult changes the prose of a result. Its paths and its diff must stay exact.
func inertResult(r run.Result) run.Result {
	r.Summary, r.Advice, r.Doubts, r.Warnings = inert(r.Summary), inert(r.Advice), inertAll(r.Doubts), inertAll(r.Warnings)
	r.Checks, r.Remaining = inertChecks(r.Checks), inertProblems(r.Remaining)
	return r
}

func inertReport(r problem.Report) *problem.Report {
	r.Checks, r.Problems, r.Warnings = inertChecks(r.Checks), inertProblems(r.Problems), inertAll(r.Warnings)
	return &r
}

func inertChecks(checks []problem.CheckResult) []problem.CheckResult {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].Name = inert(checks[i].Name)
	}
	return checks
}

func inertProblems(problems []problem.Problem) []problem.Problem {
	problems = slices.Clone(problems)
	for i := range problems {
		p := &problems[i]
		p.Check, p.Code, p.Message = inert(p.Check), inert(p.Code), inert(p.Message)
	}
	return problems
}
