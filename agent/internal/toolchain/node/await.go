package node

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// sourceAwaitCost puts the await where a promise is made before the language service's, which awaits each use of it.
const sourceAwaitCost = rules.ToolCost - 5

// awaitMoves awaits the call that gave a name, in the line of an error about a promise, its value.
func awaitMoves(site *rules.Site) (moves []rules.Move) {
	if site.Problem.Category != problem.MissingAwait {
		return nil
	}
	for rank, at := range promiseSources(site.File, site.Problem) {
		move := site.Replace("await "+lines.Clip(lines.First(site.Text[at:]), 60), at, at, "await ")
		move.Cost = sourceAwaitCost + rank
		moves = append(moves, move)
	}
	return moves
}

// promiseSources returns the offsets of up to two calls whose values reach a problem.
func promiseSources(f *rules.File, p problem.Problem) (offsets []int) {
	text, code := f.Text, f.Tokens
	for _, from := range suspects(text, code, p) {
		_, end := lines.Span(text, lines.Of(text, code[from].Start))
		for _, at := range operandCalls(code[from+1:], end) {
			if !slices.Contains(offsets, at) {
				offsets = append(offsets, at)
			}
		}
	}
	return offsets[:min(len(offsets), 2)]
}

// suspects returns the index of the "=" or "(" before each expression that may have made a problem's promise.
func suspects(text string, code []lex.Token, p problem.Problem) (found []int) {
	first := len(lex.Between(code, 0, p.Start))
	value := lex.Between(code, p.Start, p.End)
	if first > 2 && strings.HasSuffix(code[first-1].Text, ".") {
		// The range is of a member, and the promise is its owner.
		if first -= 2; code[first].Text == "?" {
			first--
		}
		first = groupStart(code, first)
		value = code[first : first+1]
	} else {
		// A range that "=" follows is what is being given the promise: a variable, or part of a pattern.
		_, lineEnd := lines.Span(text, p.Line)
		for i := first; i < len(code) && code[i].Start < lineEnd &&
			!slices.Contains([]string{"(", ")", ";"}, code[i].Text); i++ {
			if code[i].Text == "=" {
				return []int{i}
			}
		}
	}
	if len(value) > 0 && value[0].Text == "(" && first < len(code) {
		return []int{first}
	}
	for _, name := range value {
		if at := lastAssignment(code[:first], name.Text); at >= 0 {
			found = append(found, at)
		}
	}
	return found
}

// groupStart returns the index of the "(" that a token closes, if the pair only groups,
// and otherwise that of the token.
func groupStart(code []lex.Token, at int) int {
	for i, depth := at, 0; i > 0 && code[at].Text == ")"; i-- {
		if depth += lex.Nesting(code[i]); depth == 0 {
			before := code[i-1]
			if before.Kind == lex.Name && !slices.Contains(keywords, before.Text) ||
				before.End() == code[i].Start && strings.Contains(")]>.", before.Text) {
				return at
			}
			return i
		}
	}
	return at
}

// operandCalls returns the offsets, before end, of the calls that may be an expression's
// value: the one that starts it, inside any brackets, and those after "?", ":", "??", "||" or "&&".
func operandCalls(code []lex.Token, end int) (offsets []int) {
	operand, depth := true, 0
	for i, t := range code {
		if t.Start >= end || depth < 0 || t.Text == ";" {
			break
		}
		if operand && startsCall(code[i:]) {
			offsets = append(offsets, t.Start)
		}
		depth += lex.Nesting(t)
		operand = operand && t.Text == "(" || depth == 0 && strings.Trim(t.Text, "?:|&") == ""
	}
	return offsets
}

// lastAssignment returns the index of the "=" that last gave a variable a value, or -1.
func lastAssignment(code []lex.Token, name string) int {
	for i := len(code) - 2; i > 0; i-- {
		if code[i].Kind == lex.Name && code[i].Text == name && code[i+1].Text == "=" && code[i-1].Text != "." {
			return i + 1
		}
	}
	return -1
}

// startsCall reports whether code starts with a call of a name or of a member, which "await" binds to whole.
func startsCall(code []lex.Token) bool {
	for i, t := range code {
		switch {
		case i == 0 && t.Kind != lex.Name:
			return false
		case t.Text == "(" || t.Text == "<":
			return i > 0
		case slices.Contains([]string{"await", "async", "function"}, t.Text), t.Kind != lex.Name &&
			strings.Trim(t.Text, ".?!#") != "",
			t.Text == "??", t.Text == "?" && i+1 < len(code) && code[i+1].Text != ".":
			return false
		}
	}
	return false
}

// awaitDoubt objects to awaiting a bracketed whole, or one use of a variable that the file
// assigns: more often a call was meant.
func awaitDoubt(f *rules.File, edits []patch.Edit) policy.Concern {
	for _, e := range edits {
		_, rest, awaits := strings.Cut(e.New, "await ")
		rest += lines.Text(f.Text[e.End:], 1) + "\n"
		if awaits && strings.HasPrefix(rest, "(") {
			return policy.Guess.Says("The await may have been meant inside the brackets.")
		}
		if m := bareName.FindStringSubmatch(rest); awaits && m != nil && lastAssignment(f.Tokens, m[1]) >= 0 {
			return policy.Guess.Says("The await may have been meant where %s gets its value.", m[1])
		}
	}
	return policy.Concern{}
}

// bareName matches a variable, and not a call or a member.
var bareName = regexp.MustCompile(`^([\pL_$][\pL\d_$]*)(\s*[^\pL\d_$\s.(<\[?]|\s*$)`)
