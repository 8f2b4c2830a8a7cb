package rules

import (
	"selfrepair/agent/internal/propose"
	"selfrepair/internal/problem"
)

// Offer turns choices into the loop's words.
func Offer(choices []Choice, goal []problem.Problem, origin propose.Origin) (offered []propose.Choice) {
	for _, choice := range choices {
		var converted propose.Choice
		for _, c := range choice {
			next := propose.Candidate{Edits: c.Patch.Edits(), Titles: c.Titles, Origin: origin}
			next.Cost, next.Doubts, next.Waits = c.Cost, c.Doubts, choice.removes()
			if c.margin > 0 && c.Cost >= 0 {
				next.Cost, next.Margin = sharedCost+c.behind, c.margin-1
			}
			for _, p := range goal {
				if _, touched := c.Patch.Find(p.Path); c.target == p.String() || c.target == "" && touched {
					next.Claims = append(next.Claims, p.ID())
				}
			}
			if len(next.Claims) == 0 {
				next.Claims = []problem.ID{goal[0].ID()}
			}
			converted = append(converted, next)
		}
		offered = append(offered, converted)
	}
	return offered
}
