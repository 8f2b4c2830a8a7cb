package typo

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// callsItself is the concern for a move that makes the function around a site recursive, by
// respelling the site's name or by giving it brackets or a receiver. typo is set for a plain one.
func (j *job) callsItself(s *site, m rules.Move, typo bool, h history) policy.Concern {
	typed, name := s.Name.Text, cmp.Or(m.Meant, s.Name.Text)
	namesakes := j.definitionsOf(s.File, name)
	if j.Overloads && len(namesakes) > 1 || typo && slices.Contains(h.renames[name], typed) {
		return policy.Concern{}
	}
	for _, d := range namesakes {
		if s.Name.Start < d.Start || s.Name.Start >= d.End {
			continue
		}
		var inside []patch.Edit
		for _, e := range m.Edits[s.Path] {
			if d.Start <= e.Start && e.End <= d.End {
				inside = append(inside, patch.Edit{Start: e.Start - d.Start, End: e.End - d.Start, New: e.New})
			}
		}
		before := s.Text[d.Start:d.End]
		switch after, err := patch.Apply(before, inside); {
		case err != nil || j.recurs(before, name) || !j.recurs(after, name):
		case typo && !strings.EqualFold(typed, name):
			// What is no word is no missing helper either, but only its author knows that it was to recur.
			return policy.Guess.Says("With %s respelt, %s calls itself; make sure that it was to.", typed, name)
		default:
			return policy.CallsItself.Says(
				"%s is not declared yet. The nearest fix would make %s call itself.", typed, name)
		}
	}
	return policy.Concern{}
}

// recurs reports whether the text of a function has a call of itself.
func (j *job) recurs(function, name string) bool {
	tokens, own := j.language.Syntax.Code(function), -1
	for i, t := range tokens {
		if t.Text == name && own < 0 {
			own = i
		} else if t.Text == name && j.reaches(tokens, own, i) {
			return true
		}
	}
	return false
}

func (j *job) definitionsOf(f *rules.File, name string) []toolchain.Definition {
	c := j.corpus()
	if c.definitions[f] == nil {
		c.definitions[f] = map[string][]toolchain.Definition{}
		for _, d := range j.language.Definitions(f.Text) {
			c.definitions[f][d.Name] = append(c.definitions[f][d.Name], d)
		}
	}
	return c.definitions[f][name]
}

// selves are the words for a method's own object or type.
var selves = []string{"self", "Self", "this", "cls"}

// reaches reports whether the name at i is a call that would reach the function whose tokens these are, and whose
// own name is at name. The same name in another object's method is a delegation, and in a plain call a wrapper.
func (j *job) reaches(tokens []lex.Token, name, i int) bool {
	if i+1 == len(tokens) || tokens[i+1].Text != "(" {
		return false
	}
	// A receiver stands in brackets before the name, as in Go.
	receiver := name > 2 && tokens[name-1].Text == ")"
	if rules.Selected(tokens, i) {
		owner := tokens[i-2].Text
		return !rules.Selected(tokens, i-2) && (slices.Contains(selves, owner) || receiver && owner == tokens[2].Text)
	}
	header := tokens[:name+max(slices.IndexFunc(tokens[name:], func(t lex.Token) bool { return t.Text == ")" }), 0)]
	keyword := slices.ContainsFunc(tokens[:name], func(t lex.Token) bool {
		return t.Text != "static" && slices.Contains(binders, t.Text)
	})
	method := receiver || !keyword || slices.ContainsFunc(header, func(t lex.Token) bool {
		return slices.Contains(selves, t.Text)
	})
	return !method || j.Overloads
}
