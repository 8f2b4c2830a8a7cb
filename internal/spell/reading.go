package spell

import (
	"slices"
	"strings"
	"unicode"
)

// A Reading is what a name is to another that is spelt much like it.
type Reading int

// The readings, from the likeliest to be a mistake.
const (
	// Typo is a slip of the fingers: the wrong case, two letters swapped, or a keystroke that gives no word.
	Typo Reading = iota
	// Unclear may be either. A lost letter turns "start" into "stat", but also "users" into "user".
	Unclear
	// OwnName means something else: an opposite, a sibling, or other words.
	OwnName
)

// Read says whether typed is a typo for meant, or a name of its own.
// known holds for the words, in small letters, that the project has apart from typed. It may be nil.
func Read(typed, meant string, known func(word string) bool) Reading {
	a, b := strings.ToLower(typed), strings.ToLower(meant)
	switch {
	case Renumbers(typed, meant):
		return OwnName
	case a != b && strings.Trim(a, "_") == strings.Trim(b, "_") && !strings.HasPrefix(b, "__"):
		return Unclear // _send is commonly the helper of send
	case Jumbles(typed, meant):
		return Typo
	}
	own, theirs := differing(Words(typed), Words(meant))
	_, near := Near(typed, meant)
	stroke := near && keystroke([]rune(a), []rune(b))
	isWord := func(word string) bool { return English(word) || len(word) > 1 && known != nil && known(word) }
	switch words := !slices.ContainsFunc(own, func(word string) bool { return !isWord(word) }); {
	case Contrasts(typed, meant):
		return OwnName
	case a == b+"s" && !strings.HasSuffix(b, "s"), words && stroke:
		return Unclear
	case words:
		return OwnName
	case stroke:
		return Typo
	case !slices.ContainsFunc(own, func(word string) bool { return !compound(word, isWord) }):
		return OwnName
	case near && len(own) == 1 && len(theirs) == 1 && misspelt(own[0], theirs[0]):
		return Typo
	}
	return Unclear
}

// Contrasts reports whether two names differ in one word and its opposite or sibling, as enabled and disabled do.
func Contrasts(a, b string) bool {
	own, theirs := differing(Words(a), Words(b))
	return len(own) == 1 && len(theirs) == 1 && siblings(own[0], theirs[0])
}

// Renumbers reports whether two names differ in their digits alone, as step1 and step2 do.
func Renumbers(a, b string) bool {
	letters := func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}
	return a != b && strings.Map(letters, a) == strings.Map(letters, b)
}

// Jumbles reports whether two names differ only in case and underscores, or in the order of two neighbours.
func Jumbles(typed, meant string) bool {
	typed, meant = strings.ToLower(typed), strings.ToLower(meant)
	if strings.ReplaceAll(typed, "_", "") == strings.ReplaceAll(meant, "_", "") {
		return true
	}
	a, b := differing([]rune(typed), []rune(meant))
	return len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// differing returns two lists without the start and the end that they share.
func differing[T comparable](a, b []T) ([]T, []T) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// keystroke reports whether a finger alone explains typed: it missed a key, struck one twice, or hit the next one.
func keystroke(typed, meant []rune) bool {
	a, b := differing(typed, meant)
	switch {
	case len(a) == 0:
		return len(b) == 1
	case len(a) > 1 || len(b) > 1:
		return false
	case len(b) == 1:
		return beside(a[0], b[0])
	}
	at := 0
	for at < len(meant) && typed[at] == meant[at] {
		at++
	}
	around := meant[max(at-1, 0):min(at+1, len(meant))]
	// At a name's start, or the end of a short one, a new letter more likely makes a new name.
	inside := at > 0 && (at < len(meant) || len(meant) > 4)
	return slices.ContainsFunc(around, func(r rune) bool { return r == a[0] || inside && beside(r, a[0]) })
}

// prefixes turn a word into its opposite, or into another of its family.
var prefixes = []string{"", "de", "dis", "en", "ex", "im", "in", "non", "out", "post", "pre", "re", "sub", "un"}

// siblings reports whether two words differ in an axis or a prefix, or are single letters.
func siblings(a, b string) bool {
	if len(a) == 1 && len(b) == 1 {
		return true
	}
	if x, y := differing([]byte(a), []byte(b)); len(x) == 1 && len(y) == 1 {
		atEnd := a[1:] == b[1:] || a[:len(a)-1] == b[:len(b)-1]
		// As a word's own letter, z is also the key beside x.
		return atEnd && x[0] >= 'x' && y[0] >= 'x' && !listed(b)
	}
	for _, one := range prefixes {
		stem, ok := strings.CutPrefix(a, one)
		if other, same := strings.CutSuffix(b, stem); ok && same && len(stem) > 2 && slices.Contains(prefixes, other) {
			return true
		}
	}
	return false
}

// compound reports whether a word is one that is known, or two of them run together, as getattr is.
func compound(word string, isWord func(string) bool) bool {
	for i := 3; i <= len(word)-3; i++ {
		if listed(word[:i]) && listed(word[i:]) {
			return true
		}
	}
	return isWord(word)
}

// misspelt reports whether what is no word is a wrong spelling of an English one. A letter
// of its own at either end is how a family of names is made, as with lstat and printf.
func misspelt(typed, meant string) bool {
	return len(meant) > 3 && English(meant) && typed[0] == meant[0] && !strings.HasPrefix(typed, meant)
}
