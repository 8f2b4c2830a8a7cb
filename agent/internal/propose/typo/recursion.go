package typo

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/policy"
	"selfrepair/internal/spell"
)

// callsItself is the concern for a respelling that makes the function around it recursive.
func (j *job) callsItself(r respelling, reading spell.Reading, h history) policy.Concern {
	for _, d := range j.definitionsOf(r.file, r.Meant) {
		tokens := lex.Between(r.file.Tokens, d.Start, d.End)
		name := slices.IndexFunc(tokens, func(t lex.Token) bool { return t.Text == r.Meant })
		if name < 0 {
			continue
		}
		var made, had bool
		for i := name + 1; i < len(tokens); i++ {
			if t := tokens[i].Text; (t == r.typed || t == r.Meant) && j.reaches(tokens, name, i) {
				made, had = made || t == r.typed, had || t == r.Meant
			}
		}
		restores := slices.Contains(h.renames[r.Meant], r.typed) && reading == spell.Typo
		switch use := r.file.Tokens[r.at].Start; {
		case !made || had || restores || use < d.Start || use >= d.End || j.overloaded(r):
		case reading == spell.Typo && !strings.EqualFold(r.typed, r.Meant):
			// What is no word is no missing helper either, but only its author knows that it was to recur.
			return policy.Guess.Says("With %s respelt, %s calls itself; make sure that it was to.", r.typed, r.Meant)
		default:
			return policy.CallsItself.Says(
				"%s is not declared yet. With %s in its place, that function would call itself.", r.typed, r.Meant)
		}
	}
	return policy.Concern{}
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

// overloaded reports whether a call may go to another function of the same name.
func (j *job) overloaded(r respelling) bool {
	return j.Overloads && len(j.definitionsOf(r.file, r.Meant)) > 1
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
