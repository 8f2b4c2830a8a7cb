package typo

import (
	"slices"

	"selfrepair/agent/internal/lex"
)

// binding orders the operators on which all the languages agree, from the loosest.
var binding = map[string]int{
	"||": 1, "or": 1, "&&": 2, "and": 2,
	"==": 3, "!=": 3, "===": 3, "!==": 3, "<": 3, ">": 3, "<=": 3, ">=": 3,
	"+": 4, "-": 4, "*": 5, "/": 5, "%": 5,
}

// dropRespellings takes out the guesses that only spell the best one otherwise, and are no rivals of it:
// a comma for its semicolon, or the removal of a bracket whose pair would not change the meaning.
func (s *slip) dropRespellings(syntax lex.Syntax) {
	if len(s.kept) < 2 || len(s.own) > 0 || !s.kept[0].concern.Sure() {
		return
	}
	best := s.kept[0]
	meaning := func(g guess) []string { return withoutIdlePairs(syntax.Code(splice(s.text, g.Edit))) }
	s.kept = slices.DeleteFunc(s.kept, func(g guess) bool {
		return best.New == ";" && g.New == "," && g.Start == best.Start && g.End == best.End ||
			best.New == ")" && !g.concern.Sure() && s.text[g.Start:g.End] == "(" &&
				slices.Equal(meaning(g), meaning(best))
	})
}

// withoutIdlePairs returns the texts of tokens, but for the round brackets that group what binds tighter anyway.
func withoutIdlePairs(tokens []lex.Token) []string {
	type pair struct{ open, loosest int }
	const operand = 6
	texts, stack := lex.Texts(tokens), []pair{{0, 0}}
	for i, t := range tokens {
		top := &stack[len(stack)-1]
		switch {
		case lex.Nesting(t) > 0:
			stack = append(stack, pair{i, operand})
		case lex.Nesting(t) < 0 && len(stack) > 1:
			if t.Text == ")" && top.open > 0 && i+1 < len(tokens) &&
				looser(tokens[top.open-1].Text, "(", top.loosest) && looser(tokens[i+1].Text, ")", top.loosest) {
				texts[top.open], texts[i] = "", ""
			}
			stack = stack[:len(stack)-1]
		case binding[t.Text] > 0 || t.Kind == lex.Mark && t.Text != "." && t.Text != "->":
			top.loosest = min(top.loosest, binding[t.Text])
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// looser reports whether a pair's neighbour is another bracket like its own, or binds less tightly than its contents.
func looser(neighbour, bracket string, inside int) bool {
	own := binding[neighbour]
	return inside > 0 && (neighbour == bracket || own > 0 && (own < inside || own == inside && own < binding["=="]))
}
