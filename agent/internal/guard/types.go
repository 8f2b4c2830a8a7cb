package guard

import (
	"slices"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// types finds a type that the change gives up, widens or merely asserts.
func (r *review) types() {
	idioms := r.language.Idioms
	if found := r.brings(idioms.Untyped); found != "" {
		r.raise(policy.DropsType, "switches type checking off with `%s`; use the right type", found).
			Explained = r.asksFor(found)
	} else if found := r.brings(idioms.Widens); found != "" && !r.drafted() && !r.narrows() {
		r.raise(policy.Loosens, "widens or asserts a type with `%s`; make sure that it is true of every value", found).
			Explained = r.asksFor(found)
	}
	if found := r.brings(idioms.SetsAside); found != "" {
		r.raise(policy.Loosens, "quiets the compiler with `%s`, which does not use the value", found)
	}
}

// narrows reports whether the change switches the checking of some type on.
func (r *review) narrows() bool {
	back := patch.Change{Path: r.Path, Before: r.After, After: r.Before}
	return newDiff(back, r.language).brings(r.language.Idioms.Untyped) != ""
}

// asksFor reports whether the user has just written the same into a declaration that the patched code names.
func (r *review) asksFor(idiom string) bool {
	_, after := r.changedCode()
	return slices.ContainsFunc(after.tokens, func(t lex.Token) bool {
		d := r.Meant.uses[t.Text]
		return d.Signature && len(words(idiom)) > 0 &&
			slices.Contains(surplus(d.After.Signature, d.Before.Signature), lastWord(idiom))
	})
}
