package redact

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"selfrepair/internal/secret"
)

// longPhrase is how many ordinary words in a row are no longer in a log and in a file by chance.
const longPhrase = 5

var seed = maphash.MakeSeed()

// A vocabulary is the words of some files, and the pairs of them that follow one another in a line.
// Tools print data with their own quotes, commas and brackets, so only the words can be compared.
type vocabulary map[uint64]struct{}

func key(before, word string) uint64 { return maphash.Comparable(seed, [2]string{before, word}) }

func (v vocabulary) has(before, word string) bool {
	_, ok := v[key(before, word)]
	return ok
}

func (v vocabulary) addWords(text string) {
	for at := range words(text) {
		v[key("", text[at.Start:at.End])] = struct{}{}
	}
}

func (v vocabulary) addPhrases(text string) {
	for line := range strings.Lines(text) {
		before := ""
		for at := range words(line) {
			word := line[at.Start:at.End]
			v[key("", word)], v[key(before, word)] = struct{}{}, struct{}{}
			before = word
		}
	}
}

// words yields the names and numbers of a text. A date, an amount or a mail address is one word.
func words(text string) iter.Seq[secret.Span] {
	return func(yield func(secret.Span) bool) {
		start, end := -1, 0
		for i, r := range text {
			switch {
			case (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)) && (i == 0 || text[i-1] != '\\'):
				if start < 0 {
					start = i
				}
				end = i + utf8.RuneLen(r)
			case start < 0, i == end && strings.ContainsRune("-.@", r):
			case !yield(secret.Span{Start: start, End: end}):
				return
			default:
				start = -1
			}
		}
		if start >= 0 {
			yield(secret.Span{Start: start, End: end})
		}
	}
}

// quotations returns where a log repeats the files of this vocabulary. public reports
// whether a word is also in a file that may be shown, so that it gives nothing away.
func (v vocabulary) quotations(log string, public func(word string) bool) (found []secret.Span) {
	if len(v) == 0 {
		return nil
	}
	all := slices.Collect(words(log))
	word := func(at secret.Span) string { return log[at.Start:at.End] }
	follows := func(a, b secret.Span) bool {
		return v.has(word(a), word(b)) && !strings.Contains(log[a.End:b.Start], "\n")
	}
	for first, end := 0, 0; first < len(all); first = end {
		for end = first + 1; end < len(all) && follows(all[end-1], all[end]); {
			end++
		}
		run := all[first:end]
		before, after := log[:run[0].Start], log[run[len(run)-1].End:]
		quoted := before != "" && after != "" && strings.ContainsAny(before[len(before)-1:], `"'`) &&
			strings.ContainsAny(after[:1], `"'\.`)
		telling := func(at secret.Span) bool {
			w := word(at)
			return len(w) >= 3 && (quoted || len(run) >= longPhrase || distinct(w)) && v.has("", w) && !public(w)
		}
		if slices.ContainsFunc(run, telling) {
			found = append(found, run...)
		}
	}
	if len(found) == 0 {
		return nil
	}
	// What a tool has cut in two is in no vocabulary.
	for _, at := range all {
		cut := strings.HasPrefix(strings.TrimLeft(log[at.End:], "-@"), "...") ||
			strings.HasSuffix(strings.TrimRight(log[:at.Start], "-@"), "...")
		if cut && !public(word(at)) {
			found = append(found, at)
		}
	}
	return found
}

// distinct reports whether a word is a proper name, a code or a long number, unlike what tools say themselves.
func distinct(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	proper := unicode.IsUpper(first) && word != strings.ToUpper(word)
	return proper || len(word) >= 5 && strings.ContainsAny(word, "0123456789@-_")
}
