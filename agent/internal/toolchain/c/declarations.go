package c

import (
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/policy"
)

// undeclare takes back the second declaration of a variable: its place in a list, or its type before a value.
func undeclare(site *rules.Site) []rules.Move {
	tokens, i := site.Tokens, site.Index(site.Problem.Start)
	if i < 2 || i+2 >= len(tokens) || tokens[i].Kind != lex.Name {
		return nil
	}
	before, name, after := tokens[i-1], tokens[i], tokens[i+1]
	start, end := before.Start, name.End()
	switch {
	case before.Text == "," && (after.Text == "," || after.Text == ";"):
	case before.Kind == lex.Name && after.Text == ",":
		start, end = name.Start, tokens[i+2].Start
	case before.Kind == lex.Name && after.Text == "=" && tokens[i-2].Kind == lex.Mark:
		end = name.Start
	default:
		return nil
	}
	move := site.Replace("declare "+name.Text+" only once", start, end, "")
	move.Concern = policy.Guess.Says("The patch makes one variable of two named %s; two may have been meant.", name.Text)
	return []rules.Move{move}
}

// zero takes the letter o, where nothing declares it, for the digit on the key above.
func zero(site *rules.Site) []rules.Move {
	if site.Name.Text != "o" && site.Name.Text != "O" {
		return nil
	}
	move := site.Replace(site.Name.Text+" → 0", site.Name.Start, site.Name.End(), "0")
	move.Concern = policy.Guess.Says("The patch takes %s for a zero; it may be a name that is not declared yet.", site.Name.Text)
	return []rules.Move{move}
}
