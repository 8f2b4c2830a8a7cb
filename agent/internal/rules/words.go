package rules

import (
	"strings"
	"unicode"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/spell"
)

// wordsOf cuts a name or a text at each change of case and at all that is no letter.
func wordsOf(text string, each func(string)) {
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

func triplesOf(word string, each func(string)) {
	word = "^" + word + "$"
	for i := range len(word) - 2 {
		each(word[i : i+3])
	}
}

func (c *Corpus) readWords() {
	if c.words != nil {
		return
	}
	c.words, c.triples = map[string]int{}, map[string]int{}
	for _, f := range c.Files {
		wordsOf(f.Text, func(word string) { c.words[word]++ })
	}
	for word := range c.words {
		triplesOf(word, func(triple string) { c.triples[triple]++ })
	}
}

// oddness counts the words of a name that the corpus has nowhere else.
func (c *Corpus) oddness(name string) (n int) {
	c.readWords()
	wordsOf(name, func(word string) {
		if c.words[word] <= c.names[name] {
			n++
		}
	})
	return n
}

// garbling counts the runs of three letters in a name that neither English nor another word of the corpus has.
func (c *Corpus) garbling(name string) (n int) {
	c.readWords()
	wordsOf(name, func(word string) {
		triplesOf(word, func(triple string) {
			if c.triples[triple] <= 1 && c.words[word] <= c.names[name] && !spell.English(triple) {
				n++
			}
		})
	})
	return n
}

// shape is a name's convention of case: what it starts with, and which of capitals, small letters and underscores follow.
func shape(name string) (s [4]bool) {
	for i, r := range strings.TrimLeft(name, "_") {
		if i == 0 {
			s[0] = unicode.IsUpper(r)
		} else {
			s[1], s[2], s[3] = s[1] || unicode.IsUpper(r), s[2] || unicode.IsLower(r), s[3] || r == '_'
		}
	}
	return s
}

// conventional counts the other names that have the case of name, and stand between the same marks as a file's token does.
func (c *Corpus) conventional(name string, tokens []lex.Token, at int) (n int) {
	around := func(tokens []lex.Token, i int) (key [2]string) {
		if i > 0 && (tokens[i-1].Kind == lex.Mark || c.names[tokens[i-1].Text] > 3) {
			key[0] = tokens[i-1].Text
		}
		if i+1 < len(tokens) && tokens[i+1].Kind == lex.Mark {
			key[1] = tokens[i+1].Text
		}
		return key
	}
	place, form := around(tokens, at), shape(name)
	for _, f := range c.Files {
		for i, t := range f.Tokens {
			if t.Kind == lex.Name && around(f.Tokens, i) == place && !strings.EqualFold(t.Text, name) && shape(t.Text)[0] == form[0] && (shape(t.Text) == form || !form[0] && !form[3] && !shape(t.Text)[3]) {
				n++
			}
		}
	}
	return n
}

// extends reports whether a name is another with a plural's ending, or with one more word after it.
func extends(long, short string) bool {
	rest, ok := strings.CutPrefix(long, short)
	if !ok || rest == "" || strings.Trim(rest, "_") == "" {
		return false
	}
	words := 0
	wordsOf(rest, func(string) { words++ })
	return rest == "s" && !strings.HasSuffix(short, "s") || words == 1 && len(rest) > 1 && (rest[0] == '_' || unicode.IsUpper(rune(rest[0])))
}
