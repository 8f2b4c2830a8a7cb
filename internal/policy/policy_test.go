package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

func TestADoubtHoldsWhileWhatRaisedItIsInThePatch(t *testing.T) {
	concerns := []Concern{{Kind: ServesTest, Path: "a.go", Added: "42"}}
	for after, want := range map[string]int{"return 42": 1, "return n + 1": 0, "return n": 0} {
		if got := Doubts(concerns, patch.Of(patch.Change{Path: "a.go", Before: "return n", After: after})); len(got) != want {
			t.Errorf("%q has the doubts %q", after, got)
		}
	}
}

func TestTheManualShowsTheTable(t *testing.T) {
	grades := [...]string{Sure: "sure", Doubted: "doubted", Refused: "refused"}
	var want strings.Builder
	for _, row := range table[1:] {
		explained := grades[row.explained]
		if row.explained == row.grade {
			explained = ""
		}
		fmt.Fprintf(&want, "| %s | %s | %s |\n", row.what, grades[row.grade], explained)
	}
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "policy.md"))
	if err != nil || !strings.Contains(string(manual), "|---|---|---|\n"+want.String()+"\n") {
		t.Errorf("docs/policy.md (%v) must have these rows:\n%s", err, &want)
	}
}
