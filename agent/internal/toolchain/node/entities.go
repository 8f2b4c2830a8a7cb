package node

import (
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
)

var entities = map[byte]string{'\'': "&apos;", '"': "&quot;", '>': "&gt;"}

// entityMoves escapes a mark in markup's text that a check does not allow there. The page shows the same.
func entityMoves(site *rules.Site) []rules.Move {
	p, at := site.Problem, site.Index(site.Problem.Start+1)-1
	if at < 0 || p.Start >= len(site.Text) || site.Tokens[at].Kind != lex.Text || entities[site.Text[p.Start]] == "" {
		return nil
	}
	mark, text := site.Text[p.Start], site.Tokens[at]
	spaced := strings.Contains(" "+text.Text+" ", " > ") && !strings.HasSuffix(site.Text[:p.Start], ">")
	switch {
	case mark == '>' && rules.Unparsed(p) && strings.HasSuffix(site.Text[:p.Start], ">"):
		move := doubted(site.Replace("remove >", p.Start, p.Start+1, ""), "The > may be one too many, or text to show as &gt;.")
		move.Cost = rules.EvidentCost
		return []rules.Move{move}
	case strings.Contains(p.Code, "no-unescaped-entities"),
		mark == '>' && rules.Unparsed(p) && (spaced || strings.HasSuffix(site.Text[:p.Start], "-")):
		move := site.Replace(string(mark)+" → "+entities[mark], p.Start, p.Start+1, entities[mark])
		move.Cost = rules.EvidentCost
		return []rules.Move{move}
	}
	return nil
}
