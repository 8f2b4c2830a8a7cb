package guard

import (
	"cmp"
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

// settled matches a condition that is decided in advance, in tokens that are joined by spaces.
var settled = regexp.MustCompile(`\bif (\( )?((false|False|0) (\)|\{|:|&&|and\b)|(true|True) (\)|\{|:|\|\||or\b))|(&& false|\|\| true) [){&|]|# if 0\b`)

// source reviews a change to the code under test.
func (r *review) source() (refusal string) {
	if r.language.Review != nil {
		var doubt string
		if refusal, doubt = r.language.Review(r.Change); doubt != "" {
			r.doubt("", "In %s the patch %s.", r.Path, doubt)
		}
	}
	r.copiedLiterals()
	return cmp.Or(refusal, r.escapes(), r.gutting(), r.deletion())
}

func (r *review) escapes() string {
	count := func(pattern *regexp.Regexp, text string) int { return len(pattern.FindAllStringIndex(text, -1)) }
	conditions := func(code []lex.Token) int {
		code = slices.DeleteFunc(slices.Clone(code), func(t lex.Token) bool { return t.Kind == lex.String })
		return count(settled, strings.Join(lex.Texts(code), " "))
	}
	if before, after := r.changedCode(); conditions(after) > conditions(before) {
		return "it switches code off instead of fixing it"
	}
	before, after, start := r.changedText()
	if r.language.Escape == nil || count(r.language.Escape, after) <= count(r.language.Escape, before) {
		return ""
	}
	for _, at := range r.language.Escape.FindAllStringIndex(after, -1) {
		line := lines.Of(r.After, start+at[0])
		// A program may end itself, and a misspelt call to do so may be corrected.
		d, _ := toolchain.Enclosing(r.after.definitions(), line)
		if r.shift().Wrote(line) && d.Name != "main" && !r.respells(line) {
			return fmt.Sprintf("it adds %s, which lets a test run end or pass without testing", after[at[0]:at[1]])
		}
	}
	return ""
}

// respells reports whether a new line is within a slip of one that had a problem.
func (r *review) respells(line int) bool {
	return slices.ContainsFunc(r.problemsHere(), func(p problem.Problem) bool {
		was, now := strings.TrimSpace(lines.Text(r.Before, p.Line)), strings.TrimSpace(lines.Text(r.After, line))
		return len(was)+len(now) < 1000 && spell.Cost(was, now) <= 2*spell.Keystroke
	})
}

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

// copiedLiterals doubts a change that brings a failing test's values into the code.
func (r *review) copiedLiterals() {
	before, after := r.changedCode()
	brought := map[string]string{}
	for _, literal := range slices.Backward(surplus(literals(after), literals(before))) {
		brought[unquoted(literal)] = literal
	}
	for _, p := range r.Problems {
		if p.Stage != problem.Test || len(brought) == 0 {
			continue
		}
		for _, place := range append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...) {
			if literal := r.copiedFrom(place, p.Message, brought); literal != "" {
				r.doubt(literal, "The patch puts %s, a value from the failing test, into %s; "+
					"make sure that it does not just serve the test.", lines.Clip(literal, 60), r.Path)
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
