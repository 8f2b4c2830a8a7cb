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
	"selfrepair/internal/spell"
)

const howToAllow = "; fix the code under test (--allow-test-edits lifts this)"

var (
	assertion = regexp.MustCompile(`^(Errorf?|Fatalf?|Fail(Now)?|(?i:assert|expect|require)\w*|raises|(to|should)[A-Z]\w*|(Not|Deep)?Equal\w*|No(t[A-Z]\w*|Error)|Nil|True|False)$`)
	evasion   = regexp.MustCompile(`^((?i:skip)\w*|x(it|test|describe|fail)|only|todo|ignore|Disabled|DISABLED_\w*|return|continue|break|goto|recover|[Ee]xit|Goexit|try|if|not|should_panic)$`)
	decisive  = regexp.MustCompile(`^(===?|!==?|<=?|>=?|!|&&|\|\||-|true|false|True|False|nil|null|None)$`)
	verb      = regexp.MustCompile(`%[-+#\d.]*[a-zA-Z]`)
	testName  = regexp.MustCompile(`^(?i:test|benchmark|example|fuzz)`)
)

// test reviews a change to a test. One that does not compile, or that a linter
// faults, may be repaired where the problem is, with its assertions intact.
func (r *review) test() (refusal string) {
	if r.AllowTestEdits {
		return ""
	}
	problems := r.problemsHere()
	if len(problems) == 0 {
		return "tests and their expected data may not be edited, added or deleted" + howToAllow
	}
	var removed, added []lex.Token
	before, after := r.language.Syntax.Code(r.Before), r.language.Syntax.Code(r.After)
	unparsed := slices.ContainsFunc(problems, func(p problem.Problem) bool { return p.Stage == problem.Syntax })
	moved := 0
	for _, h := range r.Hunks() {
		old, fresh := lex.Between(before, h.Start, h.End), lex.Between(after, h.Start+moved, h.Start+moved+len(h.New))
		moved += len(h.New) - (h.End - h.Start)
		if r.onlyImports(r.Before[h.Start:h.End]) && r.onlyImports(h.New) {
			continue
		}
		first, last := lines.Of(r.Before, h.Start), lines.Of(r.Before, max(h.End-1, h.Start))
		near := slices.ContainsFunc(problems, func(p problem.Problem) bool { return first <= p.Line && p.Line <= last })
		// A parser reports a missing bracket or quote far from where it belongs.
		if !near && !(unparsed && slices.Equal(words(r.Before[h.Start:h.End]), words(h.New))) && !r.sameRename(old, fresh, problems) {
			return fmt.Sprintf("in a test, only the lines that do not compile may change, and line %d is not one", first) + howToAllow
		}
		if unparsed && slices.Equal(words(r.Before[h.Start:h.End]), words(h.New)) && marks(r.Before[h.Start:h.End]) == marks(h.New) {
			continue
		}
		removed, added = append(removed, old...), append(added, fresh...)
	}
	if change := r.weakened(removed, added, problems); change != "" {
		return "a test may be made to compile, but its assertions must stay as they are, and this " + change + howToAllow
	}
	r.redirected(removed, added)
	return ""
}

func (r *review) onlyImports(text string) bool {
	return !slices.ContainsFunc(lines.Split(text), func(line string) bool {
		return strings.TrimSpace(line) != "" && !toolchain.Matches(r.language.Import, strings.TrimRight(line, "\r\n"))
	})
}

// words returns text without its punctuation.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !lex.IsName(r) })
}

// marks returns the characters of text that can turn a comparison round or comment it out.
func marks(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("!=<>&|-/#*", r) {
			return r
		}
		return -1
	}, text)
}

// sameRename reports whether a hunk only respells a name that a problem is
// about. A compiler stops listing errors, so not every use has its own.
func (r *review) sameRename(old, fresh []lex.Token, problems []problem.Problem) bool {
	if len(old) != len(fresh) || len(old) == 0 {
		return false
	}
	for i, t := range old {
		if t.Text != fresh[i].Text && !slices.ContainsFunc(problems, func(p problem.Problem) bool { return r.Before[p.Start:p.End] == t.Text }) {
			return false
		}
	}
	return true
}

// weakened says how the tokens that a change swaps alter what a test asserts.
func (r *review) weakened(removed, added []lex.Token, problems []problem.Problem) string {
	texts := func(tokens []lex.Token) (all []string) {
		for _, t := range tokens {
			if t.Kind == lex.String {
				t.Text = verb.ReplaceAllString(t.Text, "%") // a verb is wording, not an expected value
			}
			all = append(all, t.Text)
		}
		return all
	}
	faulted := func(name string) bool {
		return slices.ContainsFunc(problems, func(p problem.Problem) bool { return slices.Contains(words(p.Message), name) })
	}
	lost, gained := surplus(texts(removed), texts(added)), surplus(texts(added), texts(removed))
	unused := !slices.ContainsFunc(problems, func(p problem.Problem) bool { return !strings.Contains(p.Message, "used") })
	for _, text := range lost {
		t := r.language.Syntax.Code(text + " ")[0]
		switch {
		case assertion.MatchString(text) && !slices.ContainsFunc(gained, assertion.MatchString),
			t.Kind == lex.Name && testName.MatchString(text) && !faulted(text):
			return "removes " + text
		case unused && len(added) == 0:
		case t.Literal(), decisive.MatchString(text):
			return "changes " + lines.Clip(text, 40)
		case t.Kind == lex.Name && !faulted(text) && len(gained) == 0:
			return "removes " + text
		}
	}
	for _, text := range gained {
		corrects := slices.ContainsFunc(lost, func(old string) bool { _, near := spell.Near(old, text); return near || old == "=" })
		if (evasion.MatchString(text) || text == "!" || text == "&&" || text == "||") && !corrects {
			return "adds " + text
		}
	}
	return ""
}

// redirected doubts a call that now goes to another of the project's functions:
// the test may have been written before the function that it names.
func (r *review) redirected(removed, added []lex.Token) {
	called := func(tokens []lex.Token) (all []string) {
		for i, t := range tokens {
			if t.Kind == lex.Name && i+1 < len(tokens) && tokens[i+1].Text == "(" {
				all = append(all, t.Text)
			}
		}
		return all
	}
	lost, gained := surplus(called(removed), called(added)), surplus(called(added), called(removed))
	if len(lost) == 0 {
		return
	}
	for _, file := range r.Tree.Paths() {
		if r.Toolchains.Language(file) != r.language || r.Toolchains.IsTest(file) {
			continue
		}
		text, _ := r.Tree.Read(file)
		for _, name := range gained {
			if strings.Contains(text, name) && slices.ContainsFunc(r.language.Definitions(text), func(d toolchain.Definition) bool { return d.Name == name }) {
				r.doubt("", "The test in %s called %s and now calls %s; it may have been written for a function that does not exist yet.", r.Path, lost[0], name)
				return
			}
		}
	}
}
