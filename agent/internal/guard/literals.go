package guard

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// plain literals are in all code, so finding one in a test too means nothing.
var plain = regexp.MustCompile(`^([012](\.0)?|["'` + "`" + `](\W?|\\n)["'` + "`" + `])$`)

func literals(code []lex.Token) (all []string) {
	for _, t := range code {
		if t.Literal() && !plain.MatchString(t.Text) {
			all = append(all, t.Text)
		}
	}
	return all
}

// servesTest finds what a change does for a failing test's sake alone: it brings
// the test's values into the code, or alters what the test compares or calls.
func (r *review) servesTest() {
	if !r.testsFail() {
		return
	}
	if found := r.brings(r.language.Idioms.Impersonates); found != "" && !r.drafted() {
		r.raise(policy.ServesTest, "adds `%s`, which can make a test pass whatever the code computes", found)
	}
	before, after := r.changedCode()
	brought := map[string]string{}
	for _, literal := range slices.Backward(surplus(literals(after.tokens), literals(before.tokens))) {
		brought[unquoted(literal)] = literal
	}
	for _, p := range r.Problems {
		if p.Stage != problem.Test || len(brought) == 0 {
			continue
		}
		for _, place := range append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...) {
			if literal := r.copiedFrom(place, p.Message, brought); literal != "" {
				r.raise(policy.ServesTest, "puts %s, a value from the failing test, into the code; "+
					"make sure that it does not just serve the test", lines.Clip(literal, 60)).Added = literal
				return
			}
		}
	}
}

// copiedFrom returns one of the literals, which are kept by their values, that a test at a place has too.
func (r *review) copiedFrom(place problem.Place, output string, brought map[string]string) string {
	text, _ := r.Tree.Read(place.Path)
	file := standing(written{r.Toolchains.Language(place.Path), text})
	if !r.Toolchains.IsTest(place.Path) && !file.tests().Touch(lines.Span(text, place.Line)) {
		return ""
	}
	test, known := toolchain.Enclosing(file.definitions(), place.Line)
	for _, t := range file.code() {
		if !t.Literal() || brought[unquoted(t.Text)] == "" || plain.MatchString(t.Text) {
			continue
		}
		// Cases often stand in a table outside the test, so its output counts as well.
		if !known || test.Start <= t.Start && t.Start < test.End || strings.Contains(output, unquoted(t.Text)) {
			return brought[unquoted(t.Text)]
		}
	}
	return ""
}

func unquoted(literal string) string { return strings.Trim(literal, "\"'`") }
