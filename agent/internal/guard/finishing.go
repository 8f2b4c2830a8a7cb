package guard

import (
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

// implement returns the edits to a test that only give its stand-ins the methods that the user has added.
func (r *review) implement() (edits []patch.Edit) {
	isNew := func(d symbols.Difference) bool { return d.Kind == symbols.Added && d.After.Owner != "" }
	for _, h := range r.hunks() {
		defined, rest := r.language.Definitions(h.New), h.New
		for _, d := range defined {
			if slices.ContainsFunc(r.Meant.named[d.Name], isNew) {
				rest = strings.Replace(rest, h.New[d.Start:d.End], "", 1)
			}
		}
		// What is left may be an annotation.
		if h.Start == h.End && rest != h.New && len(words(rest)) <= len(defined) {
			edits = append(edits, h)
		}
	}
	return edits
}

// adapts reports whether a test that names something in the user's change is rewritten with all of its values,
// comparisons and assertions, and no new way out. Only a person can tell whether it then means the same.
func (r *review) adapts() bool {
	was, now := lex.Texts(r.before.code()), lex.Texts(r.after.code())
	concerned := slices.ContainsFunc(slices.Concat(was, now), func(text string) bool {
		return slices.ContainsFunc(r.Meant.named[text], func(d symbols.Difference) bool {
			return d.Kind != symbols.Changed || d.Signature
		})
	})
	lost, gained := surplus(was, now), surplus(now, was)
	count := func(texts []string) (n int) {
		for _, text := range texts {
			if assertion.MatchString(text) {
				n++
			}
		}
		return n
	}
	return concerned && !r.Deleted && count(gained) >= count(lost) && r.gains(reassignments) == "" &&
		!slices.ContainsFunc(gained, evasion.MatchString) && !slices.ContainsFunc(lost, func(text string) bool {
		return decisive.MatchString(text) || r.isValue(text) && !slices.Contains(gained, unquoted(text))
	})
}

// follows reports whether all that the change does to a test is to follow the declarations that the user changed.
// With those uses masked, the test must have all that it had, and gain nothing that lets it pass on other terms.
func (r *review) follows() bool {
	if len(r.Meant.uses)+len(r.Meant.moved) == 0 {
		return false
	}
	was, now := r.masked(passage{r.Before, r.before.code()}), r.masked(passage{r.After, r.after.code()})
	gained := surplus(now.rest, was.rest)
	if was.count == 0 || was.count != now.count || len(gained) > 0 && !was.reshaped || !r.keepsAll(was, now) {
		return false
	}
	for range len(errorGuard.FindAllString(r.After, -1)) - len(errorGuard.FindAllString(r.Before, -1)) {
		gained = surplus(gained, []string{"if", "!="})
	}
	weakens := func(text string) bool {
		return evasion.MatchString(text) || arithmetic.MatchString(text) && !wrapping[text]
	}
	if slices.ContainsFunc(gained, weakens) || r.gains(reassignments) != "" {
		return false
	}
	gained = append(gained, surplus(now.arguments, was.arguments)...)
	invents := slices.ContainsFunc(gained, func(text string) bool {
		return r.isValue(text) || constantWord[text] && text != "nil"
	})
	replaces := slices.ContainsFunc(surplus(was.arguments, now.arguments), func(text string) bool {
		return !was.dropped[text]
	})
	switch {
	case now.aliases > was.aliases:
		r.raise(policy.EditsTest, aliased)
	case invents || replaces:
		r.raise(policy.EditsTest, "passes other values in the test; make sure that they are the intended ones")
	default:
		r.raise(policy.EditsTest, "follows your change").Explained = true
	}
	r.errors()
	return true
}

const aliased = "imports something under another name; make sure that the test still has its subject"

// keepsAll reports whether a test still has its code, in order, and its comments.
// Arguments may go only with a parameter.
func (r *review) keepsAll(was, now usage) bool {
	needed := slices.DeleteFunc(slices.Clone(was.rest), func(text string) bool { return wrapping[text] })
	ordered := slices.DeleteFunc(slices.Clone(needed), func(text string) bool { return text == "if" })
	return len(surplus(needed, now.rest)) == 0 && within(ordered, now.rest) &&
		(len(was.dropped) > 0 || len(surplus(was.arguments, now.arguments)) == 0) &&
		len(surplus(r.comments(r.Before), r.comments(r.After))) == 0
}

var (
	// wrapping are the words that come and go around a use when its declaration changes.
	wrapping = setOf(strings.Fields("& * ( ) ; await async mut = :="))
	// errorGuard matches the test for an error that fails the test.
	errorGuard = regexp.MustCompile(`\bif [^{\n]*\berr\w* != nil \{\s*\w+\.(Fatal|Error)`)
	// pathString matches a string that names something, as a mock's target does.
	pathString = regexp.MustCompile(`^(["'](?:[\w/]+\.)*)(\w+)(["'])$`)
)

// A usage is how a test uses the declarations that the user changed.
type usage struct {
	// rest is its code without imports, and with one word for each use. arguments are the words and values of those.
	rest, arguments []string
	count, aliases  int
	// reshaped is set if a signature has changed, and dropped has the words that the signatures have lost.
	reshaped bool
	dropped  map[string]bool
}

func (r *review) masked(p passage) usage {
	u := usage{dropped: map[string]bool{}}
	for i := 0; i < len(p.tokens); i++ {
		t := p.tokens[i]
		if p.indent(i) >= 0 && t.Kind == lex.Name && r.onlyImports(lines.First(p.text[t.Start:])) {
			end := p.end(i)
			u.aliases += len(p.slice(i, end).tokens) - len(surplus(lex.Texts(p.slice(i, end).tokens), []string{"as"}))
			i = end - 1
			continue
		}
		if m := pathString.FindStringSubmatch(t.Text); m != nil && r.Meant.uses[m[2]].Kind == symbols.Renamed {
			u.rest, u.count = append(u.rest, m[1]+r.Meant.uses[m[2]].After.Name+m[3]), u.count+1
		} else if file := r.Meant.moved[stem(unquoted(t.Text))]; file != "" && t.Kind == lex.String {
			u.rest, u.count = append(u.rest, `"`+file+`"`), u.count+1
		} else if d, changed := r.Meant.uses[t.Text]; changed {
			i = u.add(d, p, i)
		} else {
			u.rest = append(u.rest, t.Text)
		}
	}
	return u
}

// add notes the use at i, and returns the index of its last token.
func (u *usage) add(d symbols.Difference, p passage, i int) int {
	reshaped := d.Signature || d.Before.Owner != d.After.Owner
	// A function's qualifier changes when it moves, and its first argument may become a receiver.
	qualified := func(n int) bool {
		return n > 1 && (u.rest[n-1] == "." || u.rest[n-1] == "::") && lastWord(u.rest[n-2]) == u.rest[n-2]
	}
	for n := len(u.rest); qualified(n); n -= 2 {
		if d.Before.Owner != d.After.Owner {
			u.arguments = append(u.arguments, u.rest[n-2])
		} else if d.Kind != symbols.Moved {
			break
		}
		u.rest = u.rest[:n-2]
	}
	u.rest, u.count, u.reshaped = append(u.rest, d.After.Name), u.count+1, u.reshaped || reshaped
	for _, word := range surplus(d.Before.Signature, d.After.Signature) {
		u.dropped[word] = true
	}
	next := at(p.tokens, i+1)
	if !reshaped || next != "(" && (next != "{" || d.After.Kind == toolchain.Function) {
		return i
	}
	end := min(p.closer(i+1), len(p.tokens)-1)
	if asserts(p.tokens[i+1 : end+1]) {
		return i // a callback's assertions stay in sight
	}
	for _, t := range p.tokens[i+1 : end+1] {
		if t.Kind != lex.Mark {
			u.arguments = append(u.arguments, t.Text)
		}
	}
	return end
}

// reassignments lists the statements that give a new value to a name that has one already.
func reassignments(p passage) (found []string) {
	seen := map[string]bool{}
	for i, t := range p.tokens {
		next := at(p.tokens, i+1)
		starts := p.indent(i) >= 0 || declaration.MatchString(at(p.tokens, i-1))
		if (next == "=" || next == ":=" || next == "+=") && starts && seen[t.Text] && !errorName.MatchString(t.Text) {
			found = append(found, t.Text)
		}
		seen[t.Text] = true
	}
	return found
}
