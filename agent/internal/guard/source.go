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
	conditions := func(text string) int {
		code := slices.DeleteFunc(r.language.Syntax.Code(text), func(t lex.Token) bool { return t.Kind == lex.String })
		return count(settled, strings.Join(lex.Texts(code), " "))
	}
	if conditions(r.After) > conditions(r.Before) {
		return "it switches code off instead of fixing it"
	}
	if r.language.Escape == nil || count(r.language.Escape, r.After) <= count(r.language.Escape, r.Before) {
		return ""
	}
	definitions, shift := r.language.Definitions(r.After), r.Shift()
	for _, at := range r.language.Escape.FindAllStringIndex(r.After, -1) {
		line := lines.Of(r.After, at[0])
		// A program may end itself, and a misspelt call to do so may be corrected.
		if d, _ := toolchain.Enclosing(definitions, line); shift.Wrote(line) && d.Name != "main" && !r.respells(line) {
			return fmt.Sprintf("it adds %s, which lets a test run end or pass without testing", r.After[at[0]:at[1]])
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

// copiedLiterals doubts a change that brings a failing test's values into the code.
func (r *review) copiedLiterals() {
	literals := func(text string) (all []string) {
		for _, t := range r.language.Syntax.Code(text) {
			if t.Literal() && !plain.MatchString(t.Text) {
				all = append(all, t.Text)
			}
		}
		return all
	}
	brought := surplus(literals(r.After), literals(r.Before))
	for _, p := range r.Problems {
		if p.Stage != problem.Test {
			continue
		}
		for _, place := range append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...) {
			text, _ := r.Tree.Read(place.Path)
			if !r.Toolchains.IsTest(place.Path) && !r.Toolchains.Language(place.Path).TestsIn(text).Touch(lines.Span(text, place.Line)) {
				continue
			}
			// Cases often stand in a table outside the test, so its output counts as well.
			if d, ok := toolchain.Enclosing(r.language.Definitions(text), place.Line); ok {
				inFile := literals(text)
				shown := slices.DeleteFunc(inFile, func(l string) bool { return !strings.Contains(p.Message, unquoted(l)) })
				text = text[d.Start:d.End] + "\n" + strings.Join(shown, "\n")
			}
			for _, literal := range literals(text) {
				if i := slices.IndexFunc(brought, func(l string) bool { return unquoted(l) == unquoted(literal) }); i >= 0 {
					r.doubt(brought[i], "The patch puts %s, a value from the failing test, into %s; make sure that it does not just serve the test.", lines.Clip(brought[i], 60), r.Path)
					return
				}
			}
		}
	}
}

func unquoted(literal string) string { return strings.Trim(literal, "\"'`") }
