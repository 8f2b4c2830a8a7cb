package guard

import (
	"fmt"
	"regexp"
	"slices"
	"sort"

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

// telling reports whether a token is a name that does some work.
func telling(t lex.Token) bool { return t.Kind == lex.Name && !trivialWord.MatchString(t.Text) }

// idle reports whether a function body does no work: it returns constants or gives up.
func idle(body []lex.Token) bool {
	for i, t := range body {
		literalType := i+2 < len(body) && body[i+1].Text == "{" && body[i+2].Text == "}"
		if telling(t) && !literalType {
			return stub.MatchString(t.Text)
		}
	}
	return true
}

func names(tokens []lex.Token) (n int) {
	for _, t := range tokens {
		if telling(t) {
			n++
		}
	}
	return n
}

// respelt reports whether some code differs from what it was only in the spelling of its names.
func respelt(was, now []lex.Token) bool {
	return slices.EqualFunc(was, now, func(a, b lex.Token) bool {
		return a.Text == b.Text || a.Kind == lex.Name && b.Kind == lex.Name && nearTo(a.Text)(b.Text)
	})
}

// gutting finds a function that the change empties.
func (r *review) gutting() string {
	changed, _, start := r.changedText()
	var touched []toolchain.Definition
	for _, d := range r.before.definitions() {
		if d.Start <= start+len(changed) && start <= d.End {
			touched = append(touched, d)
		}
	}
	if len(touched) == 0 {
		return ""
	}
	first, _ := r.shift().Follow(touched[0].First)
	_, last := r.shift().Follow(touched[len(touched)-1].First)
	after := map[string][]toolchain.Definition{}
	for _, d := range r.language.DefinitionsIn(r.After, first, last) {
		after[d.Name] = append(after[d.Name], d)
	}
	for _, was := range touched {
		first, last := r.shift().Follow(was.First)
		namesakes := after[was.Name]
		i := sort.Search(len(namesakes), func(i int) bool { return first <= namesakes[i].First })
		if i < len(namesakes) && namesakes[i].First <= last && r.guts(was, namesakes[i]) {
			return fmt.Sprintf("it guts %s; keep what the function does", was.Name)
		}
	}
	return ""
}

func (r *review) guts(was, is toolchain.Definition) bool {
	if r.Before[was.Start:was.End] == r.After[is.Start:is.End] {
		return false
	}
	body, now := r.language.Body(r.Before, was), r.language.Body(r.After, is)
	if idle(body) || now == nil {
		return false
	}
	// A body with a single name, and no call, may really be a misspelt constant.
	emptied := idle(now) && (names(body) > 1 || len(called(body)) > 0)
	// One that drops its inputs, and all that it called, computes something else.
	deaf := uses(body, r.inputs(r.Before, was)) && !uses(now, r.inputs(r.After, is)) && !uses(now, called(body))
	if !emptied && !deaf || !deaf && respelt(body, now) {
		return false
	}
	// A quote that is put back turns what looked like code into a string, and takes nothing away.
	before, after := r.Before, r.After
	requoted := len(after) == len(before)+1 && slices.Equal(words(before), words(after)) && marks(before) == marks(after)
	return !requoted && !slices.Equal(lex.Texts(now), lex.Texts(r.needed(body, was)))
}

// needed returns a body without the lines that a check asks to have removed.
func (r *review) needed(body []lex.Token, d toolchain.Definition) []lex.Token {
	needless := map[int]bool{}
	for _, p := range r.here {
		if p.Category.Removable() && p.Stage != problem.Syntax && p.Stage != problem.Test {
			needless[p.Line] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(body), func(t lex.Token) bool {
		return needless[lines.Of(r.Before, d.Start+t.Start)]
	})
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
		case telling(t) && tokens[i-1].Text != "." && (i+1 == len(tokens) || tokens[i+1].Text != "."):
			all = append(all, t.Text)
		}
	}
	return all
}

func uses(body []lex.Token, inputs []string) bool {
	set := setOf(inputs)
	return slices.ContainsFunc(body, func(t lex.Token) bool { return set[t.Text] })
}

func called(tokens []lex.Token) (all []string) {
	for i, t := range tokens {
		if t.Kind == lex.Name && t.Text != "return" && i+1 < len(tokens) && tokens[i+1].Text == "(" {
			all = append(all, t.Text)
		}
	}
	return all
}

// A balance is what a patch has less and more of, once code that only moved is set aside.
type balance struct {
	lost map[string]bool
	// gains is set if anything is new, and gainsName if a name is.
	gains, gainsName bool
}

func balanceOf(files []*review) balance {
	var removed, added []lex.Token
	for _, r := range files {
		for _, e := range r.exchanges(r.hunks()) {
			removed, added = append(removed, e.removed...), append(added, e.added...)
		}
	}
	gained := setOf(surplus(lex.Texts(added), lex.Texts(removed)))
	return balance{
		lost:      setOf(surplus(lex.Texts(removed), lex.Texts(added))),
		gains:     len(gained) > 0,
		gainsName: slices.ContainsFunc(added, func(t lex.Token) bool { return gained[t.Text] && telling(t) }),
	}
}

// deletion finds a problem that the change cures by removing the code that has it.
func (r *review) deletion() string {
	for _, p := range r.here {
		if p.Stage == problem.Syntax || p.Category == problem.BadSyntax || p.Category.Removable() {
			continue
		}
		start, end := lines.Span(r.Before, p.Line)
		first, _ := r.shift().Follow(p.Line)
		from, to := lines.Span(r.After, first)
		if r.After[from:to] == r.Before[start:end] || toolchain.Matches(r.language.Import, r.Before[start:end]) {
			continue
		}
		line, whole := lex.Between(r.before.code(), start, end), r.balance()
		// The line is gone if nothing took its place: its names are lost, and no new one came.
		kept := slices.ContainsFunc(line, func(t lex.Token) bool { return telling(t) && !whole.lost[t.Text] })
		switch {
		case names(line) == 0 || kept || whole.gainsName || names(line) == 1 && (whole.gains || p.Excess):
		case r.shift().Wrote(first) && respelt(line, lex.Between(r.after.code(), from, to)):
			// Another fix in the patch may take away the very name that this one brings.
		case p.Stage == problem.Test:
			// The line may be a stray one, and the test still has to pass without it.
			r.doubt("", "The patch deletes line %d of %s, where a test crashed; make sure that nothing needs it.", p.Line, r.Path)
		default:
			return fmt.Sprintf("it deletes the failing code at line %d instead of repairing it", p.Line)
		}
	}
	return ""
}
