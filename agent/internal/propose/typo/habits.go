package typo

import (
	"hash/maphash"
	"math"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
)

// maxLearned is how many tokens of a corpus are counted. More sharpen little, and cost time.
const maxLearned = 40_000

// habits says how surprising a piece of code is for its project, in bits. It
// counts runs of up to three tokens with the spacing before each, once as they
// are and once with names and literals made alike.
type habits struct {
	corpus *corpus
	seed   maphash.Seed
	counts map[uint64]int32
	calls  calls
}

// A symbol is a token and its spacing, exactly and by its class.
type symbol struct{ exact, class uint64 }

// learn counts the corpus, without the places that skip holds for.
func learn(c *corpus, skip func(*rules.File, int) bool) *habits {
	h := &habits{c, maphash.MakeSeed(), make(map[uint64]int32, 2*maxLearned), learnCalls(c, skip)}
	left := maxLearned
	for _, f := range c.Files {
		var a, b symbol
		for i, t := range f.Tokens[:min(len(f.Tokens), left)] {
			s := h.symbol(f.Text, f.Tokens, i)
			if !skip(f, t.Start) {
				for _, key := range contexts(a, b) {
					h.counts[key]++
					h.counts[mix(key, s.class)]++
					if s.exact != s.class {
						h.counts[mix(key, s.exact)]++
					}
				}
			}
			a, b, left = b, s, left-1
		}
	}
	return h
}

func mix(a, b uint64) uint64 { return (a^b>>29)*0x9e3779b97f4a7c15 + b }

// contexts are what a token is predicted from, the vaguest first.
func contexts(a, b symbol) [5]uint64 {
	return [5]uint64{1, mix(2, b.class), mix(mix(3, a.class), b.class), mix(4, b.exact), mix(mix(5, a.exact), b.exact)}
}

func (h *habits) symbol(text string, tokens []lex.Token, i int) symbol {
	t, gap := tokens[i], uint64(0)
	if i > 0 {
		switch between := text[tokens[i-1].End():t.Start]; {
		case strings.Contains(between, "\n"):
			gap = 2
		case between != "":
			gap = 1
		}
	}
	s := symbol{exact: mix(gap, maphash.String(h.seed, t.Text))}
	if s.class = s.exact; t.Kind != lex.Mark && !h.corpus.keywords[t.Text] {
		s.class = mix(gap, uint64(t.Kind)+10)
	}
	return s
}

// bitsPerLetter is the cost of spelling out what the project has never written.
const bitsPerLetter = 3

// bits is the surprise of the tokens from one offset up to another, and of the two that follow.
func (h *habits) bits(text string, tokens []lex.Token, from, to int) (total float64) {
	first := len(lex.Between(tokens, 0, from))
	end := min(len(lex.Between(tokens, 0, to))+2, len(tokens))
	var a, b symbol
	for i := max(first-2, 0); i < end; i++ {
		s := h.symbol(text, tokens, i)
		if i >= first {
			total -= math.Log2(h.chance(a, b, s, tokens[i].Text))
		}
		a, b = b, s
	}
	return total
}

func (h *habits) chance(a, b, s symbol, text string) float64 {
	// Each context corrects the estimate of the vaguer ones, as far as it has been seen.
	const prior = 3
	class, which := 1.0/200, math.Exp2(-bitsPerLetter*float64(min(len(text), 200))-4)
	if h.corpus.Count(text) > 1 {
		which = max(which, 1.0/4000)
	}
	for _, key := range contexts(a, b) {
		seen, ofClass := float64(h.counts[key]), float64(h.counts[mix(key, s.class)])
		class = (ofClass + prior*class) / (seen + prior)
		which = (float64(h.counts[mix(key, s.exact)]) + prior*which) / (ofClass + prior)
	}
	if s.exact == s.class {
		return class
	}
	return class * which
}

// margin is the difference in cost below which two token edits are equally good.
// A few lines of code show no habits, so there it takes much more to prefer one.
func (c *corpus) margin() int {
	tokens := 0
	for _, f := range c.Files {
		tokens += len(f.Tokens)
	}
	if tokens < 500 {
		return 4 * tokenMargin
	}
	return tokenMargin
}
