package rust

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// reborrow adds the & or mut by which a parameter differs from the trait's.
func reborrow(f *rules.File, at int) rules.Move {
	mark := "&"
	if strings.HasPrefix(f.Text[at:], "&") {
		at, mark = at+1, "mut "
	} else if strings.HasSuffix(f.Text[:at], "(mut ") {
		at -= len("mut ")
	}
	return f.Replace("add "+strings.TrimSpace(mark), at, at, mark)
}

// reborrowClosure adds the & or mut by which a closure's parameter differs from what its taker passes.
func reborrowClosure(site *rules.Site) (moves []rules.Move) {
	for _, place := range site.Problem.Related {
		start, end := lines.Span(site.Text, place.Line)
		line := lex.Between(site.Tokens, start, end)
		for i := 1; place.Path == site.Path && i < len(line); i++ {
			if line[i-1].Text == ":" {
				moves = append(moves, reborrow(site.File, line[i].Start))
			}
		}
	}
	return moves
}

// growth counts the tokens that some edits add to a text, and how many of those borrow or dereference.
func growth(text string, edits []patch.Edit) (tokens, marks int) {
	for _, e := range edits {
		for sign, part := range map[int]string{1: e.New, -1: text[e.Start:e.End]} {
			for _, t := range syntax.Code(part) {
				tokens += sign
				if t.Text == "&" || t.Text == "*" || t.Text == "mut" {
					marks += sign
				}
			}
		}
	}
	return tokens, marks
}

// weighBorrows ties the places where a &, * or mut may be missing, since one at a
// use and one at the declaration often both compile. Such a mark is a slip by itself, however sure rustc is,
// and likelier than any longer cure. It doubts taking one away.
func weighBorrows(site *rules.Site, moves []rules.Move) []rules.Move {
	p := site.Problem
	if !strings.HasPrefix(p.Code, "E") {
		return moves
	}
	insert := func(at int, mark, where string) {
		move := site.Replace("add "+strings.TrimSpace(mark)+" to "+where, at, at, mark)
		move.Cost = rules.ToolCost
		moves = append(moves, move)
	}
	for i, m := range moves {
		edits := m.Edits[site.Path]
		grew, added := growth(site.Text, edits)
		mutable := slices.ContainsFunc(edits, func(e patch.Edit) bool { return strings.Contains(e.New, "&mut ") })
		if added != 0 && grew == added {
			m = m.Vouched()
		}
		switch {
		case !m.Concern.Sure():
		case added > 0 && grew > added, added > 1 && !mutable:
			m.Cost = rules.DoubtedCost
			m.Concern = policy.Guess.Says(
				"The patch does more than add a &, * or mut; the slip may be a smaller one elsewhere.")
		case added < 0:
			m.Cost = rules.ToolCost
			m.Concern = policy.Guess.Says(
				"The patch takes a &, * or mut away; the slip may instead be one missing elsewhere.")
		case m.FromTool && (added > 0 || len(edits) == 0):
			m.Cost = rules.ToolCost
		case m.FromTool:
			m.Cost++
		}
		moves[i] = m
		if added == 1 && len(edits) == 1 {
			if at, mark, ok := atBinding(site.File, edits[0]); ok {
				insert(at, mark, "the variable's declaration")
			}
		}
	}
	if rest := site.Text[p.Start:]; p.Category == problem.Mutability && strings.HasPrefix(rest, "&") &&
		!strings.HasPrefix(rest, "&mut ") {
		insert(p.Start+1, "mut ", "the borrow")
	}
	return rules.Sort(moves)
}

// atBinding takes an edit by which a variable gains a * or & at a use, and says where its
// declaration could gain one instead.
func atBinding(f *rules.File, e patch.Edit) (at int, mark string, ok bool) {
	mark = strings.TrimSuffix(e.New, f.Text[e.Start:e.End])
	body := function(f.Tokens, e.Start)
	use := len(lex.Between(body, 0, e.Start))
	if use+1 >= len(body) || body[use].Kind != lex.Name || len(mark) != 1 {
		return 0, "", false
	}
	for i := use - 1; i > 1; i-- {
		if body[i].Text != body[use].Text || rules.Selected(body, i) || !binds(body, i) {
			continue
		}
		switch next := body[i+1].Text; {
		case next == ":" && mark == "&":
			return body[i+2].Start, mark, body[i+2].Text != "&"
		case next == "=" && (body[i-1].Text == "let" || body[i-1].Text == "mut"):
			// Nobody borrows what a call has just returned.
			end := i + slices.IndexFunc(body[i:], func(t lex.Token) bool { return t.Text == ";" })
			return body[i+2].Start, mark, mark == "*" || end > i && body[end-1].Text != ")" && body[end-1].Text != "?"
		}
		return body[i].Start, "&", mark == "*" && body[i+1].Text != ":"
	}
	return 0, "", false
}
