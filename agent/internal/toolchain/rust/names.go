package rust

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/spell"
)

// function returns the tokens of the outermost function around an offset, if there is one.
func function(tokens []lex.Token, offset int) []lex.Token {
	start, depth := -1, 0
	for i, t := range tokens {
		if start < 0 {
			if t.Start > offset {
				break
			} else if t.Text == "fn" && i+1 < len(tokens) && tokens[i+1].Kind == lex.Name {
				start = i
			}
		} else if depth += lex.Nesting(t); depth == 0 && (t.Text == "}" || t.Text == ";") {
			if t.Start >= offset {
				return tokens[start : i+1]
			}
			start = -1
		}
	}
	return nil
}

var declarers = strings.Fields("fn struct enum union trait type const static mod let mut for ref")

// binds reports whether a name in a function may be a parameter or part of a pattern.
func binds(body []lex.Token, i int) bool {
	if i+1 == len(body) {
		return false
	}
	if slices.Contains(declarers, body[i-1].Text) || body[i+1].Text == ":" && body[i-1].Text != "{" ||
		body[i-1].Text == "|" {
		return body[i-1].Text != "mut" || body[i-2].Text != "&"
	}
	for _, t := range body[i+1:] {
		if t.Text == "=" || t.Text == "=>" || t.Text == "in" || t.Text == "|" || t.Text == "if" {
			return !slices.Contains([]string{"(", "::", "{", ".", "["}, body[i+1].Text) && body[i-1].Text != ":"
		} else if t.Text == ";" || t.Text == "{" || t.Text == "." {
			break
		}
	}
	return false
}

// tieRespellings makes the names that are as near as the first its equals. rustc names only one of them.
func tieRespellings(site *rules.Site, moves []rules.Move) []rules.Move {
	if len(moves) == 0 || moves[0].Meant == "" || !moves[0].Concern.Sure() {
		return moves
	}
	best := spell.Cost(site.Name.Text, moves[0].Meant)
	for i, m := range moves {
		if cost, near := spell.Near(site.Name.Text, m.Meant); near && cost <= best+1 && m.Concern.Sure() &&
			moves[0].FromTool {
			moves[i].Cost = moves[0].Cost
		}
	}
	return rules.Sort(moves)
}

var capitalReceiver = regexp.MustCompile(`\bfn [^(]*\(&?(?:'\w+ )?(?:mut )?(Self)[,)]`)

// receivers respells a method's Self as self. Both are keywords, so the token search passes it over.
func receivers(site *rules.Site) []rules.Move {
	start, end := lines.Span(site.Text, site.Problem.Line)
	at := capitalReceiver.FindStringSubmatchIndex(site.Text[start:end])
	if at == nil {
		return nil
	}
	move := site.Respell("Self", start+at[2], "self")
	move.Cost = rules.EvidentCost
	return []rules.Move{move}
}
