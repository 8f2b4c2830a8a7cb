package server

import (
	"errors"
	"slices"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// escapeLinks makes text from a tool, a model or a file name safe in a message: VS
// Code would turn "[label](command:…)" into a link that runs a command.
func escapeLinks(text string) string { return strings.ReplaceAll(lines.Plain(text), "](", "] (") }

func escapeAll(texts []string) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = escapeLinks(text)
	}
	return all
}

// escapeError is for an error in a response, whose message editors show as it is.
func escapeError(err error) error {
	if err == nil || escapeLinks(err.Error()) == err.Error() {
		return err
	}
	return errors.New(escapeLinks(err.Error()))
}

// escapeResult changes the prose of a result. Its paths and its diff must stay exact.
func escapeResult(r run.Result) run.Result {
	r.Summary, r.Advice, r.Doubts, r.Warnings = escapeLinks(r.Summary), escapeLinks(r.Advice), escapeAll(r.Doubts), escapeAll(r.Warnings)
	r.Checks, r.Remaining = escapeChecks(r.Checks), escapeProblems(r.Remaining)
	return r
}

func escapeReport(r problem.Report) *problem.Report {
	r.Checks, r.Problems, r.Warnings = escapeChecks(r.Checks), escapeProblems(r.Problems), escapeAll(r.Warnings)
	return &r
}

func escapeChecks(checks []problem.CheckResult) []problem.CheckResult {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].Name = escapeLinks(checks[i].Name)
	}
	return checks
}

func escapeProblems(problems []problem.Problem) []problem.Problem {
	problems = slices.Clone(problems)
	for i := range problems {
		p := &problems[i]
		p.Check, p.Code, p.Message = escapeLinks(p.Check), escapeLinks(p.Code), escapeLinks(p.Message)
	}
	return problems
}
