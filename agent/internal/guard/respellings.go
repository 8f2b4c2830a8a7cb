package guard

import (
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/spell"
)

// respellings finds a name that is not declared yet, and that a model swaps for one much like it.
// The rules weigh their own respellings, with more to go on.
func (r *review) respellings() {
	missing := map[string]bool{}
	for _, p := range r.here {
		missing[lastWord(p.Symbol)] = missing[lastWord(p.Symbol)] || p.Category.Unresolved()
	}
	for _, e := range r.exchanges(r.LineEdits()) {
		for i, typed := range e.removed {
			if len(e.removed) != len(e.added) || !missing[typed.Text] || e.added[i].Kind != lex.Name {
				continue
			}
			meant := e.added[i].Text
			reading := spell.Read(typed.Text, meant, nil)
			if meant == typed.Text || reading == spell.Typo {
				continue
			}
			d, _ := toolchain.Enclosing(r.before.definitions(), lines.Of(r.Before, typed.Start))
			own := at(e.added, i-1) != "." && at(e.added, i-1) != "::" || selves[at(e.added, i-2)]
			change := r.Meant.uses[typed.Text]
			explained := change.Kind == symbols.Renamed && change.After.Name == meant
			switch {
			case meant == d.Name && own && at(e.added, i+1) == "(":
				r.raise(policy.CallsItself, "makes %s call itself in place of %s, which is not declared yet",
					meant, typed.Text).Explained = explained
			case reading == spell.OwnName && resemble(typed.Text, meant):
				r.raise(policy.Unfinished, "takes %s for %s, but it is a name of its own that is not declared yet",
					typed.Text, meant).Explained = explained
			}
		}
	}
}

var selves = setOf([]string{"self", "Self", "this", "cls"})

// resemble reports whether one name may have been picked only because it looks like the other.
func resemble(a, b string) bool {
	return nearTo(a)(b) || spell.Renumbers(a, b) || spell.Cost(a, b) <= 2*spell.Keystroke && len(a) > 3
}
