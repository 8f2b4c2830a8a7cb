package typo

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/spell"
)

// A corpus is the project's source, with what is learnt from it when first needed.
type corpus struct {
	*rules.Corpus
	keywords map[string]bool
	// declared holds the names of functions and types.
	declared func() map[string]bool
	// words counts each word of any name, comment or string.
	words func() map[string]int
	// triples counts, for each run of three letters, the words that have it.
	triples func() map[string]int
	// shapes counts the names of each case, by what they stand between.
	shapes func() map[[2]string]map[shape]int

	// binders holds the places where each name seems to be declared.
	binders func() map[string][]place
	modules func() map[string]bool

	declarations map[string][]*symbols.Declaration
	outlines     map[*rules.File]map[string][]*symbols.Declaration
	definitions  map[*rules.File]map[string][]toolchain.Definition

	names  func() []string
	near   map[string][]string
	counts map[*rules.File]map[string]count
}

// A count is how often a file has a name, and how often not as a member.
type count struct{ all, plain int }

func newCorpus(source *rules.Corpus, keywords []string) *corpus {
	c := &corpus{Corpus: source, keywords: map[string]bool{}, near: map[string][]string{},
		counts: map[*rules.File]map[string]count{}, declarations: map[string][]*symbols.Declaration{},
		outlines:    map[*rules.File]map[string][]*symbols.Declaration{},
		definitions: map[*rules.File]map[string][]toolchain.Definition{}}
	for _, k := range keywords {
		c.keywords[k] = true
	}
	c.names = sync.OnceValue(func() []string { return slices.Collect(maps.Keys(c.Names())) })
	c.declared, c.shapes = sync.OnceValue(c.readDeclared), sync.OnceValue(c.readShapes)
	c.binders = sync.OnceValue(c.readBinders)
	c.modules = sync.OnceValue(func() map[string]bool {
		modules := map[string]bool{}
		for _, name := range c.Modules() {
			modules[name] = true
		}
		return modules
	})
	c.words = sync.OnceValue(func() map[string]int {
		words := map[string]int{}
		for _, f := range c.Files {
			spell.EachWord(f.Text, func(word string) { words[word]++ })
		}
		return words
	})
	c.triples = sync.OnceValue(func() map[string]int {
		triples := map[string]int{}
		for word := range c.words() {
			spell.Triples(word, func(triple string) { triples[triple]++ })
		}
		return triples
	})
	return c
}

// likes returns the names that one may be a slip for.
func (c *corpus) likes(typed string) []string {
	if _, known := c.near[typed]; !known {
		c.near[typed] = rules.Likes(typed, c.names())
	}
	return c.near[typed]
}

// in counts the names of one file.
func (c *corpus) in(f *rules.File) map[string]count {
	if c.counts[f] == nil {
		c.counts[f] = map[string]count{}
		for i, t := range f.Tokens {
			if t.Kind != lex.Name {
				continue
			}
			n := c.counts[f][t.Text]
			n.all++
			if !rules.Selected(f.Tokens, i) {
				n.plain++
			}
			c.counts[f][t.Text] = n
		}
	}
	return c.counts[f]
}

// leads are the words that stand before an expression.
var leads = strings.Fields("and await case defer else go if in match new not or return throw while yield")

// readDeclared goes by a word before the name, which is what declares a function in every language.
func (c *corpus) readDeclared() map[string]bool {
	declared := map[string]bool{}
	for _, f := range c.Files {
		for i := 1; i+1 < len(f.Tokens); i++ {
			before, t, next := f.Tokens[i-1], f.Tokens[i], f.Tokens[i+1].Text
			if t.Kind == lex.Name && before.Kind == lex.Name && before.End()+1 == t.Start &&
				(next == "(" || next == "<" || before.Text == "type") && !slices.Contains(leads, before.Text) {
				declared[t.Text] = true
			}
		}
	}
	return declared
}

// odd reports whether a word is not English, and the corpus has it only in a name.
func (c *corpus) odd(word, name string) bool {
	return len(word) > 1 && c.words()[word] <= c.Count(name) && !spell.English(word)
}

// oddness counts the odd words of a name.
func (c *corpus) oddness(name string) (n int) {
	spell.EachWord(name, func(word string) {
		if c.odd(word, name) {
			n++
		}
	})
	return n
}

// garbling counts the runs of three letters in a name that neither English nor another word of the corpus has.
func (c *corpus) garbling(name string) (n int) {
	spell.EachWord(name, func(word string) {
		spell.Triples(word, func(triple string) {
			if c.triples()[triple] <= 1 && c.odd(word, name) && !spell.Usual(triple) {
				n++
			}
		})
	})
	return n
}

// A shape is a name's convention of case: whether it starts with a capital, and what follows.
type shape struct{ initial, capitals, small, underscores bool }

func shapeOf(name string) (s shape) {
	for i, r := range strings.TrimLeft(name, "_") {
		if i == 0 {
			s.initial = unicode.IsUpper(r)
			continue
		}
		s.capitals, s.small = s.capitals || unicode.IsUpper(r), s.small || unicode.IsLower(r)
		s.underscores = s.underscores || r == '_'
	}
	return s
}

// between returns the marks or frequent words on each side of a token.
func (c *corpus) between(tokens []lex.Token, i int) (key [2]string) {
	if i > 0 && (tokens[i-1].Kind == lex.Mark || c.keywords[tokens[i-1].Text] || c.Count(tokens[i-1].Text) > 3) {
		key[0] = tokens[i-1].Text
	}
	if i+1 < len(tokens) && tokens[i+1].Kind == lex.Mark {
		key[1] = tokens[i+1].Text
	}
	return key
}

func (c *corpus) readShapes() map[[2]string]map[shape]int {
	shapes := map[[2]string]map[shape]int{}
	for _, f := range c.Files {
		for i, t := range f.Tokens {
			if t.Kind != lex.Name {
				continue
			}
			key := c.between(f.Tokens, i)
			if shapes[key] == nil {
				shapes[key] = map[shape]int{}
			}
			shapes[key][shapeOf(t.Text)]++
		}
	}
	return shapes
}

// conventional counts the other names that have the case of name, and stand between the same marks as an orphan.
func (c *corpus) conventional(name string, o orphan) (n int) {
	form := shapeOf(name)
	for other, count := range c.shapes()[c.between(o.file.Tokens, o.at)] {
		if other == shapeOf(o.name()) {
			count--
		}
		if other == form || !form.initial && !other.initial && !form.underscores && !other.underscores {
			n += count
		}
	}
	return n
}

// extends reports whether a name is another with a plural's ending, or with one more word after it.
func extends(long, short string) bool {
	rest, ok := strings.CutPrefix(long, short)
	if !ok || strings.Trim(rest, "_") == "" {
		return false
	}
	return rest == "s" && !strings.HasSuffix(short, "s") ||
		len(spell.Words(rest)) == 1 && len(rest) > 1 && (rest[0] == '_' || unicode.IsUpper(rune(rest[0])))
}
