package merge

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
)

// imports merges lines that each import one thing as a set: all that either side has added, less all that one has removed.
func (m *merger) imports(base, ours, theirs string) (string, bool) {
	was, sides := lines.Split(base), [][]string{lines.Split(ours), lines.Split(theirs)}
	var all []string
	for i, side := range sides {
		for _, line := range side {
			added := !slices.Contains(was, line)
			if (added || slices.Contains(sides[1-i], line)) && !slices.Contains(all, line) {
				all = append(all, line)
			}
		}
	}
	// Where both have put something in the place of one line, those are two opinions. So are two lines for one module.
	lacks := func(side int, line string) bool { return !slices.Contains(sides[side], line) }
	replaced := slices.ContainsFunc(was, func(line string) bool { return lacks(0, line) && lacks(1, line) })
	modules := map[string]bool{}
	for _, line := range all {
		if modules[module(line)] || replaced && (lacks(0, line) || lacks(1, line)) {
			return "", false
		}
		modules[module(line)] = true
	}
	if slices.IsSortedFunc(sides[0], byPath) && slices.IsSortedFunc(sides[1], byPath) {
		slices.SortStableFunc(all, byPath)
	}
	every := slices.Concat(was, sides[0], sides[1])
	return strings.Join(all, ""), m.isSource && !slices.ContainsFunc(every, func(line string) bool {
		return !toolchain.Matches(m.language.Import, lines.First(line)) || m.depth(line) != 0
	})
}

// module returns what a line imports from: the text from its first quote, or else its second word.
func module(line string) string {
	if at := strings.IndexAny(line, `"'<`); at >= 0 {
		return strings.TrimSpace(line[at:])
	}
	words := strings.Fields(line)
	return strings.Join(words[:min(len(words), 2)], " ")
}

func byPath(a, b string) int { return strings.Compare(module(a), module(b)) }
