package c

import (
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/policy"
)

// comma takes a full stop after a string, which has no members, for the comma on the key beside it.
func comma(site *rules.Site) []rules.Move {
	i := site.Index(site.Name.Start)
	if i < 2 || site.Tokens[i-1].Text != "." || site.Tokens[i-2].Kind != lex.String {
		return nil
	}
	return []rules.Move{site.Replace(". → ,", site.Tokens[i-1].Start, site.Tokens[i-1].End(), ",")}
}

// zero takes the letter o, where nothing declares it, for the digit on the key above.
func zero(site *rules.Site) []rules.Move {
	if site.Name.Text != "o" && site.Name.Text != "O" {
		return nil
	}
	move := site.Replace(site.Name.Text+" → 0", site.Name.Start, site.Name.End(), "0")
	move.Concern = policy.Guess.Says(
		"The patch takes %s for a zero; it may be a name that is not declared yet.", site.Name.Text)
	return []rules.Move{move}
}
