package spell

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// wordList holds, in order, the words that several files have in the comments of the standard libraries
// of C, Go, Java, Python and TypeScript, and some that only applications are written with.
//
//go:embed words.txt
var wordList string

var english = sync.OnceValue(func() []string { return strings.Fields(wordList) })

func listed(word string) bool {
	_, found := slices.BinarySearch(english(), word)
	return found
}

// English reports whether a word in small letters is English, or a usual abbreviation.
func English(word string) bool {
	if listed(word) {
		return true
	}
	for _, ending := range []string{"s", "ed", "ing"} {
		// After a stem's own last letter, an ending is more likely a key that was struck twice.
		stem, ok := strings.CutSuffix(word, ending)
		if ok && len(stem) > 3 && stem[len(stem)-1] != ending[0] && listed(stem) && !inflected(stem) {
			return true
		}
	}
	return false
}

func inflected(word string) bool {
	return strings.HasSuffix(word, "ed") || strings.HasSuffix(word, "s")
}

// usualTriples is how many words must have a run of letters for it to be usual.
const usualTriples = 4

var triples = sync.OnceValue(func() map[string]int {
	counts := map[string]int{}
	for _, word := range english() {
		Triples(word, func(triple string) { counts[triple]++ })
	}
	return counts
})

// Usual reports whether English often has one of the runs that Triples gives.
func Usual(triple string) bool { return triples()[triple] >= usualTriples }

// Triples visits each run of three letters in a word. "^" and "$" stand for its ends.
func Triples(word string, each func(string)) {
	word = "^" + word + "$"
	for i := range len(word) - 2 {
		each(word[i : i+3])
	}
}

// EachWord cuts a name or a text at each hump and at all that is no letter, and visits the words in small letters.
func EachWord(text string, each func(string)) {
	start, previous := -1, ' '
	for i, r := range text + " " {
		if start >= 0 && (!unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous)) {
			each(strings.ToLower(text[start:i]))
			start = -1
		}
		if previous = r; start < 0 && unicode.IsLetter(r) {
			start = i
		}
	}
}

// Words lists what EachWord visits.
func Words(name string) (words []string) {
	EachWord(name, func(word string) { words = append(words, word) })
	return words
}
