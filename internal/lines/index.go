package lines

import (
	"slices"
	"strings"

	"selfrepair/internal/memo"
)

// A reader asks for thousands of places in one file. Counting from its start for each would
// take quadratic time, so the long texts that were last asked about keep an index.
const (
	// nearLine and nearOffset are how far into a text counting is quicker than building one.
	nearLine   = 200
	nearOffset = 8 << 10
)

type measured struct {
	text string
	unit Unit
}

var index = memo.Recent(func(m measured) []int { return measure(m.text, m.unit) })

// starts returns how far into text each line starts.
func starts(text string, unit Unit) []int { return index(measured{text, unit}) }

func measure(text string, unit Unit) []int {
	if unit != Bytes {
		text = strings.TrimPrefix(text, BOM)
	}
	all, seen := make([]int, 1, strings.Count(text, "\n")+1), 0
	for line := range strings.SplitAfterSeq(text, "\n") {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		if unit == Bytes {
			seen += len(line)
		} else {
			for _, r := range line {
				seen += unit.width(r, seen)
			}
		}
		all = append(all, seen)
	}
	return all
}

// lineAt returns the index of the last start that is not past a position.
func lineAt(starts []int, position int) int {
	above, _ := slices.BinarySearch(starts, position+1)
	return above - 1
}
