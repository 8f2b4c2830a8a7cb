package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// A tally counts trials by their scores.
type tally [left + 1]int

func (n tally) total() int { return n[restored] + n[offered] + n[wrong] + n[left] }

func (n tally) String() string {
	return fmt.Sprintf("%d / %d / %d / %d", n[restored], n[offered], n[wrong], n[left])
}

func (n tally) shares() string {
	share := func(count int) float64 { return 100 * float64(count) / float64(max(n.total(), 1)) }
	return fmt.Sprintf("%s: of %d, %.1f%% right at the first offer, %.1f%% written unasked, %.2f%% wrong writes",
		n, n.total(), share(n[restored]+n[offered]), share(n[restored]), share(n[wrong]))
}

// printScores writes a Markdown table for each language: a row for each kind of slip, and a column for each tool.
// With -peer-n a peer has fewer slips than selfrepair.
func printScores(w io.Writer, trials []trial) {
	var labels []string
	for _, t := range trials {
		labels = append(labels, t.language)
	}
	for _, label := range slices.Compact(slices.Sorted(slices.Values(labels))) {
		own := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return t.language != label })
		var tools []string
		for _, t := range own {
			if !slices.Contains(tools, t.tool) {
				tools = append(tools, t.tool)
			}
		}
		_, _ = fmt.Fprintf(w, "\n| %s: restored / offered / wrong / left | %s |\n|---|%s\n",
			label, strings.Join(tools, " | "), strings.Repeat("---|", len(tools)))
		row := func(title string, cell func(tally) string, of ...kind) {
			cells := []string{title}
			for _, tool := range tools {
				var n tally
				for _, t := range own {
					if t.tool == tool && slices.ContainsFunc(of, func(k kind) bool { return k.name == t.kind.name }) {
						n[t.score]++
					}
				}
				if n.total() == 0 && tool == self {
					return
				}
				cells = append(cells, cell(n))
			}
			_, _ = fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
		}
		for _, k := range kinds {
			row(k.name, tally.String, k)
		}
		row("**all single slips**", tally.shares, slices.Concat(singleKinds, frontEndKinds)...)
		row("**real errors**", tally.shares, realError)
	}
}
