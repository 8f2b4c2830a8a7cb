package problem

import (
	"slices"
	"testing"

	"selfrepair/internal/patch"
)

func TestSetPosition(t *testing.T) {
	const text = "\tgröße := \"a b\" + x\r\n\"open"
	for at, want := range map[[2]int]string{
		{1, 0}: `größe := "a b" + x`, {1, 2}: "größe", {1, 13}: `"a b"`, {1, 19}: "+", {1, 99}: "", {2, 1}: `"`, {9, 1}: "",
	} {
		var p Problem
		if p.SetPosition(text, at[0], at[1]); text[p.Start:p.End] != want {
			t.Errorf("%v covers %q, want %q", at, text[p.Start:p.End], want)
		}
	}
}

func TestFollowTellsTwinsApart(t *testing.T) {
	at := func(line int) Problem { return Problem{Path: "a", Line: line, Message: "undefined: x"} }
	step := patch.Of(patch.Change{Path: "a", Before: "x\n-\nx\n", After: "new\ny\n-\nx\n"})
	if got := Follow([]Problem{at(1), at(3)}, []Problem{at(4)}, step.Shifts(), nil); !slices.Equal(got, []int{-1, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestEachProblemIsFollowedToItsOwnPlaceInTheList(t *testing.T) {
	all := []Problem{{Path: "a", Line: 1}, {Path: "b", Line: 1}, {Path: "b", Line: 2}, {Path: "c", Line: 1}}
	if got := Follow(all[1:], all, nil, nil); !slices.Equal(got, []int{1, 2, 3}) {
		t.Errorf("got %v", got)
	}
}
