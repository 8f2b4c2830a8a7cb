// Package suggested offers the fixes that the tools themselves attach to their findings,
// and those of the editor's other language servers.
package suggested

import (
	"context"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

// A Proposer needs nothing of the project: the problems carry the fixes.
type Proposer struct{}

// Propose implements propose.Proposer.
func (Proposer) Propose(ctx context.Context, in propose.Input) (choices []propose.Choice, err error) {
	read := rules.Reader(in.Tree)
	for _, p := range rules.Triage(in.Problems, read) {
		var choice propose.Choice
		for _, move := range rules.Sort(rules.Suggested(p.Problem, read)) {
			if move.Meant != "" && !quoted(p.Problem, read(p.Path)) {
				continue // package typo offers it, once it has asked whether the name is a typo at all
			}
			choice = append(choice, candidate(p, move))
		}
		if len(choice) > 0 {
			choices = append(choices, choice)
		}
	}
	return choices, ctx.Err()
}

func candidate(p rules.Open, move rules.Move) propose.Candidate {
	return propose.Candidate{Edits: move.Edits, Titles: []string{move.Title}, Claims: []problem.ID{p.ID()},
		Evidence: propose.Evidence{Origin: propose.Tool, Cost: move.Cost, Waits: p.MayCascade, Concern: move.Concern}}
}

// quoted reports whether a problem is about a string, such as a module's path. Package typo looks only at names.
func quoted(p problem.Problem, text string) bool {
	return p.Start < len(text) && (text[p.Start] == '"' || text[p.Start] == '\'')
}
