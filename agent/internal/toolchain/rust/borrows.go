package rust

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// reborrow adds the & or mut by which a parameter differs from the trait's.
func reborrow(site rules.Site) []rules.Move {
	at, mark := site.Problem.Start, "&"
	if strings.HasPrefix(site.Text[at:], "&") {
		at, mark = at+1, "mut "
	} else if strings.HasSuffix(site.Text[:at], "(mut ") {
		at -= len("mut ")
	}
	return []rules.Move{{Title: "add " + strings.TrimSpace(mark), Edits: []patch.Edit{{Start: at, End: at, New: mark}}}}
}

// reborrowClosure adds the & or mut by which a closure's parameter differs from what its taker passes.
func reborrowClosure(site rules.Site) (moves []rules.Move) {
	for _, place := range site.Problem.Related {
		start, end := lines.Span(site.Text, place.Line)
		line := lex.Between(site.Corpus().Files[0].Tokens, start, end)
		for i := 1; place.Path == site.Problem.Path && i < len(line); i++ {
			if line[i-1].Text == ":" {
				typed := site
				typed.Problem.Start = line[i].Start
				moves = append(moves, reborrow(typed)...)
			}
		}
	}
	return moves
}

// barePointer gives a raw pointer's type the word that it lacks.
func barePointer(at int) (moves []rules.Move) {
	for _, word := range []string{"mut", "const"} {
		moves = append(moves, rules.Move{Title: "add " + word + " to *", Edits: []patch.Edit{{Start: at, End: at, New: word + " "}}, Cost: evidentCost})
	}
	return moves
}

// bareMut makes a borrow or a pointer of a mut that can stand only as part of one.
func bareMut(at int) (moves []rules.Move) {
	for _, mark := range []string{"&", "*"} {
		moves = append(moves, rules.Move{Title: "add " + mark + " to mut", Edits: []patch.Edit{{Start: at, End: at, New: mark}}, Cost: evidentCost})
	}
	return moves
}

var (
	parameter = regexp.MustCompile(`^(?:mut )?\w+: *(&(?:'\w+ )?)?`)
	byValue   = regexp.MustCompile(`^(mut )?self$`)
)

// signatureFixes adds the & or mut that a function of the project may have lost. rustc only ever suggests changing its callers.
func (d diagnostic) signatureFixes(s *check.Session, message string) (fixes []problem.Fix) {
	for _, note := range d.Children {
		for _, at := range note.Spans {
			file, own := s.Resolve(at.File)
			if !own || at.Start > at.End || at.End > len(s.Text(file)) {
				continue
			}
			text := s.Text(file)
			add := func(offset int, mark string) {
				fixes = append(fixes, problem.Fix{Title: "add " + strings.TrimSpace(mark) + " to the parameter " + text[at.Start:at.End],
					Edits: map[string][]patch.Edit{file: {{Start: offset, End: offset, New: mark}}}})
			}
			if strings.Contains(note.Message, "takes ownership of the receiver") && byValue.MatchString(text[at.Start:at.End]) {
				add(at.Start-len(regexp.MustCompile(`(mut )?$`).FindString(text[max(at.Start-4, 0):at.Start])), "&")
				fixes[len(fixes)-1].Doubt = "The method may be meant to take ownership, and the slip be in its caller."
			} else if m := parameter.FindStringSubmatch(text[at.Start:at.End]); m != nil && m[1] == "" && strings.HasSuffix(note.Message, "defined here") && strings.Contains(message, "found `&") {
				add(at.Start+len(m[0]), "&")
			}
		}
	}
	return fixes
}

// marks counts the tokens that borrow or dereference.
func marks(text string) int {
	return len(slices.DeleteFunc(syntax.Code(text), func(t lex.Token) bool { return t.Text != "&" && t.Text != "*" && t.Text != "mut" }))
}

// workaroundCost puts a suggestion that does more than borrow after the rules' own candidates.
const workaroundCost = 30

// weighBorrows ties the places where a &, * or mut may be missing, since one at a
// use and one at the declaration often both compile. It doubts taking one away.
func weighBorrows(choice rules.Choice, p problem.Problem, own rules.File) rules.Choice {
	if !strings.HasPrefix(p.Code, "E") {
		return choice
	}
	insert := func(at int, mark, where string) {
		choice = append(choice, rules.Candidate{Titles: []string{"add " + strings.TrimSpace(mark) + " to " + where},
			Patch: patch.Of(patch.Change{Path: own.Path, Before: own.Text, After: own.Text[:at] + mark + own.Text[at:]})})
	}
	for i, c := range choice {
		change := c.Patch[0]
		added := marks(change.After) - marks(change.Before)
		switch grew := len(syntax.Code(change.After)) - len(syntax.Code(change.Before)); {
		case len(c.Doubts) > 0:
		case added < 0:
			choice[i].Doubts = []string{"The patch takes a &, * or mut away; the slip may instead be one that is missing elsewhere."}
		case added > 0 && grew > added, added > 1 && !strings.Contains(c.Titles[0], "mutabl"):
			choice[i].Doubts = []string{"The patch does more than add a &, * or mut; the slip may be a smaller one elsewhere."}
			choice[i].Cost += workaroundCost
		}
		if added != 0 && choice[i].Cost < len(choice) {
			choice[i].Cost = 0
		}
		if added == 1 && change.Path == own.Path {
			if at, mark, ok := atBinding(own, change.After); ok {
				insert(at, mark, "the variable's declaration")
			}
		}
	}
	if rest := own.Text[min(p.Start, len(own.Text)):]; strings.Contains(p.Message, "differ in mutability") && strings.HasPrefix(rest, "&") && !strings.HasPrefix(rest, "&mut ") {
		insert(p.Start+1, "mut ", "the borrow")
	}
	return choice.Sorted()
}

// atBinding takes a text in which a variable gained a * or & at a use, and says where its declaration could gain one instead.
func atBinding(own rules.File, after string) (at int, mark string, ok bool) {
	for at < len(own.Text) && at < len(after) && own.Text[at] == after[at] {
		at++
	}
	body := function(own.Tokens, at)
	use := len(lex.Between(body, 0, at))
	if use+1 >= len(body) || body[use].Kind != lex.Name || len(after) != len(own.Text)+1 {
		return 0, "", false
	}
	for i := use - 1; i > 1; i-- {
		if body[i].Text != body[use].Text || selected(body, i) || !binds(body, i) {
			continue
		}
		mark = after[at : at+1]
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
