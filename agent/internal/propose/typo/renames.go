package typo

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/spell"
)

// A history is what the user's change did to names.
type history struct {
	// renames holds, for each name, those that were put in its place.
	renames map[string][]string
	// gained is how much more often each name now occurs.
	gained map[string]int
	// lostFrom is a file from which the change took a declaration of each name.
	lostFrom map[string]string
}

func readHistory(ctx context.Context, change patch.Patch, language *toolchain.Language) history {
	h := history{map[string][]string{}, map[string]int{}, map[string]string{}}
	for _, c := range change {
		if !slices.Contains(language.Extensions, path.Ext(c.Path)) || ctx.Err() != nil {
			continue
		}
		for _, hunk := range c.Hunks() {
			before, after := language.Syntax.Code(c.Before[hunk.Start:hunk.End]), language.Syntax.Code(hunk.New)
			for i, t := range before {
				h.gained[t.Text]--
				if t.Kind == lex.Name && declaresInPart(before, i) {
					h.lostFrom[t.Text] = c.Path
				}
			}
			for i, t := range after {
				h.gained[t.Text]++
				if len(before) != len(after) || t.Kind != lex.Name || before[i].Kind != lex.Name {
					continue
				}
				if was := before[i].Text; was != t.Text && !slices.Contains(h.renames[was], t.Text) {
					h.renames[was] = append(h.renames[was], t.Text)
				}
			}
		}
	}
	return h
}

// declaresInPart reports whether a name may be declared, among tokens that are only some lines of a file.
func declaresInPart(tokens []lex.Token, i int) bool {
	after := i > 0 && tokens[i-1].Kind == lex.Name && !slices.Contains(leads, tokens[i-1].Text)
	last := i+1 == len(tokens)
	return after || last || i == 0 || tokens[i+1].Kind == lex.Name || declares(tokens, i) ||
		tokens[i+1].Text == "(" && !rules.Selected(tokens, i)
}

// deleted says where a name was, if the user has taken it out and has not written the other instead.
func (h history) deleted(name, other string) string {
	if h.gained[name] >= 0 || h.gained[other] > 0 || h.lostFrom[name] == "" {
		return ""
	}
	return h.lostFrom[name] + " had it until your change"
}

// wrote reports whether, of two names, the user has just written the first and not the second.
func (h history) wrote(name, other string) bool { return h.gained[name] > 0 && h.gained[other] <= 0 }

// links reports whether one name took another's place: a rename to finish or, if they are alike, a slip to take back.
func (h history) links(typed, meant string) bool {
	_, near := spell.Near(typed, meant)
	return slices.Contains(h.renames[typed], meant) || near && slices.Contains(h.renames[meant], typed)
}

const (
	// renameCost puts finishing a rename that the user began before any respelling.
	renameCost = 2
	// guessCost marks a rename that only the two names suggest.
	guessCost = 40
	// maxGuesses is how many of those are worth a check.
	maxGuesses = 2
)

// A rename is a name that a declaration may have got, with what speaks for that.
type rename struct {
	name                     string
	shown, documented, grown bool
}

// renameMoves finishes a rename. The evidence is the user's change, a comment that
// still opens with the old name, or a declared name that is the old one and a word.
func (j *job) renameMoves(c *cause, s *site) (moves []rules.Move) {
	old := s.Name.Text
	if _, known := c.renames[old]; !known {
		c.renames[old] = j.renames(old)
	}
	guesses := 0
	for _, r := range c.renames[old] {
		typed := s.Scope != nil
		if typed && !slices.Contains(s.Scope, r.name) {
			continue
		}
		move := s.Respell(old, s.Name.Start, r.name)
		likely := typed || r.grown && (called(s.File, s.Name) || j.corpus().Count(old) > 1)
		switch {
		case r.documented && r.grown:
			move.Cost = renameCost
		case r.shown:
			move.Cost, move.FromChange = renameCost, true
		case likely && (typed || guesses < maxGuesses):
			move.Cost, guesses = guessCost, guesses+1
			move.Concern = policy.Guess.Says(
				"%s may be left over from a rename to %s, but that is only a guess.", old, r.name)
		default:
			continue
		}
		moves = append(moves, move)
	}
	return moves
}

// renames lists what a name may have become, beyond those that it may be a slip for.
func (j *job) renames(old string) (all []rename) {
	c, shown, documented := j.corpus(), j.history().renames[old], j.documentedAs(old)
	names := slices.Concat(shown, documented)
	for name := range c.declared() {
		if grown(name, old) {
			names = append(names, name)
		}
	}
	// The name that is least in use is the likeliest to be new.
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(c.Count(a), c.Count(b)), cmp.Compare(a, b))
	})
	for _, name := range slices.Compact(names) {
		if _, near := spell.Near(old, name); !near && name != old {
			all = append(all, rename{name, slices.Contains(shown, name), slices.Contains(documented, name),
				grown(name, old)})
		}
	}
	return all
}

// renameOverImport finishes the rename of a declaration, at the use or in the import that still has the old name.
// One more import would pass too, where no check follows imports.
func (j *job) renameOverImport(s *site, moves []rules.Move, h history) (rules.Move, bool) {
	renamed := func(old, name string) bool {
		return slices.Contains(h.renames[old], name) && len(j.declarationsOf(old)) == 0 &&
			len(j.corpus().binders()[name]) > 0
	}
	for _, b := range j.corpus().Bindings(s.File) {
		if b.Module != "" && renamed(b.Name, s.Name.Text) && strings.HasPrefix(s.Text[b.At:], b.Name) &&
			j.corpus().in(s.File)[b.Name].all == 1 {
			return s.Respell(b.Name, b.At, s.Name.Text), true
		}
	}
	for _, m := range moves {
		if s.respells(m) && renamed(s.Name.Text, m.Meant) {
			m.Concern = policy.Concern{}
			return m, true
		}
	}
	return rules.Move{}, false
}

// documentedAs lists the declarations whose comment opens with another name.
func (j *job) documentedAs(old string) (names []string) {
	mark := j.language.Syntax.LineComment
	for _, f := range j.corpus().Files {
		for _, rest := range strings.Split(f.Text, "\n"+mark+" "+old+" ")[1:] {
			_, rest, _ = strings.Cut(rest, "\n")
			for strings.HasPrefix(rest, mark) {
				_, rest, _ = strings.Cut(rest, "\n")
			}
			line, _, _ := strings.Cut(rest, "\n")
			if j.language.Definition == nil {
				continue
			}
			if m := j.language.Definition.FindStringSubmatch(line); m != nil {
				names = append(names, cmp.Or(m[1:]...))
			}
		}
	}
	return names
}

// grown reports whether a name is an old one with one more word, before or after it.
func grown(name, old string) bool {
	if len(name) < len(old)+2 {
		return false
	}
	head, tail := name[:len(name)-len(old)], name[len(name)-len(old):]
	humped := tail != old && tail == strings.ToUpper(old[:1])+old[1:]
	return extends(name, old) || (humped || tail == old && strings.HasSuffix(head, "_")) &&
		len(spell.Words(head)) == 1
}

// guessesFirst puts a guessed rename before the respellings, which would bind the uses to a stranger
// without a doubt. Where no types show that it fits, a name that differs only in case or number is likelier.
func (j *job) guessesFirst(s *site, moves []rules.Move) []rules.Move {
	best := moves[0]
	if s.Scope == nil && (strings.EqualFold(best.Meant, s.Name.Text) || extends(best.Meant, s.Name.Text)) {
		return moves
	}
	for i, m := range moves {
		if m.Cost == guessCost && !m.Concern.Sure() && !m.FromTool && m.Left == best.Left {
			moves[i].Cost = min(best.Cost, rules.ToolCost) - 1
		}
	}
	return rules.Sort(moves)
}
