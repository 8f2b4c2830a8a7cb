package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// printScores writes a Markdown table for each language: a row for each kind of slip, and a column for each tool.
// With -peer-n a peer has fewer slips than selfrepair.
func printScores(w io.Writer, trials []trial) {
	for _, l := range languages {
		own := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return t.language != l.name })
		var tools []string
		for _, t := range own {
			if !slices.Contains(tools, t.tool) {
				tools = append(tools, t.tool)
			}
		}
		if tools == nil {
			continue
		}
		_, _ = fmt.Fprintf(w, "\n| %s: restored / wrong / left | %s |\n|---|%s\n", l.name, strings.Join(tools, " | "), strings.Repeat("---|", len(tools)))
		row := func(title string, shares bool, in func(kind) bool) {
			cells := []string{title}
			for _, tool := range tools {
				var n [3]int
				for _, t := range own {
					if t.tool == tool && in(t.kind) {
						n[t.score]++
					}
				}
				total, cell := float64(n[0]+n[1]+n[2]), fmt.Sprintf("%d / %d / %d", n[0], n[1], n[2])
				if total == 0 && tool == self {
					return
				} else if shares && total > 0 {
					cell += fmt.Sprintf(" (%.1f%%, %.1f%%)", 100*float64(n[restored])/total, 100*float64(n[wrong])/total)
				}
				cells = append(cells, cell)
			}
			_, _ = fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
		}
		for i, k := range kinds {
			if i == len(singleKinds) {
				row("**all single slips**", true, func(k kind) bool { return !k.compound })
			}
			row(k.name, false, func(other kind) bool { return other.name == k.name })
		}
	}
}
