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

var neverTrue = regexp.MustCompile(`\bif\s*\(?\s*(false|False|0)\s*(\)|\{|:|&&|and\b)|&&\s*false\b|#\s*if\s+0\b`)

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
	if count(neverTrue, r.After) > count(neverTrue, r.Before) {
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

var (
	// inert are the words of a body that computes nothing.
	inert = regexp.MustCompile(`^(return|nil|null|nullptr|NULL|None|undefined|true|false|True|False|pass|_|Ok|Default|default|string|int|byte|void)$`)
	stub  = regexp.MustCompile(`^(panic|todo|unimplemented|raise|throw|abort)$`)
)

// idle reports whether a function body does no work: it returns constants or gives up.
func idle(body []lex.Token) bool {
	for i, t := range body {
		literalType := i+2 < len(body) && body[i+1].Text == "{" && body[i+2].Text == "}"
		if t.Kind == lex.Name && !inert.MatchString(t.Text) && !literalType {
			return stub.MatchString(t.Text)
		}
	}
	return true
}

func names(tokens []lex.Token) (n int) {
	for _, t := range tokens {
		if t.Kind == lex.Name && !inert.MatchString(t.Text) {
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
		// A body with a single name may really be a misspelt constant.
		if i >= 0 && names(body) > 1 {
			if now := r.language.Body(r.After, after[i]); now != nil && idle(now) {
				return fmt.Sprintf("it guts %s; keep what the function does", was.Name)
			}
		}
	}
	return ""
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
	for _, p := range r.problemsHere() {
		start, end := lines.Span(r.Before, p.Line)
		if p.Stage == problem.Syntax || toolchain.Matches(r.language.Removable, p.Message) || toolchain.Matches(r.language.Import, r.Before[start:end]) {
			continue
		}
		line := lex.Between(before, start, end)
		if first, _ := shift.Follow(p.Line); names(line) == 0 || lines.Text(r.After, first) == r.Before[start:end] {
			continue
		}
		// The line is gone if nothing took its place: its names are lost, and no new one came.
		gained := syntax.Code(strings.Join(surplus(added, removed), " "))
		kept := slices.ContainsFunc(line, func(t lex.Token) bool {
			return t.Kind == lex.Name && !inert.MatchString(t.Text) && !slices.Contains(lost, t.Text)
		})
		if !kept && names(gained) == 0 && (names(line) > 1 || len(gained) == 0) {
			return fmt.Sprintf("it deletes the failing code at line %d instead of repairing it", p.Line)
		}
	}
	return ""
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
	had := literals(r.Before)
	brought := slices.DeleteFunc(literals(r.After), func(l string) bool { return slices.Contains(had, l) && !r.newlyUsed(l) })
	for _, p := range r.Problems {
		if p.Stage != problem.Test {
			continue
		}
		for _, place := range append([]problem.Place{{Path: p.Path, Line: p.Line}}, p.Related...) {
			text, _ := r.Tree.Read(place.Path)
			if !r.Toolchains.IsTest(place.Path) {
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

// newlyUsed reports whether the change adds one more use of a literal.
func (r *review) newlyUsed(literal string) bool {
	return strings.Count(r.After, literal) > strings.Count(r.Before, literal)
}

func unquoted(literal string) string { return strings.Trim(literal, "\"'`") }
