package hook

import (
	"fmt"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// What an agent gets is bounded, whatever the project printed.
const (
	maxCauses = 10
	maxLine   = 300
	maxDetail = 600
	maxDiff   = 2000
)

func (t turn) brief(text string, limit int) string {
	return lines.Clip(strings.Join(strings.Fields(t.redact(lines.Plain(text))), " "), limit)
}

// notice tells the person what was changed, and what fails still.
func (t turn) notice() string {
	var parts []string
	if t.fix.Applied {
		parts = append(parts, fmt.Sprintf("selfrepair fixed %s: %s. `selfrepair runs undo` takes it back.",
			t.brief(lines.Some(t.fix.Patch.Paths(), ", "), maxLine), t.brief(t.fix.Title, maxLine)))
	}
	if t.left.Reason == run.Environment || t.left.Reason == run.Flaky {
		return joined(append(parts, "selfrepair: "+t.brief(t.left.Advice, maxDetail)), " ")
	}
	for _, p := range t.left.Remaining {
		if !p.Preexisting {
			parts = append(parts, "selfrepair: the checks fail at "+t.brief(p.String(), maxLine))
			break
		}
	}
	return joined(parts, " ")
}

// work tells the agent what to mend, with a line for each cause.
func (t turn) work(root string, broken []problem.Problem) string {
	var text strings.Builder
	if t.fix.Applied {
		fmt.Fprintf(&text, "selfrepair has changed %s (%s). Read again what it changed before you edit it.\n",
			t.brief(lines.Some(t.fix.Patch.Paths(), ", "), maxLine), t.brief(t.fix.Title, maxLine))
	}
	fmt.Fprintf(&text, "The checks of %s fail. Fix these causes, or say why they should stay:\n", lines.Visible(root))
	causes := problem.ByCause(broken)
	for _, sites := range causes[:min(len(causes), maxCauses)] {
		text.WriteString("- " + t.cause(sites) + "\n")
	}
	if more := len(causes) - maxCauses; more > 0 {
		fmt.Fprintf(&text, "and %d more; `selfrepair check` lists them all\n", more)
	}
	if !t.fix.Applied && len(t.fix.Doubts) > 0 && len(t.fix.Diff) <= maxDiff {
		fmt.Fprintf(&text, "This patch helps, but was not applied. %s\n%s",
			t.brief(t.fix.Doubts[0], maxLine), t.redact(lines.Plain(t.fix.Diff)))
	}
	return strings.TrimSpace(text.String())
}

func (t turn) cause(sites []problem.Problem) string {
	p := sites[0]
	line := t.brief(p.Where()+": "+p.Message, maxLine)
	if p.Path == "" && p.Detail != "" {
		line = t.brief(p.Check+": "+p.Detail, maxDetail)
	}
	if p.Test != "" && !strings.Contains(line, p.Test) {
		line += " (in " + t.brief(p.Test, maxLine) + ")"
	}
	var others []string
	for _, other := range sites[1:] {
		others = append(others, other.Where())
	}
	if others != nil {
		line += " (also at " + t.brief(lines.Some(others, ", "), maxLine) + ")"
	}
	return line
}
