package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// A blame says which has the slip: a name that is unknown, or the declaration of one like it.
type blame int

const (
	onUse blame = iota
	onEither
	onDeclaration
)

// A spot is one token of a corpus.
type spot struct {
	File
	at int
}

func (s spot) respell(name string) patch.Patch {
	t := s.Tokens[s.at]
	return patch.Of(patch.Change{Path: s.Path, Before: s.Text, After: s.Text[:t.Start] + name + s.Text[t.End():]})
}

// only finds a name that the corpus has just once.
func (c *Corpus) only(name string) (spot, bool) {
	for _, f := range c.Files {
		if c.Count(name) != 1 {
			break
		}
		if i := slices.IndexFunc(f.Tokens, func(t lex.Token) bool { return t.Text == name }); i >= 0 {
			return spot{f, i}, true
		}
	}
	return spot{}, false
}

// Misdeclared asks whether, of a name that is undefined and a declared one like
// it, the declaration has the slip. If so it returns the patch that respells that.
// A declaration that reads as real words is a rename under way, and is left alone.
func (c *Corpus) Misdeclared(used, declared string, recent patch.Patch) (patch.Patch, bool) {
	if at, ok := c.only(declared); ok && c.blame(used, at, recent) == onDeclaration {
		return at.respell(used), true
	}
	return nil, false
}

// blame weighs an unknown name against a like one that the corpus has just once.
func (c *Corpus) blame(used string, at spot, recent patch.Patch) blame {
	declared := at.Tokens[at.at].Text
	chosen, agreed := slices.Contains(Renames(recent, c.Syntax)[used], declared), c.Count(used) > 1
	if strings.EqualFold(used, declared) {
		// Either spelling is a word. The one that the code agrees on wins, unless the user has just chosen the other.
		switch {
		case chosen:
			return onUse
		case agreed:
			return onDeclaration
		}
		return leaning(c.conventional(used, at.Tokens, at.at), c.conventional(declared, at.Tokens, at.at))
	}
	odd, usedOdd := c.oddness(declared), c.oddness(used)
	switch {
	case extends(declared, used) && chosen:
		return onUse
	case extends(declared, used) && (agreed || odd >= usedOdd):
		return onEither // a plural is as likely a rename as a slip
	case odd > usedOdd || agreed && odd > 0:
		return onDeclaration
	case chosen || odd < usedOdd && !agreed:
		return onUse
	case agreed:
		return onEither
	}
	switch worse := c.garbling(declared) - c.garbling(used); {
	case worse > 1:
		return onDeclaration
	case worse < 0:
		return onUse
	}
	return onEither
}

// leaning turns how often the project sides with the use's spelling, and with the declaration's, into blame.
func leaning(forUsed, forDeclared int) blame {
	const clearly = 3
	switch {
	case forUsed > clearly*forDeclared+1:
		return onDeclaration
	case forDeclared > clearly*forUsed:
		return onUse
	}
	return onEither
}

// controls begin the blocks that are only a part of a function.
var controls = strings.Fields("case catch default do elif else except finally for if loop match switch try while with")

// local finds a name that the project may have elsewhere too, but that the function around the
// site has just once, before it. It also counts that function's uses of the unknown name.
func (s Site) local(declared string) (at spot, uses int, ok bool) {
	f := s.Corpus().Files[0]
	here := len(lex.Between(f.Tokens, 0, s.Name.Start))
	// indentOf is -1 for a token that begins no line, or only ends a header.
	indentOf := func(i int) int {
		t := f.Tokens[i]
		if i > 0 && !strings.Contains(f.Text[f.Tokens[i-1].End():t.Start], "\n") || t.Kind == lex.Mark {
			return -1
		}
		return t.Start - strings.LastIndexByte(f.Text[:t.Start], '\n') - 1
	}
	indent := len(lines.Indent(lines.Text(f.Text, lines.Of(f.Text, s.Name.Start))))
	for first := min(here, len(f.Tokens)-1); first >= 0 && indent > 0; first-- {
		if own := indentOf(first); own < 0 || own >= indent {
			continue
		}
		indent = indentOf(first)
		if slices.Contains(controls, f.Tokens[first].Text) || !header(f, first) {
			continue
		}
		var found []int
		uses = 0
		for i := first; i < len(f.Tokens) && (i <= here || indentOf(i) < 0 || indentOf(i) > indent); i++ {
			if member(f.Tokens, i) {
				continue
			} else if f.Tokens[i].Text == declared {
				found = append(found, i)
			} else if f.Tokens[i].Text == s.Name.Text {
				uses++
			}
		}
		if len(found) > 0 {
			return spot{f, found[0]}, uses, len(found) == 1 && found[0] < here && uses > 0 && declares(f.Tokens, found[0])
		}
	}
	return spot{}, 0, false
}

// header reports whether the line that starts at a token declares something, rather than begins a long statement.
func header(f File, first int) bool {
	return first+1 < len(f.Tokens) && f.Tokens[first].Kind == lex.Name && f.Tokens[first].Text != "return" &&
		(f.Tokens[first+1].Kind == lex.Name || f.Tokens[first+1].Text == "*")
}

// declares reports whether a token stands where a variable or a parameter could be declared.
func declares(tokens []lex.Token, i int) bool {
	return i+1 < len(tokens) && slices.Contains([]string{"=", ":=", ":", ",", ")", ";", "in", "of"}, tokens[i+1].Text) && (!member(tokens, i) || tokens[i+1].Text == "=" || tokens[i+1].Text == ":")
}

// otherEnds offers the cures that lie at the declaration of an unknown name: it
// is misspelt there, or it was renamed. They go before a tool's suggestion too,
// which would spread the slip to every use, or bind the uses to a stranger.
func (s Site) otherEnds(moves []Move, recent patch.Patch) (choice Choice) {
	c, used := s.Corpus(), s.Name.Text
	for i, m := range moves {
		if m.Meant == "" {
			return choice // an import, or a rename that history shows, is likelier than the rest
		}
		verdict := onUse
		at, found := c.only(m.Meant)
		if found && (!member(at.Tokens, at.at) || declares(at.Tokens, at.at)) {
			verdict = c.blame(used, at, recent)
		} else if near, uses, ok := s.local(m.Meant); ok && !slices.Contains(Renames(recent, c.Syntax)[used], m.Meant) {
			if at = near; uses > 1 {
				verdict = onDeclaration
			} else if strings.EqualFold(used, m.Meant) {
				verdict = leaning(c.conventional(used, at.Tokens, at.at), c.conventional(m.Meant, at.Tokens, at.at))
			} else if c.Count(used) > 1 {
				verdict = min(onEither, leaning(c.Count(used)-1, c.Count(m.Meant)-1))
			}
		}
		if verdict == onUse || verdict == onEither && i > 0 && c.Count(used) == 1 {
			continue
		}
		candidate := Candidate{Patch: at.respell(used), Titles: []string{m.Meant + " → " + used}, Cost: -2}
		if verdict == onEither && extends(m.Meant, used) {
			candidate = s.finish(m.Meant)
		} else if verdict == onEither {
			if c.Count(used) == 1 {
				candidate = s.finish(m.Meant)
			}
			candidate.Cost, candidate.Doubts = -1, []string{fmt.Sprintf("Nothing shows which spelling was meant: %s, as it is used, or %s, as it is declared.", used, m.Meant)}
		}
		if choice = append(choice, candidate); verdict == onDeclaration {
			return choice[len(choice)-1:]
		}
	}
	if len(choice) > 0 {
		return choice[:1]
	}
	return s.renamed(moves)
}

// renamed offers to finish a rename that added a word to a function's name. Without history, that is a guess.
func (s Site) renamed(moves []Move) Choice {
	used := s.Name.Text
	imports := false
	for _, fix := range s.Problem.Fixes {
		title := strings.ToLower(fix.Title)
		imports = imports || strings.Contains(title, "import") || strings.Contains(title, "include")
	}
	if imports || len(moves) > 0 && (strings.EqualFold(used, moves[0].Meant) || extends(moves[0].Meant, used)) {
		return nil
	}
	called := func(text string, t lex.Token) bool { return strings.HasPrefix(text[t.End():], "(") }
	if !called(s.Text, s.Name) && s.Corpus().Count(used) == 1 {
		return nil
	}
	longer := map[string]bool{}
	for _, f := range s.Corpus().Files {
		for i, t := range f.Tokens {
			// A word before it, in its line, is what declares a function in every language.
			if i > 0 && t.Kind == lex.Name && extends(t.Text, used) && called(f.Text, t) && f.Tokens[i-1].Kind == lex.Name && f.Tokens[i-1].End()+1 == t.Start {
				longer[t.Text] = true
			}
		}
	}
	// The name that is least in use is the likeliest to be new.
	names := slices.Sorted(maps.Keys(longer))
	slices.SortStableFunc(names, func(a, b string) int { return s.Corpus().Count(a) - s.Corpus().Count(b) })
	var choice Choice
	for _, name := range names[:min(len(names), 2)] {
		choice = append(choice, s.finish(name))
	}
	return choice
}

// finish gives one forgotten use the name that its declaration seems to have got.
func (s Site) finish(name string) Candidate {
	after := s.Text[:s.Name.Start] + name + s.Text[s.Name.End():]
	return Candidate{
		Patch: patch.Of(patch.Change{Path: s.Problem.Path, Before: s.Text, After: after}), Titles: []string{s.Name.Text + " → " + name}, Cost: -1,
		Doubts: []string{fmt.Sprintf("%s may have been renamed to %s, but only the likeness of the names says so.", s.Name.Text, name)},
	}
}
