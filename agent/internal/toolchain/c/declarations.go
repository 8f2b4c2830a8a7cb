package c

import (
	"fmt"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
)

// undeclare takes back one of a variable's two declarations: its place in a list, or its type before a value.
func undeclare(site *rules.Site) (moves []rules.Move) {
	tokens, second := site.Tokens, site.Index(site.Problem.Start)
	if second < 2 || second+2 >= len(tokens) || tokens[second].Kind != lex.Name {
		return nil
	}
	name, first := tokens[second].Text, second-1
	for first > 0 && (tokens[first].Text != name || lines.Of(site.Text, tokens[first].Start) != earlier(site)) {
		first--
	}
	for cost, i := range []int{second, first} {
		if i < 2 {
			continue
		}
		before, after := tokens[i-1], tokens[i+1]
		start, end := before.Start, tokens[i].End()
		switch {
		case before.Text == "," && (after.Text == "," || after.Text == ";"):
		case before.Kind == lex.Name && after.Text == ",":
			start, end = tokens[i].Start, tokens[i+2].Start
		case i == second && before.Kind == lex.Name && after.Text == "=" && tokens[i-2].Kind == lex.Mark:
			end = tokens[i].Start
		default:
			continue
		}
		title := fmt.Sprintf("do not declare %s in line %d", name, lines.Of(site.Text, start))
		move := site.Replace(title, start, end, "")
		move.Concern = policy.Guess.Says(
			"The patch leaves one of two variables named %s; both may have been meant.", name)
		move.Cost = cost
		moves = append(moves, move)
	}
	return moves
}

// earlier returns the line of the declaration that a site's clashes with, or 0.
func earlier(site *rules.Site) int {
	for _, at := range site.Problem.Related {
		if at.Path == site.Path {
			return at.Line
		}
	}
	return 0
}
