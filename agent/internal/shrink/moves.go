package shrink

import (
	"strings"

	"selfrepair/internal/patch"
)

// shortestMoved is the fewest characters of a line that does not go in one place and come in another by chance.
const shortestMoved = 8

// movesIn returns a test for the hunks of a patch that are one end of a move. No check need miss the other end.
func movesIn(p patch.Patch) func(patch.Change, patch.Edit) bool {
	// each calls visit with the lines that a hunk gains or loses, and by how many times.
	each := func(c patch.Change, h patch.Edit, visit func(line string, gain int)) {
		gains := map[string]int{}
		for line := range strings.Lines(h.New) {
			gains[strings.TrimSpace(line)]++
		}
		for line := range strings.Lines(c.Before[h.Start:h.End]) {
			gains[strings.TrimSpace(line)]--
		}
		for line, gain := range gains {
			if gain != 0 && (len(line) >= shortestMoved || c.Created || c.Deleted) {
				visit(line, gain)
			}
		}
	}
	came, went := map[string]bool{}, map[string]bool{}
	for _, c := range p {
		for _, h := range c.Hunks() {
			each(c, h, func(line string, gain int) {
				came[line], went[line] = came[line] || gain > 0, went[line] || gain < 0
			})
		}
	}
	return func(c patch.Change, h patch.Edit) (moves bool) {
		each(c, h, func(line string, _ int) { moves = moves || line != "" && came[line] && went[line] })
		return moves
	}
}
