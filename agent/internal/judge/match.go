package judge

import (
	"slices"

	"selfrepair/internal/problem"
)

// Match finds the given problems, which an editor or an earlier check reported,
// in a fresh report. Those of another tool that no check can see are unseen.
// One of our own, which names one of our checks or none, is simply gone then.
func Match(given []problem.Problem, report *problem.Report) (open, unseen []problem.Problem) {
	chosen := map[int]bool{}
	// Working out a kind is slow, so it is done once for each problem and not for each pair.
	byPath, kinds := map[string][]int{}, make([]problem.Kind, len(report.Problems))
	for i, p := range report.Problems {
		byPath[p.Path], kinds[i] = append(byPath[p.Path], i), p.Kind()
	}
	for _, g := range given {
		nearest, kind := -1, g.Kind()
		var sameLine []int
		for _, i := range byPath[g.Path] {
			p := &report.Problems[i]
			if p.Line <= max(g.EndLine, g.Line) && g.Line <= max(p.EndLine, p.Line) {
				sameLine = append(sameLine, i)
			}
			same := kinds[i] == kind || p.Message == g.Message
			if same && (nearest < 0 || distance(g, *p) < distance(g, report.Problems[nearest])) {
				nearest = i
			}
		}
		ours := g.Check == "" || slices.ContainsFunc(report.Checks, func(c problem.CheckResult) bool { return c.Name == g.Check })
		switch {
		case nearest >= 0:
			chosen[nearest] = true
		case len(sameLine) > 0:
			for _, i := range sameLine {
				chosen[i] = true
			}
		case !ours:
			unseen = append(unseen, g)
		}
	}
	for i, p := range report.Problems {
		if chosen[i] {
			open = append(open, p)
		}
	}
	return open, unseen
}

func distance(a, b problem.Problem) int {
	return max(a.Line-b.Line, b.Line-a.Line)*1000 + max(a.Column-b.Column, b.Column-a.Column)
}
