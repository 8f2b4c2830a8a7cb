package shrink

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

func spread(hunks int) patch.Patch {
	c := patch.Change{Path: "a.go"}
	for i := range hunks {
		c.Before += fmt.Sprintf("old %d\nkept %d\n", i, i)
		c.After += fmt.Sprintf("new %d\nkept %d\n", i, i)
	}
	return patch.Of(c)
}

func TestHunks(t *testing.T) {
	for _, c := range []struct {
		hunks   int
		needed  []int
		maxRuns int
	}{
		{1, []int{0}, 0}, {2, []int{1}, 2}, {2, []int{0, 1}, 2}, {5, []int{0, 4}, 8},
		{40, []int{0}, maxRuns}, {40, []int{39}, maxRuns}, {4, []int{0, 1, 2, 3}, 6},
	} {
		best, runs := spread(c.hunks), 0
		err := shrinkFreely(best, func(part patch.Patch) (bool, error) {
			runs++
			enough := !slices.ContainsFunc(c.needed, func(i int) bool { return !strings.Contains(part[0].After, fmt.Sprintf("new %d\n", i)) })
			if enough {
				best = part
			}
			return enough, nil
		})
		if err != nil || best.Size() != len(c.needed) || runs > c.maxRuns {
			t.Errorf("%+v: %d hunks left after %d runs, error %v", c, best.Size(), runs, err)
		}
	}
}

func TestHunksIsBounded(t *testing.T) {
	runs := 0
	_ = shrinkFreely(spread(100), func(patch.Patch) (bool, error) { runs++; return false, nil })
	if runs != maxRuns {
		t.Errorf("%d runs, want %d", runs, maxRuns)
	}
	failure := errors.New("cancelled")
	if err := shrinkFreely(spread(2), func(patch.Patch) (bool, error) { return false, failure }); !errors.Is(err, failure) {
		t.Errorf("error = %v", err)
	}
}

func TestTidy(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"indentation", "{\n\ta()\n\tb()\n}\n", "{\n    a()\n    c()\n}\n", "{\n\ta()\n\tc()\n}\n"},
		{"spacing", "x := a + b\ny()\n", "x:=a+b\nz()\n", "x := a + b\nz()\n"},
		{"comments", "// Why.\na() // so\nb()\n", "a()\n// Fixed.\nc() // now right\n", "// Why.\na() // so\nc()\n"},
		{"comment on the changed line", "// Why.\na() // so\n", "b()\n", "// Why.\nb() // so\n"},
		{"blank lines", "a()\n\nb()\n", "\na()\nc()\n\n\n", "a()\n\nc()\n"},
		{"only churn", "a() // so\n", "  a()\n", "a() // so\n"},
		{"line ends", "a()\r\nb()\r\n", "a()\nc()\n", "a()\r\nc()\r\n"},
		{"no final newline", "a()\nb()", "a()\nc()\n", "a()\nc()"},
		{"appended after no final newline", "a()", "a()\nb()\n", "a()\nb()\n"},
		{"byte order mark", "\ufeffa()\nb()\n", "\ufeffa()\nc()\n", "\ufeffa()\nc()\n"},
		{"space in a string", "a(\"x y\")\n", "a(\"x  y\")\n", "a(\"x  y\")\n"},
		{"space in a raw string", "a(`\n x\n`)\n", "a(`\n\tx\n`)\n", "a(`\n\tx\n`)\n"},
		{"slashes in a string", "a(\"//x\")\n", "a(\"//y\")\n", "a(\"//y\")\n"},
		{"new block", "{\n\ta()\n\tb()\n}\nc()\n", "{\n\tif x {\n\t\ta()\n\t}\n\tb()\n}\nc()\n", "{\n\tif x {\n\t\ta()\n\t}\n\tb()\n}\nc()\n"},
		{"new code keeps its comment", "a()\n", "a()\n// Why.\nb()\n", "a()\n// Why.\nb()\n"},
		{"deletion", "a()\n// Next.\nb()\nc()\n", "a()\n// Next.\nc()\n", "a()\n// Next.\nc()\n"},
		{"deletion under a blank line", "a()\n\nb()\nc()\n", "a()\n\nc()\n", "a()\n\nc()\n"},
		{"insertion under a comment", "// Why.\nb()\n", "// Why.\na()\nb()\n", "// Why.\na()\nb()\n"},
		{"insertion under a blank line", "a()\n\nc()\n", "a()\n\nb()\nc()\n", "a()\n\nb()\nc()\n"},
		{"new paragraph", "a()\n\nc()\n", "a()\n\nb()\n\nc()\n", "a()\n\nb()\n\nc()\n"},
		{"comment between replaced lines", "a()\n// Why.\nb()\n", "c()\n// Why.\nd()\ne()\n", "c()\n// Why.\nd()\ne()\n"},
	} {
		got := c.before
		if tidy := Tidy(patch.Of(patch.Change{Path: "a.go", Before: c.before, After: c.after}), all.Toolchains); len(tidy) > 0 {
			got = tidy[0].After
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTidyLeavesUnknownLanguages(t *testing.T) {
	p := patch.Of(patch.Change{Path: "Makefile", Before: "all:\n  cc\n", After: "all:\n\tcc\n"})
	if got := Tidy(p, all.Toolchains); got.Key() != p.Key() {
		t.Errorf("got %v", got)
	}
}

func shrinkFreely(p patch.Patch, take func(patch.Patch) (bool, error)) error {
	return Search{Needed: func(patch.Change, patch.Edit) bool { return false }, Affordable: func() bool { return true }, Take: take}.Hunks(p)
}

func TestHunksThatAProblemExplainsAreNotTried(t *testing.T) {
	const before = "old(1)\n.\nx = old(2)\n.\nwrong\n.\nfine\n"
	whole := patch.Of(patch.Change{Path: "a", Before: before, After: "new(1)\n.\nx = new(2)\n.\nright\n.\nneedless\n"})
	var faults Faults
	faults.Add([]problem.Problem{{Path: "a", Line: 5}, {Path: "a", Line: 1, Facts: problem.Facts{Category: problem.UndefinedName, Symbol: "old"}}},
		func(string) (string, bool) { return before, true })
	var tried []string
	err := Search{Needed: faults.Explain, Affordable: func() bool { return true },
		Take: func(p patch.Patch) (bool, error) { tried = append(tried, p[0].After); return false, nil }}.Hunks(whole)
	if err != nil || !slices.Equal(tried, []string{"new(1)\n.\nx = new(2)\n.\nright\n.\nfine\n"}) {
		t.Errorf("tried %q: %v", tried, err)
	}
}

func TestAMoveIsNotCutInHalf(t *testing.T) {
	const moved = "func Parse() {}\n"
	whole := patch.Of(patch.Change{Path: "a", Before: "a\n" + moved, After: "a\n"}, patch.Change{Path: "b", Before: "b\n", After: "b\n" + moved})
	err := shrinkFreely(whole, func(p patch.Patch) (bool, error) { return true, fmt.Errorf("tried %v", p) })
	if err != nil {
		t.Error(err)
	}
}
