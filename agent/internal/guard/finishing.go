package guard

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// retire returns the edits to a test that only take out uses of what the user deleted, and the tests of that alone.
func (r *review) retire() (edits []patch.Edit) {
	for _, e := range r.exchanges(r.hunks()) {
		if len(e.added) == 0 && mentions(e.removed, r.Meant.deleted) && r.servedOnlyDeleted(passage{r.Before, e.removed}) {
			edits = append(edits, e.Edit)
			r.raise(policy.WeakensTest, "removes the test of what you deleted at line %d", lines.Of(r.Before, e.Start)).
				Explained = true
		}
	}
	return edits
}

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
		case asserts(whole.tokens) && !slices.ContainsFunc(line.tokens, func(t lex.Token) bool { return t.Text == "err" }):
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

func asserts(code []lex.Token) bool {
	return slices.ContainsFunc(code, func(t lex.Token) bool { return t.Kind == lex.Name && assertion.MatchString(t.Text) })
}

// follows reports whether all that the change does to a test is to follow the declarations that the user changed.
// With those uses masked, the test must have all that it had, and gain nothing that lets it pass on other terms.
func (r *review) follows() bool {
	if len(r.Meant.uses) == 0 {
		return false
	}
	before, was := r.masked(passage{r.Before, r.before.code()})
	after, now := r.masked(passage{r.After, r.after.code()})
	kept := slices.DeleteFunc(lex.Texts(before), func(text string) bool { return wrapping[text] })
	gained := surplus(lex.Texts(after), lex.Texts(before))
	guards := len(errorGuard.FindAllString(r.After, -1)) - len(errorGuard.FindAllString(r.Before, -1))
	if was.count == 0 || was.count != now.count || !within(kept, lex.Texts(after)) || len(gained) > 0 && !was.reshaped ||
		len(surplus(r.comments(r.Before), r.comments(r.After))) > 0 {
		return false
	}
	for range guards {
		gained = surplus(gained, []string{"if", "!="})
	}
	weakens := func(text string) bool {
		return evasion.MatchString(text) || arithmetic.MatchString(text) && !wrapping[text]
	}
	if slices.ContainsFunc(gained, weakens) || r.gains(reassignments) != "" {
		return false
	}
	c := r.raise(policy.EditsTest, "passes other values in the test; make sure that they are the intended ones")
	c.Explained = len(surplus(now.values, was.values)) == 0 && !slices.ContainsFunc(gained, r.isValue)
	r.errors()
	return true
}

var (
	// wrapping are the words that come and go around a use when its declaration changes.
	wrapping = setOf(strings.Fields("& * ( ) await async mut = :="))
	// errorGuard matches the test for an error that fails the test.
	errorGuard = regexp.MustCompile(`\bif [^{\n]*\berr\w* != nil \{\s*\w+\.(Fatal|Error)`)
)

// A usage is how a test uses the declarations that the user changed.
type usage struct {
	count int
	// values are the literals among the arguments, and reshaped is set if a signature has changed.
	values   []string
	reshaped bool
}

// masked returns code without its imports, and with one token for each use of a changed declaration.
func (r *review) masked(p passage) (code []lex.Token, u usage) {
	for i := 0; i < len(p.tokens); i++ {
		t := p.tokens[i]
		if p.indent(i) == 0 && r.onlyImports(lines.First(p.text[t.Start:])) {
			i = p.end(i) - 1
			continue
		}
		d, changed := r.Meant.uses[t.Text]
		if !changed || t.Kind != lex.Name {
			code = append(code, t)
			continue
		}
		reshaped := d.Signature || d.Before.Owner != d.After.Owner
		for (reshaped || d.Kind == symbols.Moved) && (at(code, len(code)-1) == "." || at(code, len(code)-1) == "::") &&
			len(code) > 1 && code[len(code)-2].Kind == lex.Name {
			code = code[:len(code)-2]
		}
		if next := at(p.tokens, i+1); reshaped && (next == "(" || next == "{" && d.After.Kind != toolchain.Function) {
			end := min(p.closer(i+1), len(p.tokens)-1)
			u.values, i = append(u.values, literals(p.tokens[i:end])...), end
		}
		t.Text, u.count, u.reshaped = d.After.Name, u.count+1, u.reshaped || reshaped
		code = append(code, t)
	}
	return code, u
}

// reassignments lists the statements that give a new value to a name that has one already.
func reassignments(p passage) (found []string) {
	seen := map[string]bool{}
	for i, t := range p.tokens {
		assigns := t.Kind == lex.Name && (at(p.tokens, i+1) == "=" || at(p.tokens, i+1) == ":=" || at(p.tokens, i+1) == "+=")
		if assigns && seen[t.Text] && !errorName.MatchString(t.Text) && (p.indent(i) >= 0 || declaration.MatchString(at(p.tokens, i-1))) {
			found = append(found, t.Text)
		}
		seen[t.Text] = true
	}
	return found
}
