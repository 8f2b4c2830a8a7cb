package guard

import (
	"maps"
	"slices"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// retire returns the edits to a test that only take out uses of what the user deleted, and the tests of that alone.
func (r *review) retire() (edits []patch.Edit) {
	for _, e := range r.exchanges(r.hunks()) {
		usedDeleted := len(e.added) == 0 && mentions(e.removed, r.Meant.deleted)
		if usedDeleted && r.servedOnlyDeleted(passage{r.Before, e.removed}) {
			edits = append(edits, e.Edit)
			r.raise(policy.WeakensTest, "removes the test of what you deleted at line %d", lines.Of(r.Before, e.Start)).
				Explained = true
		}
	}
	return edits
}

// mayRetire reports whether the change takes a use of what the user deleted out of a file that has tests.
func (r *review) mayRetire() bool {
	return (r.isTest(r.Path) || len(r.language.TestsIn(r.Before)) > 0) &&
		slices.ContainsFunc(r.exchanges(r.hunks()), func(e exchange) bool { return mentions(e.removed, r.Meant.deleted) })
}

// setupCheck matches the test for an error of the line above, which a test's preparation needs too.
var setupCheck = toolchain.Idiom(`if err != nil`, `WORD \. (NoError|Nil) \( t , err \)`)

// servedOnlyDeleted reports whether each assertion in some code is about a deleted name, or a value that came from one.
func (r *review) servedOnlyDeleted(p passage) bool {
	tainted := maps.Clone(r.Meant.deleted)
	for i := 0; i < len(p.tokens); {
		end := i + 1
		for end < len(p.tokens) && p.indent(end) < 0 {
			end++
		}
		line, whole := p.slice(i, end), p.slice(i, p.end(i))
		last := line.tokens[len(line.tokens)-1].Text
		opens := at(line.tokens, 0) != "if" && (last == "{" || last == ":")
		switch {
		case opens && p.indent(i) <= p.indent(0):
			tainted = maps.Clone(r.Meant.deleted) // another test begins
			i = end
			continue
		case opens && !mentions(line.tokens, tainted):
			i = end
			continue
		case mentions(whole.tokens, tainted):
			for _, name := range changedBy(line.tokens) {
				tainted[name] = true
			}
		case asserts(whole.tokens) && !line.is(setupCheck):
			return false
		}
		i += len(whole.tokens)
	}
	return true
}

// changedBy returns the names that a line assigns to or, if it is a bare call, those that it may change.
func changedBy(line []lex.Token) (names []string) {
	if i := slices.IndexFunc(line, func(t lex.Token) bool { return t.Text == "=" || t.Text == ":=" }); i >= 0 {
		line = line[:i]
	} else if asserts(line) || at(line, 0) == "if" {
		return nil
	}
	for i, t := range line {
		if t.Kind == lex.Name && !declaration.MatchString(t.Text) && at(line, i-1) != "." && t.Text != "if" {
			names = append(names, t.Text)
		}
	}
	return names
}

// asserts reports whether some code calls an assertion. A variable may be named like one, as "expected" is.
func asserts(code []lex.Token) bool {
	for i, t := range code {
		calls := t.Text == "assert" || slices.Contains([]string{"(", ".", "!", "::", "<"}, at(code, i+1))
		if calls && t.Kind == lex.Name && assertion.MatchString(t.Text) && t.Text != "True" && t.Text != "False" {
			return true
		}
	}
	return false
}
