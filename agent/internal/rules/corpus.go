package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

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
	// triples counts, for each run of three letters, the words that have it.
	triples map[string]int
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
