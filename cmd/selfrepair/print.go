package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// The terminal's styles.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// styled makes text safe to show, and colours it where a terminal will show it.
func styled(f *os.File, style, text string) string {
	text = lines.Plain(text)
	if style == "" || !isTerminal(f) || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func say(format string, args ...any) { sayIn("", format, args...) }

func sayIn(style, format string, args ...any) {
	fmt.Println(styled(os.Stdout, style, fmt.Sprintf(format, args...)))
}

func printJSON(value any) {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // only a closed pipe can fail it
}

// printDiff colours a diff on a terminal. Elsewhere it keeps every byte, so that the diff applies.
func printDiff(diff string) {
	if !isTerminal(os.Stdout) {
		fmt.Print(diff)
		return
	}
	for line := range strings.Lines(diff) {
		style := map[byte]string{'+': green, '-': red, '@': cyan}[line[0]]
		if strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			style = bold
		}
		sayIn(style, "%s", strings.TrimRight(line, "\r\n"))
	}
}

func printProblems(problems []problem.Problem, limit int) {
	for _, p := range problems[:min(len(problems), limit)] {
		first, rest, more := strings.Cut(strings.TrimSpace(p.Message), "\n")
		if p.Path != "" {
			first = fmt.Sprintf("%s: %s (%s)", p.Where(), first, p.Check)
		} else if !strings.HasPrefix(first, p.Check) {
			first = p.Check + ": " + first
		}
		if p.Preexisting {
			first += " [failed before]"
		}
		say("%s", first)
		if p.Path == "" && strings.Count(p.Detail, "\n") > 1 {
			rest, more = lines.Clip(strings.TrimSpace(p.Detail), 2000), true
		}
		if more {
			sayIn(faint, "    %s", strings.ReplaceAll(rest, "\n", "\n    "))
		}
	}
	if len(problems) > limit {
		say("and %d more; `selfrepair check` lists them all", len(problems)-limit)
	}
}

func printChecks(checks []problem.CheckResult) {
	var parts []string
	for _, c := range checks {
		text := c.Name + " " + strings.ReplaceAll(string(c.Status), "_", " ")
		var notes []string
		if c.TestCounts != nil {
			notes = append(notes, fmt.Sprintf("%d run, %d skipped", c.TestsRun, c.TestsSkipped))
		}
		if c.NotReached > 0 {
			notes = append(notes, fmt.Sprintf("%d not reached", c.NotReached))
		}
		if notes != nil {
			text += " (" + strings.Join(notes, ", ") + ")"
		}
		parts = append(parts, styled(os.Stdout, map[problem.Status]string{problem.Passed: green, problem.Failed: red}[c.Status], text))
	}
	if parts != nil {
		fmt.Println("Checks: " + strings.Join(parts, ", "))
	}
}

func printReport(report *problem.Report) {
	printWarnings(report.Warnings)
	printProblems(report.Problems, len(report.Problems))
	printChecks(report.Checks)
}

func printWarnings(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, styled(os.Stderr, yellow, "warning: "+warning))
	}
}

func printResult(r run.Result, dryRun bool) {
	printWarnings(r.Warnings)
	if r.Outcome == run.Error {
		fmt.Fprintln(os.Stderr, "selfrepair:", lines.Plain(r.Headline()))
		return
	}
	printDiff(r.Diff)
	sayIn(bold, "%s", r.Summary)
	printChecks(r.Checks)
	if r.Outcome != run.Cancelled {
		printProblems(r.Remaining, 10)
	}
	for _, doubt := range r.Doubts {
		sayIn(yellow, "Doubt: %s", doubt)
	}
	if r.Advice != "" {
		say("%s", r.Advice)
	}
	outcome := "Outcome: " + string(r.Outcome)
	if r.Reason != "" {
		outcome += " (" + string(r.Reason) + ")"
	}
	if r.ModelCalls > 0 {
		outcome += fmt.Sprintf(", attempts: %d, tokens: %d", r.Attempts, r.Tokens.Total())
	}
	switch {
	case r.Applied:
		outcome += ". Applied; `selfrepair runs undo` takes it back."
	case r.Outcome == run.Cancelled:
	case r.Diff != "" && dryRun:
		outcome += ". Dry run, so no file was changed."
	case r.Diff != "":
		outcome += ". Not applied; `selfrepair runs resume " + r.RunID + " --accept` writes it."
	}
	say("%s", outcome)
}
