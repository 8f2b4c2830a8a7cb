package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
)

// maxCorpus is how many bytes of source are read to learn a project's names and habits.
const maxCorpus = 1 << 20

// A Corpus is the source around one file, in its language. How the project
// spells and spaces things elsewhere is the best evidence of what a slip meant.
type Corpus struct {
	Syntax lex.Syntax
	// Files are in order of nearness. The first is the file itself.
	Files []File
	// names counts each name in code, and words each word of any name, comment or string.
	names, words map[string]int
}

// A File is one text of a corpus.
type File struct {
	Path, Text string
	Tokens     []lex.Token
}

// ReadCorpus reads a file and, nearest first, others with one of the extensions.
func ReadCorpus(tree *shadow.Tree, file string, extensions []string, syntax lex.Syntax) *Corpus {
	remoteness := func(other string) int {
		a, b := strings.Split(path.Dir(file), "/"), strings.Split(path.Dir(other), "/")
		for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
			a, b = a[1:], b[1:]
		}
		return len(a) + len(b)
	}
	paths := slices.DeleteFunc(tree.Paths(), func(other string) bool {
		return other == file || !slices.Contains(extensions, path.Ext(other)) || strings.Contains("/"+other, "/vendor/")
	})
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(remoteness(a), remoteness(b)) })
	c, size := &Corpus{Syntax: syntax, names: map[string]int{}}, 0
	for _, name := range append([]string{file}, paths...) {
		text, _ := tree.Read(name)
		if name != file && len(text) > maxCorpus/4 {
			continue // generated, most likely
		}
		f := File{name, text, syntax.Code(text)}
		for _, t := range f.Tokens {
			if t.Kind == lex.Name {
				c.names[t.Text]++
			}
		}
		if c.Files, size = append(c.Files, f), size+len(text); size > maxCorpus {
			break
		}
	}
	return c
}

// Count is how often a name occurs in code.
func (c *Corpus) Count(name string) int { return c.names[name] }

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

// oddness counts the words of a name that the corpus has nowhere else.
func (c *Corpus) oddness(name string) (n int) {
	if c.words == nil {
		c.words = map[string]int{}
		for _, f := range c.Files {
			wordsOf(f.Text, func(word string) { c.words[word]++ })
		}
	}
	wordsOf(name, func(word string) {
		if c.words[word] <= c.names[name] {
			n++
		}
	})
	return n
}

// Misdeclared asks whether, of a name that is undefined and a declared one like
// it, the declaration has the slip. If so it returns the patch that respells that.
// A declaration that reads as real words is a rename under way, and is left alone.
func (c *Corpus) Misdeclared(used, declared string, recent patch.Patch) (patch.Patch, bool) {
	if c.Count(declared) != 1 {
		return nil, false
	}
	odd := c.oddness(declared) > c.oddness(used) || c.Count(used) > 1 && c.oddness(declared) > 0
	if strings.EqualFold(used, declared) {
		// Either spelling is a word. The one that the code agrees on wins, unless the user has just chosen the other.
		odd = c.Count(used) > 1 && !slices.Contains(Renames(recent, c.Syntax)[used], declared)
	}
	for _, f := range c.Files {
		if i := slices.IndexFunc(f.Tokens, func(t lex.Token) bool { return t.Text == declared }); odd && i >= 0 {
			t := f.Tokens[i]
			return patch.Of(patch.Change{Path: f.Path, Before: f.Text, After: f.Text[:t.Start] + used + f.Text[t.End():]}), true
		}
	}
	return nil, false
}

// Renames returns, for each name, those that the user has put in its place
// since the checks last passed. A name that is still used and no longer declared
// most likely became one of them.
func Renames(recent patch.Patch, syntax lex.Syntax) map[string][]string {
	renames := map[string][]string{}
	for _, c := range recent {
		for _, h := range c.Hunks() {
			old, fresh := syntax.Code(c.Before[h.Start:h.End]), syntax.Code(h.New)
			for i := 0; len(old) == len(fresh) && i < len(old); i++ {
				if was, now := old[i].Text, fresh[i].Text; old[i].Kind == lex.Name && fresh[i].Kind == lex.Name && was != now && !slices.Contains(renames[was], now) {
					renames[was] = append(renames[was], now)
				}
			}
		}
	}
	return renames
}
