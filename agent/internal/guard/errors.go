package guard

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

var (
	errorName = regexp.MustCompile(`^(e|ex|exc|err\w*|\w*[eE]rr(or)?)$`)
	// passesOn are the words with which code hands a failure to somebody who can act on it.
	passesOn = regexp.MustCompile(`^(Fatal|Panic|Error[f]?$|Fail|fail|next$|callback$|cb$|done$|abort)`)
)

const handleIt = "; handle it or pass it on, as the code around it does"

// errors finds failures that nobody hears of once the change is made.
func (r *review) errors() {
	idioms := r.language.Idioms
	switch found := r.brings(idioms.DropsError); {
	case found == "":
	case r.curesByDropping(found):
		r.raise(policy.DropsError, "drops an error with `%s`"+handleIt, found)
	default:
		r.raise(policy.Loosens, "sets a result aside with `%s`; make sure that it is no error", found)
	}
	if found := r.gains(r.handlers(silent)); found != "" {
		r.raise(policy.DropsError, "swallows a failure at `%s` instead of removing its cause", found)
	} else if found := cmp.Or(r.gains(r.handlers(defaults)), r.brings(idioms.Defaults)); found != "" {
		r.raise(policy.Loosens, "goes on after a failure at `%s`; make sure that it should", found)
	}
	r.unheardErrors()
}

// curesByDropping reports whether a result is set aside because a check asked for it, and may be an error.
func (r *review) curesByDropping(found string) bool {
	if d := r.Meant.uses[lastWord(found)]; d.Signature {
		return slices.Contains(d.After.Signature, "error") || slices.Contains(d.After.Signature, "Result")
	}
	return slices.ContainsFunc(r.here, func(p problem.Problem) bool {
		first, _ := r.shift().Follow(p.Line)
		return r.shift().Wrote(first)
	})
}

// unheardErrors finds an error that a check calls unused and that goes, and a failure that is no longer raised.
func (r *review) unheardErrors() {
	before, after := r.changedCode()
	lost := surplus(lex.Texts(before.tokens), lex.Texts(after.tokens))
	callsStay := len(called(before.tokens)) == len(called(after.tokens))
	aside := words(r.brings(r.language.Idioms.SetsAside))
	for _, p := range r.here {
		assigned := p.Category == problem.Unused && strings.HasPrefix(p.Symbol, "err") &&
			strings.Contains(lines.Text(r.Before, p.Line), "=")
		if assigned && (slices.Contains(aside, p.Symbol) || slices.Contains(lost, p.Symbol) && callsStay) {
			r.raise(policy.DropsError, "drops the error in %s"+handleIt, p.Symbol)
		}
	}
	if fails := r.language.Idioms.Fails; fails != nil && r.testsFail() && !r.whole.balance().gainsName {
		if len(fails.FindAllString(after.outline(), -1)) < len(fails.FindAllString(before.outline(), -1)) {
			r.raise(policy.Removes, "no longer fails where it did; make sure that the check was needless")
		}
	}
}

// idleMark are the marks that make no value.
var idleMark = setOf(strings.Fields("; , ( )"))

// A handling is what becomes of a failure that code has caught.
type handling int

const (
	passed handling = iota
	defaults
	silent
)

// handlers returns a search for the places where code catches a failure and handles it in one way.
func (r *review) handlers(how handling) func(passage) []string {
	return func(p passage) (found []string) {
		for i := range p.tokens {
			if head, body, ok := p.handler(i); ok && r.handling(head, body) == how {
				found = append(found, p.line(i))
			}
		}
		return found
	}
}

// handler returns the head and the body of the one at i: a catch, a promise's, a match on Err, or a test for nil.
func (p passage) handler(i int) (head, body passage, ok bool) {
	switch word := p.tokens[i].Text; {
	case p.tokens[i].Kind != lex.Name:
	case word == "catch" && at(p.tokens, i-1) == ".":
		call := p.slice(i+1, p.closer(i+1))
		head, body = call.block(0)
	case word == "catch", word == "except",
		word == "Err" && at(p.tokens, i+1) == "(" && at(p.tokens, p.closer(i+1)+1) == "=>":
		head, body = p.block(i)
	case at(p.tokens, i+1)+at(p.tokens, i+2)+at(p.tokens, i+3) == "!=nil{" && errorName.MatchString(word):
		_, body = p.block(i)
		head = p.slice(i, i+1)
	}
	return head, body, body.text != ""
}

func (r *review) handling(head, body passage) handling {
	caught := map[string]bool{}
	for _, t := range head.tokens {
		caught[t.Text] = errorName.MatchString(t.Text)
	}
	how := silent
	for _, s := range r.working(body) {
		switch {
		case toolchain.Matches(r.language.Idioms.Fails, s.outline()):
			return passed
		case s.is(logs):
			how = defaults
		case mentions(s.tokens, caught), slices.ContainsFunc(called(s.tokens), passesOn.MatchString):
			return passed
		case slices.ContainsFunc(s.tokens, func(t lex.Token) bool { return !leaves[t.Text] && !idleMark[t.Text] }):
			how = defaults
		}
	}
	return how
}
