package typo

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// A blame says which has the slip: a name that is unknown, or the declaration of one like it.
type blame int

const (
	// onNeither is for a name with no such declaration.
	onNeither blame = iota
	onUse
	onEither
	onDeclaration
)

// An orphan is a name that is declared and never used, a slip away from one that is used and never declared.
type orphan struct {
	file *rules.File
	at   int
	// local is set for a variable of a function, and uses counts the other name where it would reach.
	local bool
	uses  int
	// agreed is set when several places have the other name.
	agreed bool
}

func (o orphan) name() string { return o.file.Tokens[o.at].Text }

func (o orphan) respell(name string) rules.Move {
	return o.file.Respell(o.name(), o.file.Tokens[o.at].Start, name)
}

// declarationFixes looks among a site's respellings for an orphan, and returns the move that its verdict calls
// for. A tool would spread the declaration's slip to every use, or bind the uses to a stranger.
func (j *job) declarationFixes(s *site, moves []rules.Move, h history) (found rules.Move, verdict blame) {
	c, used := j.corpus(), s.Name.Text
	likes := slices.DeleteFunc(slices.Clone(moves), func(m rules.Move) bool {
		_, near := spell.Near(used, m.Meant)
		return !near || !s.respells(m)
	})
	for i, use := range likes {
		o, ok := j.orphan(s, use.Meant)
		// For a single use, respellings that tie are left as rivals.
		if !ok || i > 0 && use.Cost == likes[0].Cost && !o.agreed {
			continue
		}
		switch on := c.blame(used, o, h); {
		case on == onDeclaration:
			found = o.respell(used)
			if j.CaseExports && !o.local && strings.EqualFold(used, use.Meant) && used[0] != use.Meant[0] {
				found.Concern = policy.Guess.Says(
					"The patch takes %s for a slip; you may instead have meant to change whether it is exported.", use.Meant)
			} else if i > 0 && !o.agreed && s.Scope != nil {
				found.Concern = policy.Rival.Says(
					"Another fix is as likely: %s.", likes[0].Title)
			}
			return found, on
		case verdict != onNeither:
		case on == onUse && o.local && (i+1 == len(likes) || likes[i+1].Cost > use.Cost) && use.Left == moves[0].Left:
			found, verdict = use, on
		case on == onUse || i > 0 && !o.agreed:
		case extends(use.Meant, used):
			found, verdict = use, on
			found.Concern = policy.Guess.Says(
				"%s may be left over from a rename to %s, but that is only a guess.", used, use.Meant)
		default:
			found, verdict = use, on
			if o.agreed {
				found = o.respell(used)
			}
			found.Concern = policy.Rival.Says(
				"Nothing shows which spelling was meant: %s, as it is used, or %s, as it is declared.", used, use.Meant)
		}
	}
	return found, verdict
}

// orphan looks in the site's function first, since another may well have a name that is spelt the same.
func (j *job) orphan(s *site, name string) (orphan, bool) {
	c := j.corpus()
	// The other uses of a name that means something may well be right.
	if s.Problem.Category == problem.WrongKind {
		return orphan{}, false
	}
	if i := slices.IndexFunc(s.Unused, func(t lex.Token) bool { return t.Text == name }); i >= 0 {
		o := orphan{file: s.File, at: s.Index(s.Unused[i].Start), local: true}
		o.uses = mentions(s.Tokens[o.at:s.Index(nextTopLevel(s.File, o.at))], s.Name.Text)
		o.agreed = o.uses > 1 || c.Count(s.Name.Text) > 1
		return o, true
	}
	if s.Scope == nil && !s.member() {
		if v, ok := j.local(s.File, s.Name, name); ok && v.mentions == 1 {
			return orphan{s.File, v.at, true, v.uses, v.uses > 1 || c.Count(s.Name.Text) > 1}, true
		}
	}
	only := c.Names()[name]
	if only == nil || only.Count > 1 || slices.Contains(j.Keywords, name) || slices.Contains(j.Builtins, name) {
		return orphan{}, false
	}
	o := orphan{file: only.File, at: only.Index, uses: c.Count(s.Name.Text), agreed: c.Count(s.Name.Text) > 1}
	return o, only.Plain > 0 || declares(o.file.Tokens, o.at)
}

// maxRange is how many bytes of a problem's range are searched for a name.
const maxRange = 400

// shadowing looks for a misspelt variable that was to shadow another. Its uses
// then mean the older one, and a compiler would have that made to fit them.
func (j *job) shadowing(s *site) []rules.Move {
	for _, used := range lex.Between(s.Tokens, s.Problem.Start, min(s.Problem.End, s.Problem.Start+maxRange)) {
		if used.Kind != lex.Name || len(used.Text) < 3 || rules.Selected(s.Tokens, s.Index(used.Start)) {
			continue
		}
		for _, name := range j.corpus().likes(used.Text) {
			v, ok := j.local(s.File, used, name)
			if !ok || v.mentions > 1 || name[0] == '_' {
				continue
			}
			o := orphan{s.File, v.at, true, v.uses, v.uses > 1}
			move := o.respell(used.Text)
			if j.corpus().blame(used.Text, o, history{}) != onDeclaration {
				move.Concern = policy.Guess.Says("Nothing uses %s, and it is only a guess that it was to shadow %s.",
					name, used.Text)
			}
			return putFirst(s.Moves, move)
		}
	}
	return s.Moves
}

// blame weighs an unknown name against an orphan.
func (c *corpus) blame(used string, o orphan, h history) blame {
	declared := o.name()
	chosen := h.wrote(declared, used) || slices.Contains(h.renames[used], declared)
	if h.wrote(used, declared) {
		// Several uses that got a real word may be the start of a rename.
		if o.uses > 1 && slices.Contains(h.renames[declared], used) && c.oddness(used) == 0 &&
			!spell.Jumbles(used, declared) {
			return onEither
		}
		return onUse
	}
	if strings.EqualFold(used, declared) {
		return c.blameCase(used, o, chosen)
	}
	odd, usedOdd, worse := c.oddness(declared), c.oddness(used), c.garbling(declared)-c.garbling(used)
	switch elsewhere := c.Count(declared) > 1; {
	case chosen && extends(declared, used), elsewhere && (chosen || usedOdd > odd):
		return onUse
	case elsewhere && o.uses > 1:
		return onDeclaration
	case elsewhere && o.agreed:
		return onEither
	case elsewhere:
		return onUse
	case extends(declared, used) && (o.agreed || odd >= usedOdd):
		return onEither // a plural is as likely a rename as a slip
	case odd > usedOdd || odd > 0 && (o.agreed && (chosen || worse > -2) || chosen && worse > 0):
		return onDeclaration
	case chosen && usedOdd == 0 && spell.Jumbles(used, declared):
		return onDeclaration // swapped letters are a slip even where they make a word
	case chosen && odd == 0 || odd < usedOdd && !o.agreed:
		return onUse
	case chosen || o.agreed:
		return onEither
	case worse > 1:
		return onDeclaration
	case worse < 0:
		return onUse
	}
	return onEither
}

// blameCase is blame where either spelling is a word. The one that the
// code agrees on wins, unless the user has just chosen the other.
func (c *corpus) blameCase(used string, o orphan, chosen bool) blame {
	declared := o.name()
	switch {
	case chosen && c.oddness(declared) > c.oddness(used):
		return onDeclaration // the hump that it lost or gained leaves no word
	case chosen:
		return onUse
	case o.uses > 1:
		return onDeclaration
	case o.local && (used[0] != declared[0] && declared < used || used[0] == declared[0] && declared > used):
		// A variable starts with a small letter, and keeps its humps. Capitals sort first.
		return onDeclaration
	case o.local:
		return onUse
	}
	const clearly = 3
	switch forUsed, forDeclared := c.conventional(used, o), c.conventional(declared, o); {
	case forUsed > clearly*forDeclared+1:
		return onDeclaration
	case forDeclared > clearly*forUsed:
		return onUse
	}
	return onEither
}

// controls begin the blocks that are only a part of a function.
var controls = strings.Fields("case catch default do elif else except finally for if loop match switch try while with")

// A variable is declared at a token. Its function mentions it so often, and after it has so many uses of another name.
type variable struct{ at, mentions, uses int }

// local finds a name that the function around a use declares before it.
func (j *job) local(f *rules.File, use lex.Token, name string) (variable, bool) {
	here := f.Index(use.Start)
	// indentOf is -1 for a token that begins no line, or only ends a header.
	indentOf := func(i int) int {
		t := f.Tokens[i]
		if i > 0 && !strings.Contains(f.Text[f.Tokens[i-1].End():t.Start], "\n") || t.Kind == lex.Mark ||
			t.Text == "where" {
			return -1
		}
		return t.Start - strings.LastIndexByte(f.Text[:t.Start], '\n') - 1
	}
	indent := max(len(lines.Indent(f.Text[strings.LastIndexByte(f.Text[:use.Start], '\n')+1:])), 1)
	for first := here; first >= 0 && indent > 0 && j.corpus().in(f)[name].plain > 0; first-- {
		if own := indentOf(first); own < 0 || own >= indent {
			continue
		}
		indent = indentOf(first)
		if slices.Contains(controls, f.Tokens[first].Text) || !header(f.Tokens[first:]) {
			continue
		}
		end := here + 1
		for end < len(f.Tokens) && (indentOf(end) < 0 || indentOf(end) > indent) {
			end++
		}
		body := f.Tokens[first:end]
		for i, t := range body[:here-first] {
			if t.Text != name || rules.Selected(body, i) {
				continue
			}
			binds := declares(body, i)
			if j.Binds != nil {
				binds = i > 1 && j.Binds(body, i)
			}
			return variable{first + i, mentions(body, name), mentions(body[i:], use.Text)}, binds
		}
	}
	return variable{}, false
}

// mentions counts a name where it is not selected from something else, format strings included.
func mentions(tokens []lex.Token, name string) (n int) {
	for i, t := range tokens {
		formats := t.Kind == lex.String &&
			(strings.Contains(t.Text, "{"+name+"}") || strings.Contains(t.Text, "{"+name+":"))
		if formats || t.Text == name && !rules.Selected(tokens, i) {
			n++
		}
	}
	return n
}

// header reports whether a line declares something, rather than begins a long statement.
func header(line []lex.Token) bool {
	return len(line) > 1 && line[0].Kind == lex.Name && line[0].Text != "return" &&
		(line[1].Kind == lex.Name || line[1].Text == "*" || line[0].Text == "pub")
}

// declares reports whether a token stands where a variable, a parameter or a member could be declared.
func declares(tokens []lex.Token, i int) bool {
	if i+1 == len(tokens) {
		return false
	}
	next := tokens[i+1].Text
	return next == "=" || next == ":" ||
		!rules.Selected(tokens, i) && slices.Contains([]string{":=", ",", ")", ";", "in", "of"}, next)
}
