package policy

import (
	"testing"

	"selfrepair/internal/patch"
)

func TestADoubtHoldsWhileWhatRaisedItIsInThePatch(t *testing.T) {
	concerns := []Concern{{Kind: ServesTest, Path: "a.go", Added: "42"}}
	for after, want := range map[string]int{"return 42": 1, "return n + 1": 0, "return n": 0} {
		if got := Doubts(concerns, patch.Of(patch.Change{Path: "a.go", Before: "return n", After: after})); len(got) != want {
			t.Errorf("%q has the doubts %q", after, got)
		}
	}
}
