package problem

import (
	"regexp"

	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// Numbers that stand alone are lines, addresses, timings and test values: they
// change while the problem stays.
var numbers = regexp.MustCompile(`\b(0x[0-9a-f]+|\d+(\.\d+)?[a-zµ]{0,2})\b`)

func (p Problem) kind() [4]string {
	switch {
	case p.Test != "":
		return [4]string{p.Check, p.Unit, p.Test}
	case p.Path == "":
		return [4]string{p.Check, p.Unit, "", p.Code}
	}
	return [4]string{p.Check, p.Path, p.Code, numbers.ReplaceAllString(lines.First(p.Message), "0")}
}

// Follow finds each problem of before in after, the findings once step was
// applied. The result holds its index there, or -1 for a problem that is gone.
func Follow(before, after []Problem, step patch.Patch) []int {
	shifts := map[string]patch.Shift{}
	for _, c := range step {
		shifts[c.Path] = c.Shift()
	}
	free := map[[4]string][]int{}
	for i, p := range after {
		free[p.kind()] = append(free[p.kind()], i)
	}
	found := make([]int, len(before))
	claim := func(i int, fits func(Problem) bool) {
		kind := before[i].kind()
		for n, j := range free[kind] {
			if fits(after[j]) {
				found[i] = j
				free[kind] = append(free[kind][:n], free[kind][n+1:]...)
				return
			}
		}
	}
	// Twins are told apart by their lines first. What is left has moved.
	for i, p := range before {
		found[i] = -1
		first, last := shifts[p.Path].Follow(p.Line)
		claim(i, func(q Problem) bool { return first <= q.Line && q.Line <= last })
	}
	for i := range before {
		if found[i] < 0 {
			claim(i, func(Problem) bool { return true })
		}
	}
	return found
}

// A Kind is equal for problems that say the same thing about the same file or
// test, on whatever line.
type Kind struct {
	path string
	says [4]string
}

// Kind returns p's kind.
func (p Problem) Kind() Kind {
	p.Unit = "" // a problem that came through an editor or a record has none
	return Kind{p.Path, p.kind()}
}
