package c

import (
	"regexp"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
)

var branchLine = regexp.MustCompile(`(?m)^\x{feff}?[ \t]*#[ \t]*(if|el|endif)`)

// conditional finds each branch of the preprocessor's conditions.
func conditional(_ *shadow.Tree, f *rules.File) (regions []toolchain.Region) {
	var open []int
	for _, m := range branchLine.FindAllStringSubmatchIndex(f.Text, -1) {
		word := f.Text[m[2]:m[3]]
		if last := len(open) - 1; word != "if" && last >= 0 {
			regions, open = append(regions, toolchain.Region{Start: open[last], End: m[0]}), open[:last]
		}
		if word != "endif" {
			open = append(open, m[0])
		}
	}
	return regions
}
