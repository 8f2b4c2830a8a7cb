package rust

import (
	"context"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

var grammar = &rules.Grammar{
	Keywords: strings.Fields(`as async await break const continue crate dyn else enum extern false fn for if impl in let
		loop match mod move mut pub ref return self Self static struct super trait true type unsafe use where while`),
	Binds:    binds,
	Bindings: bindings,
	Import:   importMoves,
	Origin:   origin,
	Inspect:  rewindQuotes,
	Moves:    moves,
	Weigh:    weigh,
	Screen:   screen,
}

func moves(site *rules.Site) []rules.Move {
	switch p := site.Problem; {
	case p.Code == "E0053":
		return []rules.Move{reborrow(site.File, p.Start)}
	case p.Code == "E0631":
		return reborrowClosure(site)
	case !rules.Unparsed(p):
		return nil
	case p.Got == "mut":
		// It can stand only as part of a borrow or a pointer.
		return []rules.Move{evident(site, "add & to mut", p.Start, "&"), evident(site, "add * to mut", p.Start, "*")}
	case p.Want == "mut":
		return []rules.Move{evident(site, "add mut to *", p.End, "mut "),
			evident(site, "add const to *", p.End, "const ")}
	}
	return slices.Concat(lostQuotes(site), receivers(site))
}

func evident(site *rules.Site, title string, at int, text string) rules.Move {
	move := site.Replace(title, at, at, text)
	move.Cost = rules.EvidentCost
	return move
}

// rewindQuotes moves a syntax error back to the odd quote that it follows from.
func rewindQuotes(_ context.Context, _ *rules.Project, sites []*rules.Site) (sift func()) {
	for _, s := range sites {
		if !rules.Unparsed(s.Problem) {
			continue
		}
		if at, runaway := runawayString(s.Tokens); runaway {
			s.Problem.Start = at
		}
	}
	return func() {}
}

var oddQuoteDoubt = policy.Guess.Says("A quote seems to be missing, and nothing shows just where.")

// maxTied is how many equal candidates a repair checks.
const maxTied = 3

// weigh sets rustc's suggestions and the rules' moves for one problem against each other.
func weigh(site *rules.Site, moves []rules.Move) []rules.Move {
	switch {
	case rules.Unparsed(site.Problem):
		_, runaway := runawayString(site.Tokens)
		if runaway && len(lostQuotes(site)) == 0 {
			doubtAll(moves, oddQuoteDoubt)
		}
		return moves
	case site.Name.Text != "":
		moves = weighImports(site, tieRespellings(site, moves))
	case site.Problem.Stage == problem.Build:
		moves = weighBorrows(site, moves)
	}
	// Where more tie than are checked, none can be shown to be the only one.
	if len(moves) > maxTied && moves[maxTied].Cost == moves[0].Cost && moves[maxTied].Concern.Sure() {
		doubtAll(moves, policy.Rival.Says("Several other fixes are as likely."))
	}
	return moves
}

func doubtAll(moves []rules.Move, doubt policy.Concern) {
	for i := range moves {
		if moves[i].Concern.Grade() != policy.Refused {
			moves[i].Concern = doubt
		}
	}
}
