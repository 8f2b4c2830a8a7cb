package rules

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// Unlikely returns what speaks against a token edit whose result is legal, but not as people write.
func (f *File) Unlikely(e patch.Edit) policy.Concern {
	i, j := f.Index(e.Start), f.Index(e.End)
	if i == 0 {
		return policy.Concern{}
	}
	before, after := f.Tokens[i-1].Text, f.textAt(j)
	rest, _, _ := strings.Cut(f.Text[e.End:], "\n")
	switch added := strings.TrimSpace(e.New); {
	case added == ";" && after == ")" && before != ";":
		return policy.Guess.Says("The patch leaves a loop with no step.")
	case added == ";" && before == ";" && after != ")" && f.textAt(i-2) != "(":
		return policy.Guess.Says("The patch leaves a loop with no condition.")
	case added == ";" && before == ")" && f.endsHeader(i-1), added == "}" && before == "{" && after != "" &&
		f.Tokens[j].Kind == lex.Name && f.Tokens[j].Start < e.End+len(rest):
		return policy.Guess.Says("The patch leaves a block with nothing in it.")
	case added == "," && j < len(f.Tokens) && f.Tokens[j].Kind == lex.String && len(before) <= 2 &&
		f.Tokens[i-1].End() == f.Tokens[j].Start && strings.Trim(before, "bfruBFRU") == "":
		return policy.Guess.Says("The patch parts a string from its prefix.")
	case added == "," && after == "(" && f.Tokens[i-1].Kind == lex.Name && f.Tokens[i-1].End() == f.Tokens[j].Start:
		return policy.Guess.Says("The patch parts %s from what reads as its arguments.", before)
	case (added == ")" || added == "]") && e.New == added && before == "," && f.Tokens[i-1].End() == e.Start &&
		strings.TrimSpace(rest) == "" && f.textAt(j) != added:
		return policy.Guess.Says("The patch closes a list that may not be finished.")
	}
	return policy.Concern{}
}

func (f *File) textAt(i int) string {
	if i < 0 || i >= len(f.Tokens) {
		return ""
	}
	return f.Tokens[i].Text
}

// endsHeader reports whether a closing bracket ends the head of a branch or a loop, which needs a body.
func (f *File) endsHeader(i int) bool {
	for depth := -1; depth < 0 && i > 0; depth += lex.Nesting(f.Tokens[i]) {
		i--
	}
	word := f.textAt(i - 1)
	return slices.Contains([]string{"if", "else", "for", "switch"}, word) ||
		word == "while" && !slices.ContainsFunc(f.Tokens[:i], func(t lex.Token) bool { return t.Text == "do" })
}

// Comparisons turns "=" into "==" in the problem's line: all that stand in brackets, and each by itself.
func (s *Site) Comparisons() (moves []Move) {
	var inner []patch.Edit
	depth, tested, valued := 0, false, false
	for _, t := range s.Line() {
		if t.Text != "{" && t.Text != "}" {
			depth += lex.Nesting(t)
		}
		if t.Text == "=" {
			e := patch.Edit{Start: t.Start, End: t.End(), New: "=="}
			move := s.Move("= → ==", e)
			if depth > 0 && tested {
				inner = append(inner, e)
			} else if !valued && !tested {
				move.Concern = policy.Guess.Says("The patch makes a comparison of what reads as an assignment.")
			}
			moves = append(moves, move)
		}
		valued = valued && t.Text != ":" || t.Text == "=" || t.Text == "return"
		tested = tested && t.Text != ";" || slices.Contains([]string{"if", "while", "assert", "&&", "||"}, t.Text) ||
			t.Text == ";" && depth > 0
	}
	if len(inner) > 1 {
		all := s.Move("= → == throughout the condition", inner...)
		all.Concern, all.Cost = policy.Guess.Says("Of several = in one condition, some may be meant to assign."), -1
		moves = append(moves, all)
	}
	return moves
}
