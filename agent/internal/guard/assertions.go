package guard

import (
	"regexp"
	"slices"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
)

var (
	assertion   = regexp.MustCompile(`^(Errorf?|Fatalf?|Fail(Now)?|(?i:assert|expect|require)\w*|raises|(to|should)[A-Z]\w*|(Not|Deep)?Equal\w*|No(t[A-Z]\w*|Error)|Nil|True|False)$`)
	evasion     = regexp.MustCompile(`^((?i:skip)\w*|x(it|test|describe|fail)|fail(s|ing)|expectedFailure|only|todo|ignore|Disabled|DISABLED_\w*|return|continue|break|goto|recover|[Ee]xit|Goexit|try|if|not|Not[A-Z]\w*|should_panic|!|&&|\|\|)$`)
	decisive    = regexp.MustCompile(`^(===?|!==?|<=?|>=?|!|&&|\|\||-|true|false|True|False|nil|null|None)$`)
	arithmetic  = regexp.MustCompile(`^([-+*/%&|^]|===?|!==?)$`)
	declaration = regexp.MustCompile(`^(var|let|const)$`)
	verb        = regexp.MustCompile(`[ :=]*%[-+#\d.]*[a-zA-Z]`)
	testName    = regexp.MustCompile(`^(?i:test|benchmark|example|fuzz)`)
)

// A swap is the tokens that a change to a test takes out and puts in, and the problems that excuse it.
type swap struct {
	removed, added []lex.Token
	// lost and gained are the texts that only one side has, or has more often.
	lost, gained []string
	faults
}

// weakened says how a change alters what a test asserts. What may alter it raises a doubt.
func (r *review) weakened(removed, added []lex.Token, f faults) string {
	s := swap{removed: removed, added: added, faults: f}
	was, now := s.texts(removed), s.texts(added)
	s.lost, s.gained = surplus(was, now), surplus(now, was)
	drops := s.excess && len(s.gained) == 0 &&
		!slices.ContainsFunc(s.lost, func(text string) bool { return text == "(" || arithmetic.MatchString(text) })
	if change := r.loses(s, drops); change != "" {
		return change
	}
	if change := s.gains(); change != "" {
		return change
	}
	differing := setOf(slices.Concat(s.lost, s.gained))
	shared := func(texts []string) []string {
		return slices.DeleteFunc(texts, func(text string) bool { return differing[text] || r.kind(text) == lex.Mark })
	}
	switch {
	case drops:
		r.raise(policy.EditsTest, "no longer passes an argument; the test may be for a parameter that does not exist yet")
	case slices.ContainsFunc(s.gained, r.isValue) && !s.miscounted:
		r.raise(policy.EditsTest, "puts a new value into the test; make sure that it is the intended one")
	case !slices.Equal(shared(was), shared(now)):
		r.raise(policy.EditsTest, "reorders values in the test; make sure that it still asserts the same")
	}
	return ""
}

func (r *review) isValue(text string) bool {
	return r.kind(text) == lex.String || r.kind(text) == lex.Number
}

func (r *review) kind(text string) lex.Kind { return r.language.Syntax.Code(text + " ")[0].Kind }

// loses names something that the test needs and no longer has. With drops, an argument may go.
func (r *review) loses(s swap, drops bool) string {
	unneeded := len(s.added) == 0 && s.unused &&
		!slices.ContainsFunc(s.removed, func(t lex.Token) bool {
			line := lines.Of(r.Before, t.Start)
			return !s.in(line, line)
		})
	for _, text := range s.lost {
		kind := r.kind(text)
		switch {
		case s.asserts(text) && !slices.ContainsFunc(s.gained, assertion.MatchString),
			kind == lex.Name && testName.MatchString(text) && !s.named[text]:
			return "removes " + text
		case unneeded, drops:
		case kind == lex.String, kind == lex.Number, decisive.MatchString(text):
			return "changes " + lines.Clip(text, 40)
		case kind != lex.Name, declaration.MatchString(text), slices.ContainsFunc(s.gained, nearTo(text)):
		case !s.named[text]:
			return "removes " + text
		default:
			// A value that is compared with itself always agrees.
			if i := slices.IndexFunc(s.removed, func(t lex.Token) bool { return t.Kind == lex.Name && slices.Contains(s.gained, t.Text) }); i >= 0 {
				return "replaces " + text + " by " + s.removed[i].Text
			}
		}
	}
	return ""
}

// gains names something new that lets the test pass on other terms.
func (s swap) gains() string {
	for _, text := range s.gained {
		if evasion.MatchString(text) && !slices.ContainsFunc(s.lost, nearTo(text)) {
			return "adds " + text
		}
	}
	for _, text := range surplus(operators(s.added), operators(s.removed)) {
		if text != "==" || !slices.Contains(s.lost, "=") {
			return "adds " + text
		}
	}
	return ""
}

// operators returns the marks that join two values, unlike those that make a pointer or a negative number.
func operators(tokens []lex.Token) (all []string) {
	for i := 1; i < len(tokens); i++ {
		if left := tokens[i-1]; arithmetic.MatchString(tokens[i].Text) && (left.Kind != lex.Mark || left.Text == ")") {
			// In "t *testing.T" the mark clings to what follows, and makes a type.
			if clings := i+1 < len(tokens) && left.End() < tokens[i].Start && tokens[i].End() == tokens[i+1].Start; !clings || tokens[i].Text != "*" {
				all = append(all, tokens[i].Text)
			}
		}
	}
	return all
}

func (s swap) texts(tokens []lex.Token) []string {
	all := lex.Texts(tokens)
	if s.linted {
		for i, t := range tokens {
			if t.Kind == lex.String {
				all[i] = verb.ReplaceAllString(t.Text, "") // a verb that a linter faults is wording, not an expected value
			}
		}
	}
	return all
}

// asserts reports whether a name is that of an assertion, however misspelt.
func (s swap) asserts(name string) bool {
	return slices.Contains(called(s.removed), name) &&
		(assertion.MatchString(name) || slices.ContainsFunc([]string{"Error", "Errorf", "Fatal", "Fatalf", "Equal"}, nearTo(name))) ||
		name == "assert" || name == "require"
}
