package guard

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var (
	// trivialWord matches the words of a body that computes nothing.
	trivialWord = regexp.MustCompile(`^(return|nil|null|nullptr|NULL|None|undefined|true|false|True|False|pass|_|Ok|Default|default|string|int|byte|void|map|any|error|bool|float64)$`)
	stub        = regexp.MustCompile(`^(panic|todo|unimplemented|raise|throw|abort)$`)
)

// idle reports whether a function body does no work: it returns constants or gives up.
func idle(body []lex.Token) bool {
	for i, t := range body {
		literalType := i+2 < len(body) && body[i+1].Text == "{" && body[i+2].Text == "}"
		if t.Kind == lex.Name && !trivialWord.MatchString(t.Text) && !literalType {
			return stub.MatchString(t.Text)
		}
	}
	return true
}

func names(tokens []lex.Token) (n int) {
	for _, t := range tokens {
		if t.Kind == lex.Name && !trivialWord.MatchString(t.Text) {
			n++
		}
	}
	return n
}

// gutting finds a function that the change empties, or deletes with its problem.
func (r *review) gutting() string {
	after := r.language.Definitions(r.After)
	shift := r.Shift()
	for _, was := range r.language.Definitions(r.Before) {
		body := r.language.Body(r.Before, was)
		if idle(body) {
			continue
		}
		first, last := shift.Follow(was.First)
		i := slices.IndexFunc(after, func(d toolchain.Definition) bool { return d.Name == was.Name && first <= d.First && d.First <= last })
		if i < 0 {
			continue
		}
		now := r.language.Body(r.After, after[i])
		// A body with a single name, and no call, may really be a misspelt constant.
		emptied := idle(now) && (names(body) > 1 || len(called(body)) > 0)
		// One that drops its inputs, and all that it called, computes something else.
		deaf := uses(body, r.inputs(r.Before, was)) && !uses(now, r.inputs(r.After, after[i])) && !uses(now, called(body))
		// A quote that is put back turns what looked like code into a string, and takes nothing away.
		requoted := slices.Equal(words(r.Before), words(r.After)) && marks(r.Before) == marks(r.After) && len(r.After) == len(r.Before)+1
		if now != nil && !requoted && (emptied || deaf) && !slices.Equal(lex.Texts(now), lex.Texts(r.needed(body, was))) {
			return fmt.Sprintf("it guts %s; keep what the function does", was.Name)
		}
	}
	return ""
}

// needed returns a body without the lines that a check asks to have removed.
func (r *review) needed(body []lex.Token, d toolchain.Definition) []lex.Token {
	body = slices.Clone(body)
	for _, p := range r.problemsHere() {
		if start, end := lines.Span(r.Before, p.Line); p.Category.Removable() && p.Stage != problem.Syntax {
			body = slices.DeleteFunc(body, func(t lex.Token) bool { return start <= d.Start+t.Start && d.Start+t.Start < end })
		}
	}
	return body
}

// inputs returns the names in a function's receiver and parameters.
func (r *review) inputs(text string, d toolchain.Definition) (all []string) {
	depth, named := 0, false
	tokens := r.language.Syntax.Code(text[d.Start:d.End])
	for i, t := range tokens {
		switch {
		case t.Text == "(":
			depth++
		case t.Text == ")":
			if depth--; depth == 0 && named {
				return all
			}
		case depth == 0:
			named = named || t.Text == d.Name
		case t.Kind == lex.Name && !trivialWord.MatchString(t.Text) && tokens[i-1].Text != "." && (i+1 == len(tokens) || tokens[i+1].Text != "."):
			all = append(all, t.Text)
		}
	}
	return all
}

func uses(body []lex.Token, inputs []string) bool {
	return slices.ContainsFunc(body, func(t lex.Token) bool { return slices.Contains(inputs, t.Text) })
}

func called(tokens []lex.Token) (all []string) {
	for i, t := range tokens {
		if t.Kind == lex.Name && t.Text != "return" && i+1 < len(tokens) && tokens[i+1].Text == "(" {
			all = append(all, t.Text)
		}
	}
	return all
}

// deletion finds a problem that the change cures by removing the code that has it.
func (r *review) deletion() string {
	syntax := r.language.Syntax
	before := syntax.Code(r.Before)
	var removed, added []string
	for _, c := range r.step {
		old, fresh := syntax.Code(c.Before), syntax.Code(c.After)
		moved := 0
		for _, h := range c.Hunks() {
			added = append(added, lex.Texts(lex.Between(fresh, h.Start+moved, h.Start+moved+len(h.New)))...)
			removed = append(removed, lex.Texts(lex.Between(old, h.Start, h.End))...)
			moved += len(h.New) - (h.End - h.Start)
		}
	}
	lost := surplus(removed, added)
	shift := r.Shift()
	for _, p := range r.Problems {
		start, end := lines.Span(r.Before, p.Line)
		if p.Path != r.Path || p.Stage == problem.Syntax || p.Category == problem.BadSyntax || p.Category.Removable() || toolchain.Matches(r.language.Import, r.Before[start:end]) {
			continue
		}
		line := lex.Between(before, start, end)
		if first, _ := shift.Follow(p.Line); names(line) == 0 || lines.Text(r.After, first) == r.Before[start:end] {
			continue
		}
		// The line is gone if nothing took its place: its names are lost, and no new one came.
		gained := syntax.Code(strings.Join(surplus(added, removed), " "))
		kept := slices.ContainsFunc(line, func(t lex.Token) bool {
			return t.Kind == lex.Name && !trivialWord.MatchString(t.Text) && !slices.Contains(lost, t.Text)
		})
		switch {
		case kept || names(gained) > 0 || names(line) == 1 && (len(gained) > 0 || p.Excess):
		case p.Stage == problem.Test:
			// The line may be a stray one, and the test still has to pass without it.
			r.doubt("", "The patch deletes line %d of %s, where a test crashed; make sure that nothing needs it.", p.Line, r.Path)
		default:
			return fmt.Sprintf("it deletes the failing code at line %d instead of repairing it", p.Line)
		}
	}
	return ""
}
