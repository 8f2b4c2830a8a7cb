package spell

import (
	_ "embed"
	"strings"
)

// triples are the runs of three letters that four or more words have, of those that occur three
// times or more in comments of Go's standard library. "^" and "$" stand for the ends of a word.
//
//go:embed triples.txt
var triples string

// English reports whether a run of three small letters, or of two and an end of a word, is usual in English.
func English(triple string) bool { return strings.Contains(triples, triple) }
