package problem

import (
	"regexp"
	"slices"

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

// Follow finds each problem of before in after, the findings once a step moved
// the lines. The result holds its index there, or -1 for a problem that is gone.
//
// A tool that cuts its list shows the next problems once the first are gone, and
// they may read the same. unlisted, which may be nil, says which of after may be such.
func Follow(before, after []Problem, shifts map[string]patch.Shift, unlisted func(Problem) bool) []int {
	free := map[[4]string][]int{}
	for i, p := range after {
		kind := p.kind()
		free[kind] = append(free[kind], i)
	}
	found, kinds := make([]int, len(before)), make([][4]string, len(before))
	claim := func(i int, fits func(*Problem) bool) {
		twins := free[kinds[i]]
		if n := slices.IndexFunc(twins, func(j int) bool { return fits(&after[j]) }); n >= 0 {
			found[i] = twins[n]
			free[kinds[i]] = slices.Delete(twins, n, n+1)
		}
	}
	// Twins are told apart by their lines first. What is left has moved.
	for i, p := range before {
		found[i], kinds[i] = -1, p.kind()
		first, last := shifts[p.Path].Follow(p.Line)
		claim(i, func(q *Problem) bool { return first <= q.Line && q.Line <= last })
	}
	for i := range before {
		if found[i] < 0 {
			claim(i, func(q *Problem) bool { return unlisted == nil || !unlisted(*q) })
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
