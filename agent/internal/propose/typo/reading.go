package typo

import (
	"slices"
	"strings"
	"unicode"

	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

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
	case reading == spell.Typo && initials(r.typed, r.Meant) && !j.foreign(s, r):
		return spell.Unclear
	case reading == spell.Typo && spell.Jumbles(r.typed, r.Meant):
		if j.mayBeInstance(s, r) || j.mayBeClass(s, r) {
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

// initials reports whether two names differ in a few letters that are not spoken as a word. Any
// others of the same length are as good a name: rx and tx, ms and ns, RGB and GRB.
func initials(typed, meant string) bool {
	a, b := spell.Words(typed), spell.Words(meant)
	for i := range min(len(a), len(b)) {
		if len(a) == len(b) && a[i] != b[i] && len(a[i]) == len(b[i]) && len(b[i]) <= 3 {
			return !strings.ContainsAny(b[i], "aeiouy") || !spell.English(b[i])
		}
	}
	return false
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

// mayBeInstance reports whether a name in small letters may be a variable that is named for its class.
// Where no compiler knows the types, the class passes in its place.
func (j *job) mayBeInstance(s *site, r respelling) bool {
	if !r.ofUse || s.Problem.Stage == problem.Build || s.member() || called(s.File, s.Name) ||
		!unicode.IsLower(rune(r.typed[0])) || !unicode.IsUpper(rune(r.Meant[0])) ||
		slices.Contains(j.Keywords, r.Meant) {
		return false
	}
	// The typed name is among those that are counted.
	usual := j.corpus().shapes()[j.corpus().between(r.file.Tokens, r.at)]
	return j.missed[r.typed] > 1 || usual[shapeOf(r.typed)] > usual[shapeOf(r.Meant)]
}

// mayBeClass is mayBeInstance the other way round: a capitalised name may be the class of the project's like one.
func (j *job) mayBeClass(s *site, r respelling) bool {
	return r.ofUse && s.Problem.Stage != problem.Build && called(s.File, s.Name) && !s.member() &&
		!slices.Contains(j.Builtins, r.Meant) && !strings.Contains(r.typed, "_") &&
		r.typed == strings.ToUpper(r.Meant[:1])+r.Meant[1:]
}
