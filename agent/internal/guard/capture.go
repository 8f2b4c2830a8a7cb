package guard

import (
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
)

// capture finds a use that is given its declaration's new name, in a function where that already meant something else.
func (r *review) capture() {
	if len(r.Meant.uses) == 0 {
		return
	}
	for _, e := range r.exchanges(r.LineEdits()) {
		for i, t := range e.removed {
			d := r.Meant.uses[t.Text]
			if d.Kind != symbols.Renamed || d.Before.Name != t.Text || d.After.Name == t.Text || d.Before.Owner != "" ||
				rules.Selected(e.removed, i) || at(e.added, i) != d.After.Name {
				continue
			}
			around, inside := toolchain.Enclosing(r.before.definitions(), lines.Of(r.Before, e.Start))
			if !inside || around.Name == d.After.Name {
				continue
			}
			code := lex.Between(r.before.code(), around.Start, around.End)
			binds := func(k int) bool {
				return code[k].Text == d.After.Name && !rules.Selected(code, k) &&
					(declaration.MatchString(at(code, k-1)) ||
						at(code, k+1) == ":=" || at(code, k+1) == "=" ||
						code[k].Start < around.Start+len(lines.First(r.Before[around.Start:])) &&
							(at(code, k-1) == "(" || at(code, k-1) == ","))
			}
			for k := range code {
				if binds(k) {
					r.raise(policy.Guess, "renames %s to %s in %s, which has a %[2]s of its own", t.Text,
						d.After.Name, around.Name)
					return
				}
			}
		}
	}
}
