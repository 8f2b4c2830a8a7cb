package mcp

import (
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// What a caller gets is bounded, whatever the project printed.
const (
	maxDiff      = 12 << 10
	maxLine      = 400
	maxItems     = 10
	maxProblems  = 30
	maxCheckList = 40
)

// A redactor takes the secrets out of a text. The caller is a model too, so it is shown none.
type redactor func(string) string

// brief makes a line of a text.
func (redact redactor) brief(text string) string {
	return lines.Clip(lines.First(redact(lines.Plain(text))), maxLine)
}

func (redact redactor) briefs(texts []string) []string {
	short := []string{}
	for _, text := range texts[:min(len(texts), maxItems)] {
		short = append(short, redact.brief(text))
	}
	return short
}

// few keeps the first problems, each in one line, and adds a warning for the rest.
func (redact redactor) few(all []problem.Problem, limit int, warnings *[]string) []problem.Problem {
	kept := append([]problem.Problem{}, all[:min(len(all), limit)]...)
	for i := range kept {
		kept[i].Message, kept[i].Test = redact.brief(kept[i].Message), redact.brief(kept[i].Test)
	}
	if len(all) > limit {
		*warnings = append(*warnings, fmt.Sprintf("%d more problems are not listed", len(all)-limit))
	}
	return kept
}

// fewChecks leaves out, of very many checks, some that did not fail.
func fewChecks(all []problem.CheckResult) []problem.CheckResult {
	extra := len(all) - maxCheckList
	kept := slices.DeleteFunc(slices.Clone(all), func(c problem.CheckResult) bool {
		if c.Status != problem.Failed {
			extra--
		}
		return c.Status != problem.Failed && extra >= 0
	})
	return kept[:min(len(kept), maxCheckList)]
}

func describe(text *strings.Builder, problems []problem.Problem, warnings []string) {
	for _, p := range problems {
		fmt.Fprintf(text, "%s\n", p)
	}
	for _, warning := range warnings {
		fmt.Fprintf(text, "Warning: %s\n", warning)
	}
}

func (redact redactor) resultOf(r run.Result) (*sdk.CallToolResult, run.Done) {
	done := run.Done{Result: r, Success: r.Success()}
	done.Summary, done.Advice, done.Doubts, done.Warnings = redact.brief(r.Summary), lines.Clip(redact(r.Advice), 2*maxLine), redact.briefs(r.Doubts), redact.briefs(r.Warnings)
	done.Checks, done.Remaining = fewChecks(r.Checks), redact.few(r.Remaining, maxItems, &done.Warnings)
	if done.Diff = redact(r.Diff); len(done.Diff) > maxDiff {
		done.Diff = done.Diff[:strings.LastIndexByte(done.Diff[:maxDiff], '\n')+1]
		done.Warnings = append(done.Warnings, fmt.Sprintf("the diff is cut short; `selfrepair runs show %s` has all of it", r.RunID))
	}

	var text strings.Builder
	fmt.Fprintf(&text, "%s\nOutcome: %s. Applied: %t.\n", done.Summary, strings.TrimSpace(string(r.Outcome)+" "+string(r.Reason)), r.Applied)
	for _, doubt := range done.Doubts {
		fmt.Fprintf(&text, "Doubt: %s\n", doubt)
	}
	describe(&text, done.Remaining, done.Warnings)
	if done.Advice != "" {
		text.WriteString(done.Advice + "\n")
	}
	text.WriteString(done.Diff)
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text.String()}}, IsError: r.Outcome == run.Error}, done
}

func (redact redactor) reportOf(r *problem.Report) (*sdk.CallToolResult, checked) {
	out := checked{Report: problem.Report{Checks: fewChecks(r.Checks), Warnings: redact.briefs(r.Warnings)}, Success: r.Green()}
	out.Unchecked = r.Unchecked
	out.Problems = redact.few(r.Problems, maxProblems, &out.Warnings)
	var text strings.Builder
	for _, c := range out.Checks {
		fmt.Fprintf(&text, "%s: %s\n", c.Name, c.Status)
	}
	describe(&text, out.Problems, out.Warnings)
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text.String()}}}, out
}
