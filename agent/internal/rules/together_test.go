package rules

import (
	"strings"
	"testing"

	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

func TestACompilersErrorsInOneFileAreCuredOneAtATime(t *testing.T) {
	const text = "one\nkept\ntwo\n"
	for stage, want := range map[problem.Stage]int{problem.Build: 2, problem.Lint: 3} {
		var choices []Choice
		for _, c := range [][2]string{{"a", "one"}, {"a", "two"}, {"b", "one"}} {
			step := patch.Of(patch.Change{Path: c[0], Before: text, After: strings.Replace(text, c[1], "cured", 1)})
			choices = append(choices, Choice{{Patch: step}}.For(problem.Problem{Path: c[0], Message: c[1], Stage: stage}))
		}
		if _, joined := Together(choices); joined != want {
			t.Errorf("at %s, %d were joined", stage, joined)
		}
	}
}
