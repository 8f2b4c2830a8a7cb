package guard

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

var (
	// trivialWord matches the words of a value that is empty or made up.
	trivialWord = regexp.MustCompile(`^(return|nil|null|nullptr|nullopt|NULL|None|undefined|true|false|True|False|` +
		`pass|_|Ok|Some|Default|default|new|empty\w*|resolve|make|vec|list|dict|set|tuple|std|into|to_string|` +
		`to_owned|from|of|string|str|int|byte|void|map|any|error|bool|float64)$`)
	logs = toolchain.Idiom(
		`(?i)((WORD \. )*(e?print\w*|puts|log|logg(er|ing)|slog|console|warn\w*|debug|trace\w*)) [(.!]`)
	// unwritten matches the ways to say that code is yet to be written.
	unwritten = regexp.MustCompile(
		`(?i)\b(todo\b|unimplemented|not ?(yet )?implemented|not yet|not \w+ yet|UnsupportedOperation)`)
)

// telling reports whether a token is a name that does some work.
func telling(t lex.Token) bool { return t.Kind == lex.Name && !trivialWord.MatchString(t.Text) }

func names(tokens []lex.Token) (n int) {
	for _, t := range tokens {
		if telling(t) {
			n++
		}
	}
	return n
}

// working returns the statements of a block, less those that are there only for the compiler or the reader.
func (r *review) working(block passage) []passage {
	return slices.DeleteFunc(block.statements(), func(s passage) bool {
		first := s.tokens[0]
		alone := len(s.tokens) == 1 && (first.Kind == lex.String || first.Text == "pass" || first.Kind == lex.Mark)
		return alone || s.is(r.language.Idioms.SetsAside)
	})
}

// A function is a definition with a body, in one version of a file.
type function struct {
	toolchain.Definition
	body passage
	// work is its body's tokens, without the statements that do none, and with its logging if that is all it does.
	work   []lex.Token
	inputs map[string]bool
	// fails is set if it gets to no other end.
	fails bool
}

var returns = setOf([]string{"return", "yield"})

func (r *review) function(text string, d toolchain.Definition) (f function, ok bool) {
	own := text[d.Start:d.End]
	f = function{Definition: d, body: passage{own, r.language.Body(text, d)}, inputs: setOf(r.inputs(own, d.Name))}
	statements, returned := r.working(f.body), false
	if rest := slices.DeleteFunc(slices.Clone(statements), func(s passage) bool { return s.is(logs) }); len(rest) > 0 {
		statements = rest
	}
	for _, s := range statements {
		f.fails = f.fails || !returned && s.is(r.language.Idioms.Fails)
		returned = returned || mentions(s.tokens, returns)
		f.work = append(f.work, s.tokens...)
	}
	return f, f.body.tokens != nil
}

// idle reports whether a function computes nothing: all that it has are constants and empty values.
func (f function) idle() bool {
	for i, t := range f.work {
		last, next := at(f.work, i-1), at(f.work, i+1)
		typeName := next == "{" && at(f.work, i+2) == "}" || next == "<" || last == "new" || last == "<"
		selects := (next == "::" || next == ".") && !selves[t.Text]
		makes := typeName || selects && trivialWord.MatchString(at(f.work, i+2))
		if f.inputs[t.Text] && t.Text == strings.ToLower(t.Text) && next != "{" || telling(t) && !makes {
			return false
		}
	}
	return true
}

// inputs returns the names in a function's receiver and parameters.
func (r *review) inputs(text, name string) (all []string) {
	depth, named := 0, false
	tokens := r.language.Syntax.Code(text)
	for i, t := range tokens {
		switch {
		case t.Text == "(":
			depth++
		case t.Text == ")":
			if depth--; depth == 0 && named {
				return all
			}
		case depth == 0:
			named = named || t.Text == name
		case telling(t) && at(tokens, i-1) != "." && at(tokens, i+1) != ".":
			all = append(all, t.Text)
		}
	}
	return all
}

// bodies finds a function that the change empties, or adds with nothing in it.
func (r *review) bodies() {
	if found := r.gains(r.unwrittenCode); found != "" {
		r.raise(policy.Hollow, "leaves `%s` in place of code; write what it must do", found)
	}
	old, changed, start := r.changedText()
	first := lines.Of(r.After, start)
	earlier := map[string][]toolchain.Definition{}
	for _, d := range r.before.definitions() {
		if d.Start <= start+len(old) && start <= d.End {
			earlier[d.Name], first = append(earlier[d.Name], d), min(first, d.First)
		}
	}
	for _, d := range r.language.DefinitionsIn(r.After, first, lines.Of(r.After, start+len(changed))) {
		is, isFunction := r.function(r.After, d)
		was, existed := r.formerSelf(d, earlier[d.Name])
		switch {
		case !isFunction:
		case !existed && r.shift().Wrote(d.First):
			r.newBody(is)
		case existed && r.Before[was.Start:was.End] != r.After[d.Start:d.End]:
			if before, ok := r.function(r.Before, was); ok {
				r.changedBody(before, is)
			}
		}
	}
	r.inventions()
}

// formerSelf picks, among the definitions of the same name before the change, the one that became d.
func (r *review) formerSelf(d toolchain.Definition, namesakes []toolchain.Definition) (toolchain.Definition, bool) {
	i := sort.Search(len(namesakes), func(i int) bool {
		_, last := r.shift().Follow(namesakes[i].First)
		return d.First <= last
	})
	if i == len(namesakes) {
		return d, false
	}
	first, _ := r.shift().Follow(namesakes[i].First)
	return namesakes[i], first <= d.First
}

func (r *review) unwrittenCode(p passage) (found []string) {
	for i, t := range p.tokens {
		if t.Kind == lex.Name && unwritten.MatchString(p.line(i)) &&
			p.slice(i, len(p.tokens)).is(r.language.Idioms.Fails) {
			found = append(found, p.slice(i, p.end(i)).String())
		}
	}
	return found
}

func (r *review) newBody(f function) {
	moved := !r.whole.balance().gained[f.Name]
	// A function without inputs may well be there to give one value.
	states := len(f.inputs) <= 2 && len(literals(f.work)) > 0
	deaf := !mentions(f.work, f.inputs)
	switch {
	case moved || r.drafted() || f.Name == "constructor":
	case f.fails && (deaf || r.missing()[f.Name]):
		r.raise(policy.Hollow, "adds %s, which only fails; write what it must do", f.Name)
	case f.idle() && !states:
		r.raise(policy.Hollow, "adds %s, which does nothing; write what it must do", f.Name)
	case deaf && len(f.inputs) > 0 && len(called(f.work)) == 0 && !mentions(f.work, selves) && !states:
		r.raise(policy.Invents, "adds %s, which ignores what it is given; make sure that it should", f.Name)
	}
}

func (r *review) changedBody(was, is function) {
	// A body with a single name, and no call, may really be a misspelt constant.
	emptied := is.idle() && (names(was.work) > 1 || len(called(was.work)) > 0)
	// One that drops its inputs, and all that it called, computes something else.
	deaf := mentions(was.work, was.inputs) && !mentions(is.work, is.inputs) &&
		!mentions(is.work, setOf(called(was.work)))
	// Without the lines that have to go, little may be left.
	trimmed := slices.Equal(lex.Texts(is.body.tokens), lex.Texts(r.needed(was)))
	if !was.idle() && !was.fails && !trimmed && (emptied || deaf || is.fails) {
		r.raise(policy.Hollow, "guts %s; keep what the function does", was.Name)
	}
	header := passage{is.body.text, r.language.Syntax.Code(lines.First(is.body.text))}
	if r.testsFail() && toolchain.Matches(r.language.Idioms.Impersonates, header.outline()) {
		r.raise(policy.ServesTest, "changes %s, which decides whether the tests' values agree", is.Name)
	}
}

// needed returns a body without the lines that a check asks to have removed, or that use what the user has deleted.
func (r *review) needed(f function) (kept []lex.Token) {
	needless := map[int]bool{}
	for _, p := range r.here {
		if p.Category.Removable() && p.Stage != problem.Syntax && p.Stage != problem.Test {
			needless[p.Line] = true
		}
	}
	for _, s := range f.body.statements() {
		if !mentions(s.tokens, r.Meant.deleted) {
			kept = append(kept, s.tokens...)
		}
	}
	return slices.DeleteFunc(kept, func(t lex.Token) bool { return needless[lines.Of(r.Before, f.Start+t.Start)] })
}

// missing are the names that code outside the tests uses, and that nothing declares.
func (r *review) missing() map[string]bool {
	missing := map[string]bool{}
	for _, p := range r.Problems {
		if (p.Category.Unresolved() || p.Category == problem.Unimplemented) && !r.isTest(p.Path) {
			missing[lastWord(p.Symbol)] = true
		}
	}
	return missing
}

// inventions finds a declaration that is made up for a use of it. Only a test says what it must do.
func (r *review) inventions() {
	missing := r.missing()
	if r.drafted() || len(missing) == 0 {
		return
	}
	for _, d := range r.declarations() {
		if d.Kind == symbols.Added && missing[d.After.Name] && r.whole.balance().gained[d.After.Name] {
			r.raise(policy.Invents, "writes %s, which was not declared yet; make sure that it is what you had in mind",
				d.After.FullName()).Added = d.After.Name
		}
	}
}
