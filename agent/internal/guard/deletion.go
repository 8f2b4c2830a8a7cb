package guard

import (
	"slices"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// A balance is what a patch has less and more of, once code that only moved is set aside.
type balance struct {
	lost, gained map[string]bool
	// gains is set if anything is new, and gainsName if a name is.
	gains, gainsName bool
}

func balanceOf(files []*review) balance {
	var removed, added []lex.Token
	for _, r := range files {
		for _, e := range r.exchanges(r.hunks()) {
			removed, added = append(removed, e.removed...), append(added, e.added...)
		}
	}
	gained := setOf(surplus(lex.Texts(added), lex.Texts(removed)))
	return balance{
		lost:      setOf(surplus(lex.Texts(removed), lex.Texts(added))),
		gained:    gained,
		gains:     len(gained) > 0,
		gainsName: slices.ContainsFunc(added, func(t lex.Token) bool { return gained[t.Text] && telling(t) }),
	}
}

// deletion finds a problem that the change cures by removing the code that has it.
func (r *review) deletion() {
	for _, p := range r.here {
		if p.Stage == problem.Syntax || p.Category == problem.BadSyntax || p.Category.Removable() {
			continue
		}
		start, end := lines.Span(r.Before, p.Line)
		first, _ := r.shift().Follow(p.Line)
		from, to := lines.Span(r.After, first)
		if r.After[from:to] == r.Before[start:end] || toolchain.Matches(r.language.Import, r.Before[start:end]) {
			continue
		}
		line, whole := lex.Between(r.before.code(), start, end), r.whole.balance()
		// The line is gone if nothing took its place: its names are lost, and no new one came.
		kept := slices.ContainsFunc(line, func(t lex.Token) bool { return telling(t) && !whole.lost[t.Text] })
		gone := names(line) > 0 && !kept && (names(line) > 1 || !whole.gains && !p.Excess)
		switch {
		case whole.gainsName:
		case !gone && !cutsOut(p, line, whole):
			if name := lastWord(p.Symbol); r.ByModel && p.Category.Unresolved() && whole.lost[name] && whole.gains {
				r.raise(policy.Guess, "does without %s, which is not declared yet; see that nothing is lost", name)
			}
		case mentions(line, r.Meant.deleted) || r.orphaned(p):
			r.raise(policy.Deletes, "removes a use of what you deleted at line %d; "+
				"make sure that nothing should take its place", p.Line).Explained = true
		case p.Stage == problem.Test:
			// The line may be a stray one, and the test still has to pass without it.
			r.raise(policy.Removes, "deletes line %d, where a test crashed; make sure that nothing needs it", p.Line)
		default:
			r.raise(policy.Deletes, "deletes the failing code at line %d instead of repairing it", p.Line)
		}
	}
}

// removal doubts a model's patch that only takes code away, when no check has asked for that.
func (r *review) removal() {
	whole := r.whole.balance()
	asked := slices.ContainsFunc(r.Problems, func(p problem.Problem) bool {
		return p.Excess || p.Category.Removable() && len(r.Meant.named[lastWord(p.Symbol)]) == 0 || rules.Unparsed(p)
	})
	for _, e := range r.exchanges(r.hunks()) {
		lost := slices.ContainsFunc(e.removed, func(t lex.Token) bool { return whole.lost[t.Text] })
		if r.ByModel && !asked && !whole.gains && len(e.added) == 0 && names(e.removed) > 0 && lost && !r.raised() {
			r.raise(policy.Removes, "only takes away `%s`; make sure that nothing needs it",
				passage{r.Before, e.removed})
		}
	}
}

// lostFile doubts the deletion of a file, unless the patch only moves it. No check can tell that it is not missed.
func (r *review) lostFile() {
	moved := func(other *review) bool { return other.Created && other.After == r.Before }
	if r.Deleted && !slices.ContainsFunc(r.whole.files, moved) {
		r.raise(policy.Removes, "deletes the file; make sure that nothing in it is needed")
	}
}

// lostDeclaration doubts a model's patch after which a function or a type is gone, when no check has asked for that.
func (r *review) lostDeclaration() {
	if !r.ByModel || r.raised() || r.unparsed() {
		return
	}
	for _, d := range r.declarations() {
		if d.Kind != symbols.Removed || d.Before.Kind != toolchain.Function && d.Before.Kind != toolchain.Type {
			continue
		}
		asked := slices.ContainsFunc(r.Problems, func(p problem.Problem) bool {
			return p.Category.Removable() && slices.Contains(words(p.Message), d.Before.Name)
		})
		if !asked && r.whole.balance().lost[d.Before.Name] {
			r.raise(policy.Removes, "deletes %s; make sure that nothing needs it", d.Before.FullName())
			return
		}
	}
}

// raised reports whether anything speaks against the file's change already.
func (r *review) raised() bool {
	return slices.ContainsFunc(r.whole.concerns, func(c policy.Concern) bool { return c.Path == r.Path && !c.Sure() })
}

// cutsOut reports whether a patch takes away the name that a problem is about, or the interface that a type
// fails to implement. A qualifier may go, since what it qualified stays.
func cutsOut(p problem.Problem, line []lex.Token, whole balance) bool {
	for i, t := range line {
		about := p.Category.Unresolved() && t.Text == lastWord(p.Symbol) || p.Category == problem.Unimplemented
		qualifies := at(line, i+1) == "." || at(line, i+1) == "::"
		if about && telling(t) && whole.lost[t.Text] && !qualifies && (!whole.gains || at(line, i+1) == "(") {
			return true
		}
	}
	return false
}
