package typo

import (
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

// arityCost is for a call with a number of arguments that its name has nowhere else.
const arityCost = 12

// uncalled is the number of arguments of a name that has no list of them.
const uncalled = -1

// calls counts, for each name, its calls and declarations by their number of
// arguments. That tells f(g(a), b) from f(g(a, b)), which read and parse alike.
type calls map[string]map[int]int

// learnCalls counts the corpus, without the places that skip holds for.
func learnCalls(c *corpus, skip func(*rules.File, int) bool) calls {
	known := calls{}
	for _, f := range c.Files {
		eachCall(f.Tokens, func(name lex.Token, arguments int) {
			if !skip(f, name.Start) && !c.keywords[name.Text] {
				if known[name.Text] == nil {
					known[name.Text] = map[int]int{}
				}
				known[name.Text][arguments]++
			}
		})
	}
	return known
}

// cost charges for the unusual calls among those at the offsets that within holds for.
func (known calls) cost(tokens []lex.Token, within func(offset int) bool) (cost int) {
	eachCall(tokens, func(name lex.Token, arguments int) {
		ways := known[name.Text]
		if len(ways) == 1 && ways[uncalled] > 0 {
			return // an import or a variable says nothing of how it is called
		}
		if len(ways) > 0 && ways[arguments] == 0 && within(name.Start) {
			// A name that is called in many ways may be called in yet another.
			cost += arityCost / (len(ways) - min(ways[uncalled], 1))
		}
	})
	return cost
}

// skipShifted is skip for the text after an edit that made it longer by grown.
func skipShifted(skip func(int) bool, e patch.Edit, grown int) func(int) bool {
	return func(offset int) bool {
		if offset > e.Start {
			offset -= grown
		}
		return skip(offset)
	}
}

// eachCall visits each name, but for one whose list of arguments is never closed. A self that is
// declared is not counted, since calls do not pass it.
func eachCall(tokens []lex.Token, visit func(name lex.Token, arguments int)) {
	type list struct{ open, arguments int }
	var stack []list
	for i, t := range tokens {
		top := len(stack) - 1
		if t.Kind == lex.Name && (i+1 == len(tokens) || tokens[i+1].Text != "(") {
			visit(t, uncalled)
		}
		if top >= 0 && !isCloser(t.Text) && t.Text != "void" {
			first := i-1 == stack[top].open
			receiver := first && i > 2 && tokens[i-3].Text == "def" && (t.Text == "self" || t.Text == "cls")
			if first && !receiver || tokens[i-1].Text == "," {
				stack[top].arguments++
			}
		}
		if t.Kind == lex.Mark && closerOf[t.Text] != "" {
			stack = append(stack, list{open: i})
		} else if isCloser(t.Text) && top >= 0 {
			if open := stack[top].open; t.Text == ")" && tokens[open].Text == "(" && open > 0 &&
				tokens[open-1].Kind == lex.Name {
				visit(tokens[open-1], stack[top].arguments)
			}
			stack = stack[:top]
		}
	}
}
