package node

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

var (
	unawaited = regexp.MustCompile(`'[^'\n]*Promise(?:Like)?<|forget to use 'await'`)
	// awaitedName matches the await of a bare variable, and not of a call or a member.
	awaitedName = regexp.MustCompile(`\bawait ([\pL_$][\pL\d_$]*)\s*[^\pL\d_$\s.(<\[?]`)
)

// sourceAwaitCost puts the await where a promise is made before the language service's, which awaits each use of it.
const sourceAwaitCost = -5

// awaits offers, for each error that is about a promise, to await the call that gave a name on its line its value.
func awaits(in rules.Input) (choices []rules.Choice) {
	for _, p := range in.Goal {
		text, ok := in.Tree.Read(p.Path)
		if !ok || !strings.HasPrefix(p.Code, "TS") || !unawaited.MatchString(p.Message) || len(choices) == maxFixed {
			continue
		}
		var choice rules.Choice
		for rank, at := range promiseSources(text, p) {
			choice = append(choice, rules.Candidate{
				Patch:  patch.Of(patch.Change{Path: p.Path, Before: text, After: text[:at] + "await " + text[at:]}),
				Titles: []string{"await " + lines.Clip(lines.First(text[at:]), 60)},
				Cost:   sourceAwaitCost + rank,
			})
		}
		if choice = choice.Sorted(); len(choice) > 0 {
			choices = append(choices, choice.For(p))
		}
	}
	return choices
}

// promiseSources returns the offsets of up to two calls whose values reach a problem: by the
// names in its range, then the owner of a member there, then an assignment later on its line.
func promiseSources(text string, p problem.Problem) (offsets []int) {
	code := syntax.Code(text)
	first := len(lex.Between(code, 0, p.Start))
	_, lineEnd := lines.Span(text, p.Line)
	suspects := slices.Clone(lex.Between(code, p.Start, p.End))
	member := first > 1 && strings.HasSuffix(code[first-1].Text, ".")
	if member {
		owner := first - 2
		if owner > 0 && code[owner].Text == "?" {
			owner--
		}
		suspects = []lex.Token{code[owner]}
	}
	var assignments []int
	// A range that is followed by "=" is what is being given the promise: a variable, or part of a pattern.
	for i := first; !member && i < len(code) && code[i].Start < lineEnd && !slices.Contains([]string{"(", ")", ";"}, code[i].Text); i++ {
		if code[i].Text == "=" {
			assignments, suspects = []int{i}, nil
			break
		}
	}
	for _, name := range suspects {
		assignments = append(assignments, lastAssignment(code[:first], name.Text))
	}
	for _, at := range assignments {
		if at >= 0 && startsCall(code[at+1:]) && !slices.Contains(offsets, code[at+1].Start) {
			offsets = append(offsets, code[at+1].Start)
		}
	}
	return offsets[:min(len(offsets), 2)]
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
		case t.Text == "(" || t.Text == "<":
			return i > 0
		case slices.Contains([]string{"await", "async", "function"}, t.Text), t.Kind != lex.Name && strings.Trim(t.Text, ".?!#") != "":
			return false
		}
	}
	return false
}

// awaitDoubt objects to awaiting one use of a variable that the file assigns: more often the await was meant there.
func awaitDoubt(step patch.Patch) []string {
	for _, c := range step {
		for _, m := range awaitedName.FindAllStringSubmatch(c.After, -1) {
			if strings.Count(c.After, m[0]) > strings.Count(c.Before, m[0]) && lastAssignment(syntax.Code(c.Before), m[1]) >= 0 {
				return []string{"The await may have been meant where " + m[1] + " gets its value."}
			}
		}
	}
	return nil
}
