package node

import (
	"regexp"
	"slices"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

var (
	// lostOwner matches the compiler's advice to write a member with its owner.
	lostOwner = regexp.MustCompile(`Did you mean the (?:instance|static) member '([\pL\d_$]+\.)`)
	lostNew   = regexp.MustCompile(`is not callable\. Did you mean to include 'new'`)
	constant  = regexp.MustCompile(`^Cannot assign to '([\pL\d_$]+)' because it is a constant`)
	lostAsync = regexp.MustCompile(`^'await' expressions are only allowed within async functions`)
)

// keywordMoves adds or changes the one word that the compiler's message asks for. The language service
// does that too, but not in a component, and TypeScript 7's server does not.
func keywordMoves(site *rules.Site) []rules.Move {
	p := site.Problem
	offer := func(title string, e patch.Edit) []rules.Move {
		move := site.Move(title, e)
		move.Cost, move.Concern = rules.ToolCost/2, keywordDoubt(site)
		return []rules.Move{move}
	}
	prefix := func(word string, at int) []rules.Move {
		return offer("add "+word, patch.Edit{Start: at, End: at, New: word})
	}
	if slices.ContainsFunc(site.Moves, func(m rules.Move) bool { return m.FromTool && m.Meant == "" && m.Module == "" }) {
		return nil
	}
	if m := lostOwner.FindStringSubmatch(p.Message); m != nil {
		return prefix(m[1], p.Start)
	} else if lostNew.MatchString(p.Message) {
		return prefix("new ", p.Start)
	} else if m := constant.FindStringSubmatch(p.Message); m != nil {
		for i := site.Index(p.Start) - 1; i > 0; i-- {
			if t := site.Tokens[i-1]; t.Text == "const" && site.Tokens[i].Text == m[1] {
				return offer("const "+m[1]+" → let "+m[1], patch.Edit{Start: t.Start, End: t.End(), New: "let"})
			}
		}
	} else if lostAsync.MatchString(p.Message) {
		if at := functionStart(rewrite.NewSource(site.Path, site.Text, syntax), p.Start); at >= 0 {
			return prefix("async ", at)
		}
	}
	return nil
}

// keywordDoubt returns what speaks against doing as the compiler says, whoever writes the edit.
func keywordDoubt(site *rules.Site) policy.Concern {
	bracketed := func(s *rewrite.Source, offset int) bool {
		at := s.TokenAt(offset)
		return at >= 0 && s.Is(s.Parent(at), "(")
	}
	source := func() *rewrite.Source { return rewrite.NewSource(site.Path, site.Text, syntax) }
	switch p := site.Problem; {
	case constant.MatchString(p.Message) && bracketed(source(), p.Start):
		return policy.Guess.Says("The patch allows an assignment in brackets, where a comparison may have been meant.")
	case lostAsync.MatchString(p.Message):
		s := source()
		if at := functionStart(s, p.Start); at < 0 || bracketed(s, at) {
			return policy.Guess.Says("The patch makes a callback return a promise, which its caller may not wait for.")
		}
	}
	return policy.Concern{}
}

// functionStart returns where "async" would go for the function whose block has an offset, or -1.
func functionStart(s *rewrite.Source, offset int) int {
	for brace := s.Parent(max(s.TokenAt(offset), 0)); brace >= 0; brace = s.Parent(brace) {
		head := brace - 1
		arrow := s.Is(head, "=>")
		if arrow {
			head--
		}
		if s.Is(head, ")") {
			head = s.Partner(head)
		} else if !arrow {
			continue
		}
		switch {
		case !s.Is(brace, "{") || head < 0 || !arrow && s.Is(head-1, "if", "for", "while", "switch", "catch"):
		case arrow:
			return s.Tokens[head].Start
		case s.Is(head-2, "function"):
			return s.Tokens[head-2].Start
		default:
			return s.Tokens[max(head-1, 0)].Start
		}
	}
	return -1
}
