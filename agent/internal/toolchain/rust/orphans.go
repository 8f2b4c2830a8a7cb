package rust

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// An orphan is a name that is declared and never used, a slip away from one that is used and never declared.
type orphan struct {
	file rules.File
	lex.Token
	// uses counts the unknown name where the declaration would reach.
	uses, cost int
	// capital is whether Rust's conventions start this kind of name with one, and conventional whether the kind is known.
	capital, conventional bool
}

func newOrphan(f rules.File, tokens []lex.Token, i, uses, cost int) orphan {
	o := orphan{file: f, Token: tokens[i], uses: uses, cost: cost}
	if slices.Contains(declarers, tokens[i-1].Text) {
		o.capital, o.conventional = slices.Contains(strings.Fields("struct enum union trait type const static"), tokens[i-1].Text), true
	} else {
		o.conventional = tokens[i+1].Text == ":" && len(o.Text) > 1
	}
	return o
}

func mayBeOrphan(tokens []lex.Token, i int, used string) (cost int, ok bool) {
	cost, near := spell.Near(tokens[i].Text, used)
	return cost, near && tokens[i].Kind == lex.Name && i > 1 && i+1 < len(tokens) && !selected(tokens, i) && !slices.Contains(grammar.Keywords, tokens[i].Text)
}

// localOrphan looks in the function alone, since another may well have a name that is spelt the same.
func localOrphan(own rules.File, used lex.Token) (best orphan, found bool) {
	if selected(own.Tokens, len(lex.Between(own.Tokens, 0, used.Start))) {
		return best, false
	}
	body := function(own.Tokens, used.Start)
	for i, t := range body {
		if cost, ok := mayBeOrphan(body, i, used.Text); ok && t.Start < used.Start && binds(body, i) && mentions(body, t.Text) == 1 && (!found || cost < best.cost) {
			best, found = newOrphan(own, body, i, mentions(body[i:], used.Text), cost), true
		}
	}
	return best, found
}

func findOrphan(c *rules.Corpus, used lex.Token) (best orphan, found bool) {
	if best, found = localOrphan(c.Files[0], used); found {
		return best, true
	}
	for _, f := range c.Files {
		for i, t := range f.Tokens {
			if c.Count(t.Text) != 1 {
				continue
			}
			if cost, ok := mayBeOrphan(f.Tokens, i, used.Text); ok && declares(f.Tokens, i) && (!found || cost < best.cost) {
				best, found = newOrphan(f, f.Tokens, i, c.Count(used.Text), cost), true
			}
		}
	}
	return best, found
}

// binds reports whether a name in a function may be a parameter or part of a pattern.
func binds(body []lex.Token, i int) bool {
	if slices.Contains(declarers, body[i-1].Text) || body[i+1].Text == ":" && body[i-1].Text != "{" || body[i-1].Text == "|" {
		return body[i-1].Text != "mut" || body[i-2].Text != "&"
	}
	for _, t := range body[i+1:] {
		if t.Text == "=" || t.Text == "=>" || t.Text == "in" || t.Text == "|" || t.Text == "if" {
			return !slices.Contains([]string{"(", "::", "{", ".", "["}, body[i+1].Text) && body[i-1].Text != ":"
		} else if t.Text == ";" || t.Text == "{" || t.Text == "." {
			break
		}
	}
	return false
}

// declares reports whether a name may be that of an item, a field, a variant or a type parameter.
func declares(tokens []lex.Token, i int) bool {
	if i == 0 || i+1 == len(tokens) {
		return false
	}
	before := tokens[i-1].Text
	if before == "let" || before == "for" || before == "mut" {
		return false
	} else if slices.Contains(declarers, before) || before == "!" && i > 1 && tokens[i-2].Text == "macro_rules" {
		return true
	}
	return slices.Contains([]string{"{", ",", "]", "<", "pub", ")"}, before) && function(tokens, tokens[i].Start) == nil ||
		(before == "<" || before == ",") && unicode.IsUpper(rune(tokens[i].Text[0]))
}

// blame says which side has the slip: above zero the declaration, below zero the use, and zero if nothing tells.
func (o orphan) blame(c *rules.Corpus, used string, recent func() patch.Patch) int {
	if strings.EqualFold(o.Text, used) {
		capital := unicode.IsUpper(rune(o.Text[0]))
		switch {
		case o.conventional && o.Text[0] != used[0] && capital == o.capital:
			return -1
		case o.conventional && o.Text[0] != used[0], o.uses > 1 && !slices.Contains(rules.Renames(recent(), syntax)[used], o.Text):
			return 1
		}
		return 0
	}
	// A plural is a word that somebody chose, and no slip.
	if o.Text == used+"s" && !strings.HasSuffix(used, "s") {
		return -1
	}
	declaredKnown, usedKnown := familiar(c, o.Text, used, 1), familiar(c, used, o.Text, o.uses)
	switch {
	case !declaredKnown && (usedKnown || o.uses > 1):
		return 1
	case declaredKnown && !usedKnown && o.uses == 1:
		return -1
	}
	return 0
}

var word = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)

// familiar reports whether the words by which a name differs from another are common, or occur in code or comments beyond its own mentions.
func familiar(c *rules.Corpus, name, other string, own int) bool {
	shared := word.FindAllString(other, -1)
	for _, w := range word.FindAllString(name, -1) {
		if slices.Contains(shared, w) || slices.Contains(commonWords, strings.ToLower(w)) {
			continue
		}
		n := 0
		for _, f := range c.Files {
			for _, seen := range word.FindAllString(f.Text, -1) {
				if strings.EqualFold(seen, w) {
					n++
				}
			}
		}
		if n <= own {
			return false
		}
	}
	return len(shared) == len(word.FindAllString(name, -1)) || c.Count(name) > own
}

func respelt(f rules.File, t lex.Token, name string) rules.Candidate {
	return rules.Candidate{Titles: []string{t.Text + " → " + name},
		Patch: patch.Of(patch.Change{Path: f.Path, Before: f.Text, After: f.Text[:t.Start] + name + f.Text[t.End():]})}
}

// weighDeclaration puts first the cure for an orphan, since rustc would spread its spelling to every use.
func weighDeclaration(choice rules.Choice, c *rules.Corpus, used lex.Token, recent func() patch.Patch) rules.Choice {
	o, ok := findOrphan(c, used)
	if !ok {
		return choice
	}
	declaration, use := respelt(o.file, o.Token, used.Text), respelt(c.Files[0], used, o.Text)
	choice = slices.DeleteFunc(choice, func(other rules.Candidate) bool { return other.Patch.Key() == declaration.Patch.Key() })
	declaration.Cost, use.Cost = lowest(choice)-2, lowest(choice)-1
	switch blame := o.blame(c, used.Text, recent); {
	case blame < 0:
		return append(choice, use).Sorted()
	case blame == 0:
		declaration.Doubts = []string{"Nothing tells whether " + o.Text + " or " + used.Text + " is the spelling that was meant."}
	}
	use.Doubts = []string{"The slip may instead be in the declaration of " + o.Text + "."}
	// An import of the very name is no less likely.
	if len(choice) > 0 && imports(choice[0]) != "" {
		declaration.Cost, use.Cost = choice[0].Cost, choice[0].Cost+1
	}
	choice = slices.DeleteFunc(choice, func(other rules.Candidate) bool { return other.Patch.Key() == use.Patch.Key() })
	return append(rules.Choice{declaration, use}, choice...).Sorted()
}

// weighShadowed looks for a misspelt binding that was to shadow another. Its uses
// then mean the older one, and rustc would have that made to fit them.
func weighShadowed(choice rules.Choice, p problem.Problem, c *rules.Corpus, recent func() patch.Patch) rules.Choice {
	own := c.Files[0]
	for _, used := range lex.Between(own.Tokens, p.Start, min(p.End, p.Start+maxStretch)) {
		if used.Kind != lex.Name || len(used.Text) < 3 || !strings.HasPrefix(p.Code, "E") {
			continue
		}
		if o, ok := localOrphan(own, used); ok && o.Text[0] != '_' {
			declaration := respelt(own, o.Token, used.Text)
			if declaration.Cost = lowest(choice) - 1; o.blame(c, used.Text, recent) <= 0 {
				declaration.Doubts = []string{"Nothing uses " + o.Text + ", and it is only a guess that it was to shadow " + used.Text + "."}
			}
			return append(choice, declaration).Sorted()
		}
	}
	return choice
}
