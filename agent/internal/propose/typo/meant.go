package typo

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// A respelling is what a move does to a name, be that the unknown one or a declaration.
type respelling struct {
	rules.Move
	typed string
	// file and at are the first token that it changes.
	file *rules.File
	at   int
	// ofUse is set unless it makes a declaration fit the site's name.
	ofUse bool
}

func respellsAny(m rules.Move) bool { return m.Meant != "" }

func (j *job) respelling(s *site, m rules.Move) (respelling, bool) {
	for _, path := range slices.Sorted(maps.Keys(m.Edits)) {
		for _, e := range m.Edits[path] {
			if f := j.file(path); f != nil && m.Meant != "" && e.New == m.Meant && e.Start < e.End {
				typed := f.Text[e.Start:e.End]
				return respelling{m, typed, f, min(f.Index(e.Start), len(f.Tokens)-1), typed == s.Name.Text}, true
			}
		}
	}
	return respelling{}, false
}

// questionRespellings says what speaks against each move that respells a name. What holds against the nearest
// holds against the runners-up, since a name that is no typo for that one is none for any. Of those that are
// refused it keeps one, for its reason.
func (j *job) questionRespellings(s *site, moves []rules.Move, h history) (kept []rules.Move) {
	var nearest policy.Concern
	concerns, follows, lowest := make([]policy.Concern, len(moves)), make([]bool, len(moves)), 0
	for i, m := range moves {
		r, ok := j.respelling(s, m)
		if !ok && s.Name.Text != "" {
			concerns[i] = worst(j.callsItself(s, m, false, h), j.importsVariable(s, m))
		}
		if !ok || slices.Contains(h.renames[r.typed], r.Meant) || documentedRename(r) {
			continue
		}
		concerns[i] = j.question(s, r, h)
		// A new name that nothing uses yet speaks for a rename, whatever else is near.
		follows[i] = r.ofUse && (!guessedRename(r) || j.corpus().Count(r.Meant) > 1 && h.gained[r.Meant] <= 0)
		cost := spell.Cost(r.typed, r.Meant)
		if follows[i] && (lowest == 0 || cost < lowest || cost == lowest && concerns[i].Grade() < nearest.Grade()) {
			nearest, lowest = concerns[i], cost
		}
	}
	var refused []rules.Move
	for i, m := range moves {
		if m.Concern = worst(m.Concern, concerns[i]); follows[i] {
			m.Concern = worst(m.Concern, nearest)
		}
		if follows[i] && nearest.Sure() && !concerns[i].Sure() {
			m.Cost++ // it is no equal of a plain typo's cure
		}
		if m.Concern.Grade() == policy.Refused && (follows[i] || concerns[i] == m.Concern) {
			refused = append(refused, m)
		} else {
			kept = append(kept, m)
		}
	}
	if len(refused) > 0 && (len(kept) == 0 || nearest.Grade() == policy.Refused) {
		reason := refused[max(slices.IndexFunc(refused, func(m rules.Move) bool { return m.Concern == nearest }), 0)]
		reason.Cost = refusedCost
		return append(rules.Sort(kept), reason)
	}
	return rules.Sort(kept)
}

// refusedCost puts a move that is offered only for its reason after all others.
const refusedCost = 100

func worst(a, b policy.Concern) policy.Concern {
	if b.Grade() > a.Grade() {
		return b
	}
	return a
}

// documentedRename reports whether a move finishes a rename that a comment shows. No other adds a word with no doubt.
func documentedRename(r respelling) bool {
	_, near := spell.Near(r.typed, r.Meant)
	return !near && !r.FromTool && r.Concern.Sure() && grown(r.Meant, r.typed)
}

// guessedRename reports whether a move rests on a name having got one more word, and already says that it is a guess.
func guessedRename(r respelling) bool {
	return r.ofUse && !r.FromTool && !r.Concern.Sure() && grown(r.Meant, r.typed)
}

// question returns the worst that speaks against one respelling.
func (j *job) question(s *site, r respelling, h history) policy.Concern {
	reading := j.reading(s, r)
	if strings.EqualFold(r.typed, r.Meant) && slices.Contains(h.renames[r.Meant], r.typed) {
		reading = spell.Typo
	}
	if r.ofUse {
		if where := cmp.Or(h.deleted(r.typed, r.Meant), j.declaredElsewhere(s, r)); where != "" {
			return exists(r, where)
		}
		if where := j.hiddenInLibrary(s, r); where != "" {
			return exists(r, where)
		}
		if itself := j.callsItself(s, r.Move, reading == spell.Typo, h); !itself.Sure() {
			return itself
		}
	} else if twin := (respelling{r.Move, r.Meant, s.File, s.Index(s.Name.Start), true}); s.Name.Text != "" {
		twin.Meant = r.typed
		if where := j.declaredElsewhere(s, twin); where != "" {
			return exists(twin, where)
		}
	}
	switch {
	case guessedRename(r):
		return policy.Concern{}
	case reading == spell.OwnName && h.gained[r.typed] < 0 && h.gained[r.Meant] > 0:
		return policy.Guess.Says("%s may be left over from a rename to %s, but that is only a guess.", r.typed, r.Meant)
	case reading == spell.OwnName && r.ofUse:
		return policy.Unfinished.Says(
			"%s is not declared yet. It reads like a name of its own, not a typo for %s.", r.typed, r.Meant)
	case reading == spell.OwnName:
		return policy.Unfinished.Says(
			"%s is not declared yet. %s reads like a name of its own, not a typo for it.", r.Meant, r.typed)
	}
	if reading == spell.Unclear {
		return policy.Guess.Says("%s may be a typo for %s, or else %s is not declared yet.",
			r.typed, r.Meant, cmp.Or(s.Name.Text, r.Meant))
	}
	return policy.Concern{}
}

func exists(r respelling, where string) policy.Concern {
	return policy.Elsewhere.Says("%s is no typo for %s: %s.", r.typed, r.Meant, where)
}

// importsVariable doubts the import of a name that the file has as a variable of its own elsewhere,
// unless a compiler will see whether it fits.
func (j *job) importsVariable(s *site, m rules.Move) policy.Concern {
	own := func(at place) bool {
		return at.path == s.Path && !j.unknown[at] && !rules.Selected(s.Tokens, s.Index(at.offset))
	}
	name := s.Name.Text
	if s.Problem.Stage == problem.Build || !j.imports(m) {
		return policy.Concern{}
	}
	// A plain value beside a member of the same name reads as the parameter that sets it.
	n, next := j.corpus().in(s.File)[name], s.Text[s.Name.End():min(s.Name.End()+1, len(s.Text))]
	sets := n.all > n.plain && name == strings.ToLower(name) && next != "." && next != "("
	if !sets && !slices.ContainsFunc(j.corpus().binders()[name], own) {
		return policy.Concern{}
	}
	return policy.Guess.Says("%s is a variable elsewhere in %s, and may only not be declared yet here.", name, s.Path)
}
