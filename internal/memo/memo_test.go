package memo

import "testing"

func TestEachKeyGetsItsOwnResultAndFewAreComputedAgain(t *testing.T) {
	calls := 0
	square := Recent(func(n int) int {
		calls++
		return n * n
	})
	for n := range 1000 {
		if key := n/100*3 + n%3; square(key) != key*key {
			t.Fatalf("square(%d) = %d", key, square(key))
		}
	}
	// A pool may drop what it holds at any time, and under the race detector it often does.
	if calls > 800 {
		t.Errorf("30 keys took %d calls", calls)
	}
}
