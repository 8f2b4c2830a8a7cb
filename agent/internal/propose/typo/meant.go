package typo

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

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

// reading adds to what two names show by themselves, how the project uses them.
func (j *job) reading(s *site, r respelling) spell.Reading {
	c := j.corpus()
	// A variable of the same name in another function makes a word of it, and so does what can be imported.
	taken := r.ofUse && (j.bound(r) || slices.ContainsFunc(s.Moves, j.imports))
	reading := spell.Read(r.typed, r.Meant, func(word string) bool { return taken || j.projectWord(word, r.typed) })
	// Fingers seldom slip twice in the same way.
	repeated := r.ofUse && (j.missed[r.typed] > 1 || len(r.Edits[r.file.Path]) > 1)
	switch {
	case j.foreign(s, r) && reading == spell.Unclear && spell.Cost(r.typed, r.Meant) <= spell.Keystroke+1:
		return spell.Typo
	case reading == spell.Typo && len(r.typed) < 3 && (taken || repeated) && !strings.EqualFold(r.typed, r.Meant):
		return spell.Unclear
	case reading == spell.Typo && spell.Jumbles(r.typed, r.Meant):
		if j.mayBeInstance(s, r) {
			return spell.Unclear
		}
	case reading == spell.Typo && repeated && abbreviates(r.Meant, r.typed) && !j.foreign(s, r):
		return spell.Unclear
	case reading == spell.Unclear && repeated && c.Count(r.Meant) > 1 && !j.foreign(s, r):
		return spell.OwnName
	}
	return reading
}

// abbreviates reports whether a word that a name has, and another lacks, is short and not English.
// A project may well have a second such word that differs from it by a letter.
func abbreviates(name, other string) bool {
	const short = 5
	shared := spell.Words(other)
	return slices.ContainsFunc(spell.Words(name), func(word string) bool {
		return len(word) <= short && !slices.Contains(shared, word) && !spell.English(word)
	})
}

// projectWord reports whether the project has a word outside of a name, and of all those that are unknown.
func (j *job) projectWord(word, name string) bool {
	n := j.corpus().words()[word] - j.missedWords()[word]
	if j.missed[name] == 0 {
		n -= j.corpus().Count(name)
	}
	return n > 0
}

func (j *job) countMissedWords() map[string]int {
	words := map[string]int{}
	for name := range j.missed {
		spell.EachWord(name, func(word string) { words[word] += j.corpus().Count(name) })
	}
	return words
}

// foreign reports whether a name is sought where the user declares nothing: among modules, or a library's members.
func (j *job) foreign(s *site, r respelling) bool {
	if s.Name.Text == "" {
		return s.Problem.Category == problem.UnknownModule
	}
	listed := r.FromTool || slices.Contains(s.Scope, r.Meant) || slices.Contains(s.Problem.Hints, r.Meant)
	if !r.ofUse || !s.member() || !listed {
		return false
	}
	c, owner := j.corpus(), lastPart(s.Problem.Owner)
	name := c.Names()[r.Meant]
	return name == nil || name.Plain == 0 && len(c.binders()[r.Meant]) == 0 ||
		len(owner) > 1 && len(c.binders()[owner])+len(j.declarationsOf(owner)) == 0 && !c.modules()[owner]
}

// importsVariable doubts the import of a name that the file has as a variable of its own elsewhere,
// unless a compiler will see whether it fits.
func (j *job) importsVariable(s *site, m rules.Move) policy.Concern {
	own := func(at place) bool {
		return at.path == s.Path && !j.unknown[at] && !rules.Selected(s.Tokens, s.Index(at.offset))
	}
	if s.Problem.Stage == problem.Build || !j.imports(m) || !slices.ContainsFunc(j.corpus().binders()[s.Name.Text], own) {
		return policy.Concern{}
	}
	return policy.Guess.Says("%s is a variable elsewhere in %s, and may only not be declared yet here.", s.Name.Text, s.Path)
}

// mayBeInstance reports whether a name in small letters may be a variable that is named for its class.
// Where no compiler knows the types, the class passes in its place.
func (j *job) mayBeInstance(s *site, r respelling) bool {
	if !r.ofUse || s.Problem.Stage == problem.Build || s.member() || called(s.File, s.Name) ||
		!unicode.IsLower(rune(r.typed[0])) || !unicode.IsUpper(rune(r.Meant[0])) || slices.Contains(j.Keywords, r.Meant) {
		return false
	}
	// The typed name is among those that are counted.
	usual := j.corpus().shapes()[j.corpus().between(r.file.Tokens, r.at)]
	return j.missed[r.typed] > 1 || usual[shapeOf(r.typed)] > usual[shapeOf(r.Meant)]
}
