package guard

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// brokenByUpgrade returns the file's problems of the kinds that a dependency's new names or signatures cause.
// Where nothing checks those before the code runs, they are crashes.
func (r *review) brokenByUpgrade() []problem.Problem {
	own := func(u toolchain.Upgrade) bool { return &u.Toolchain.Language == r.language }
	if !slices.ContainsFunc(r.Meant.upgrades, own) {
		return nil
	}
	found := r.stranded(0, len(r.Before))
	if _, edited := r.Meant.change.Patch.Find(r.Path); !edited {
		for _, p := range r.Problems {
			if p.Stage == problem.Test && p.Path == r.Path {
				found = append(found, p)
			}
		}
	}
	return slices.DeleteFunc(found, func(p problem.Problem) bool {
		return !p.Category.Unresolved() && p.Category != problem.ArgumentCount && p.Category != problem.TypeMismatch
	})
}

// takenByUpgrade returns the names that the file has lost to an upgrade. A check may tell only of their import.
func (r *review) takenByUpgrade() map[string]bool {
	gone := map[string]bool{}
	for _, p := range r.brokenByUpgrade() {
		if p.Category.Unresolved() {
			gone[lastWord(p.Symbol)] = true
		}
	}
	return gone
}

// followsUpgrade reports whether an edit only imports anew where names are gone, or puts others in their place.
func (r *review) followsUpgrade(e exchange, gone map[string]bool) bool {
	swaps := func(was, now lex.Token) bool {
		return was.Text == now.Text || gone[was.Text] && now.Kind == lex.Name && !evasion.MatchString(now.Text)
	}
	return len(gone) > 0 && (r.onlyImports(r.Before[e.Start:e.End]+e.New) ||
		len(e.removed) > 0 && slices.EqualFunc(e.removed, e.added, swaps))
}

// repathed returns the edits that only take imports to the path of a package's new major version.
func (r *review) repathed() []patch.Edit {
	return slices.DeleteFunc(r.LineEdits(), func(e patch.Edit) bool {
		was := r.Before[e.Start:e.End]
		return !r.onlyImports(was) || !slices.ContainsFunc(r.Meant.upgrades, func(u toolchain.Upgrade) bool {
			return strings.ReplaceAll(was, u.Was.Name, u.Now.Name) == e.New
		})
	})
}
