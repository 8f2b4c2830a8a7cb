package typo

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// elsewhereCost is what a name costs more when the file itself does not have it.
const elsewhereCost = 4

// nameMoves puts in an unknown name's place one that it may be a slip for, or may have been renamed to.
func (j *job) nameMoves(c *cause, s *site) (moves []rules.Move) {
	typed := s.Name.Text
	var recased []rules.Move
	if s.Scope != nil {
		moves = s.Respellings(typed, s.Name.Start, s.Scope)
	} else {
		moves = j.respellings(c, s)
		recased = j.recasedOwners(s)
	}
	moves = append(moves, j.renameMoves(c, s)...)
	others := j.unreported(s)
	if len(others) == 0 {
		return append(moves, recased...)
	}
	for _, m := range s.Moves {
		if m.FromTool && s.respells(m) {
			further := s.Respell(typed, s.Name.Start, m.Meant)
			further.Cost, further.Concern = m.Cost-1, m.Concern
			moves = append(moves, further)
		}
	}
	for _, m := range moves {
		for _, t := range others {
			m.Edits[s.Path] = append(m.Edits[s.Path], patch.Edit{Start: t.Start, End: t.End(), New: m.Meant})
		}
	}
	return moves
}

// respellings draws on the names that a tool hints at, at any site of the cause,
// and on those that the project uses in the same way.
func (j *job) respellings(c *cause, s *site) (moves []rules.Move) {
	typed, corpus := s.Name.Text, j.corpus()
	if _, known := c.likes[typed]; !known {
		names := slices.Concat(j.Keywords, j.Builtins, j.Members)
		for _, other := range c.sites {
			names = append(names, other.Problem.Hints...)
		}
		c.likes[typed] = rules.Likes(typed, append(names, corpus.likes(typed)...))
	}
	member := s.member()
	for _, name := range c.likes[typed] {
		move, own, anywhere := s.Respell(typed, s.Name.Start, name), corpus.in(s.File)[name], corpus.Names()[name]
		universal := slices.Contains(j.Keywords, name) || slices.Contains(j.Builtins, name)
		// A member may have been seen only where it is declared, but a plain name must have been seen as one.
		switch {
		case slices.Contains(s.Problem.Hints, name):
			move.Cost--
		case member && own.all > 0, !member && (own.plain > 0 || universal):
		case member && (anywhere != nil || slices.Contains(j.Members, name)), anywhere != nil && anywhere.Plain > 0:
			move.Cost += elsewhereCost
		case anywhere != nil || universal || slices.Contains(j.Members, name):
			continue
		}
		moves = append(moves, move)
	}
	return moves
}

// recasedOwners are for a member that is missed because the wrong case made its owner another name.
// Only a compiler can tell whether the other has it.
func (j *job) recasedOwners(s *site) (moves []rules.Move) {
	at := s.Index(s.Name.Start) - 2
	if at < 0 || !s.member() || rules.Selected(s.Tokens, at) || s.Problem.Stage != problem.Build {
		return nil
	}
	owner, c := s.Tokens[at], j.corpus()
	for _, name := range slices.Concat(c.likes(owner.Text), j.Builtins) {
		known := c.in(s.File)[name].plain > 0 || slices.Contains(j.Builtins, name)
		if name != owner.Text && strings.EqualFold(name, owner.Text) && known {
			move := s.Respell(owner.Text, owner.Start, name)
			move.Cost += 2 * spell.Keystroke
			moves = append(moves, move)
		}
	}
	return moves
}

// unreported returns the later uses of a site's name that its tool passed over. Most
// tell of one in a line. Some tell of one in a function, and a crash only of the first.
func (j *job) unreported(s *site) (uses []lex.Token) {
	at, member := s.Index(s.Name.Start), s.member()
	_, end := lines.Span(s.Text, lines.Of(s.Text, s.Name.Start))
	if !member && s.Problem.Category == problem.UndefinedName && (j.ReportsOnce || s.Problem.Stage == problem.Test) {
		if called(s.File, s.Name) && !j.corpus().declared()[s.Name.Text] {
			end = len(s.Text)
		} else if j.ReportsOnce {
			end = nextTopLevel(s.File, at)
		}
	}
	for i := at + 1; i < len(s.Tokens) && s.Tokens[i].Start < end; i++ {
		t := s.Tokens[i]
		if t.Text != s.Name.Text || rules.Selected(s.Tokens, i) != member {
			continue
		}
		if j.unknown[place{s.Path, t.Start}] {
			break
		}
		// What stands before "=" or ":" may be the name of an argument or a key.
		label := !j.ReportsOnce && i+1 < len(s.Tokens) && (s.Tokens[i+1].Text == "=" || s.Tokens[i+1].Text == ":")
		if !label && (!member || at > 1 && s.Tokens[i-2].Text == s.Tokens[at-2].Text) {
			uses = append(uses, t)
		}
	}
	return uses
}

// nextTopLevel returns the offset of the first word after a token to stand at the very start of a line.
func nextTopLevel(f *rules.File, i int) int {
	for i++; i < len(f.Tokens); i++ {
		if t := f.Tokens[i]; t.Kind == lex.Name && f.Text[t.Start-1] == '\n' && !outdented(f.Tokens[i:], true) {
			return t.Start
		}
	}
	return len(f.Text)
}

func called(f *rules.File, t lex.Token) bool { return strings.HasPrefix(f.Text[t.End():], "(") }

// decide orders the moves for an unknown name. It says so if the user's change is what puts one first.
func (j *job) decide(s *site) []rules.Move {
	plain := j.questionRespellings(s, j.order(s, history{}), history{})
	informed := j.questionRespellings(s, j.order(s, j.history()), j.history())
	if len(informed) == 0 {
		return nil
	}
	if len(plain) == 0 || plain[0].Title != informed[0].Title || plain[0].Concern != informed[0].Concern ||
		rules.Evident(plain) != rules.Evident(informed) {
		informed[0].FromChange = true
		return informed
	}
	return plain
}

// order weighs the kinds of cure for an unknown name against each other.
func (j *job) order(s *site, h history) []rules.Move {
	moves := slices.DeleteFunc(slices.Clone(s.Moves), func(m rules.Move) bool {
		return m.FromChange && h.renames == nil
	})
	if move, ok := j.misimported(s, h); ok {
		return putFirst(moves, move)
	}
	if len(moves) == 0 {
		return nil
	}
	if j.imports(moves[0]) {
		if move, ok := j.renameOverImport(s, moves, h); ok {
			return putFirst(moves, move)
		}
		if i := j.nearLocal(s, moves); i >= 0 {
			moves[i].Cost = moves[0].Cost
			if strings.EqualFold(moves[i].Meant, s.Name.Text) && j.corpus().Count(s.Name.Text) == 1 {
				moves[i].Cost--
			}
		}
		// A declaration that has the slip is no likelier than an import of the very name.
		if move, verdict := j.declarationFixes(s, moves, h); verdict == onDeclaration {
			move.Cost, move.Left = moves[0].Cost, moves[0].Left
			moves = append(moves, move)
		}
		return rules.Sort(moves)
	}
	move, verdict := j.declarationFixes(s, moves, h)
	shown := slices.IndexFunc(moves, func(m rules.Move) bool { return s.respells(m) && h.links(s.Name.Text, m.Meant) })
	documented := slices.IndexFunc(moves, func(m rules.Move) bool {
		return m.Cost == renameCost && grown(m.Meant, s.Name.Text)
	})
	switch {
	case verdict == onDeclaration:
		return putFirst(moves, move)
	case shown >= 0 && verdict != onEither:
		moves[shown].Concern = policy.Concern{}
		return putFirst(moves, moves[shown])
	case documented >= 0:
		return putFirst(moves, moves[documented])
	case verdict != onNeither:
		moves = putFirst(moves, move)
	}
	return j.guessesFirst(s, moves)
}

// putFirst puts a move before all others, and a tool's suggestions too. An equal of the same kind stays one.
func putFirst(moves []rules.Move, move rules.Move) []rules.Move {
	moves = slices.Clone(moves)
	was, lowest := move.Cost, rules.ToolCost
	for _, m := range moves {
		lowest = min(lowest, m.Cost)
		move.Left = min(move.Left, m.Left)
	}
	move.Cost = lowest - 1
	same := func(m rules.Move) bool { return m.Title == move.Title }
	if slices.ContainsFunc(moves, same) && !move.Concern.Sure() {
		for i, m := range moves {
			if m.Cost == was && m.Meant != "" {
				moves[i].Cost, moves[i].Concern = move.Cost, move.Concern
			}
		}
	}
	return rules.Sort(append([]rules.Move{move}, slices.DeleteFunc(moves, same)...))
}
