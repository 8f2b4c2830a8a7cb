package preexisting

import (
	"testing"

	"selfrepair/internal/problem"
)

func TestATestFailsInTheSameWayOnlyWithTheSameValues(t *testing.T) {
	for _, c := range []struct {
		before, now string
		same        bool
	}{
		{"total = 100000, want 3", "total = 250000, want 3", false},
		{"got map[a:1], want map[a:3]", "got map[a:2], want map[a:3]", false},
		{"timeout = 5s, want 1s", "timeout = 9s, want 1s", false},
		{"mask = 0x1f, want 0", "mask = 0x2f, want 0", false},
		{"cart_test.go:12: nil at 0xc000012345 (0.01s)", "cart_test.go:19: nil at 0xc000054321 (0.20s)", true},
		{"open /tmp/TestLoad123456789/001/a", "open /tmp/TestLoad987654321/001/a", true},
		{"dial 127.0.0.1:40001 failed after 12ms", "dial 127.0.0.1:40777 failed after 9ms", true},
	} {
		before, now := problem.Problem{Test: "t", Message: c.before}, problem.Problem{Test: "t", Message: c.now}
		if same := wording(before) == wording(now); same != c.same {
			t.Errorf("%q and %q: the same is %v", c.before, c.now, same)
		}
	}
}
