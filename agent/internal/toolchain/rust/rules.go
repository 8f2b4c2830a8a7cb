package rust

import (
	"context"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

var grammar = rules.Grammar{
	Extensions: []string{".rs"},
	// The search adds and removes only the quotes of one-line strings.
	Syntax: lex.Syntax{LineComment: "//", Quotes: `'"`, LongQuotes: syntax.LongQuotes, Lifetimes: true},
	Keywords: strings.Fields("as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut pub ref " +
		"return self Self static struct super trait true type unsafe use where while"),
	Moves:  moves,
	Screen: screen,
}

const (
	// maxSearched is how many problems get the rules' own candidates in one round. The rest have only rustc's.
	maxSearched = 8
	// maxTied is how many equal candidates a repair checks.
	maxTied = 3
	// weighed puts a candidate that has been weighed here before the same one as rustc gave it.
	weighed = -1000
	// evidentCost puts the cure that a parser's message spells out before every edit of the token search.
	evidentCost = -100
)

func propose(ctx context.Context, in rules.Input) (choices []rules.Choice) {
	byFile := map[string][]problem.Problem{}
	var files []string
	for _, p := range in.Goal {
		if byFile[p.Path] == nil && strings.HasSuffix(p.Path, ".rs") {
			files = append(files, p.Path)
		}
		byFile[p.Path] = append(byFile[p.Path], p)
	}
	searched := 0
	for _, file := range files {
		text, ok := in.Tree.Read(file)
		if !ok || ctx.Err() != nil {
			continue
		}
		unparsed := slices.DeleteFunc(slices.Clone(byFile[file]), func(p problem.Problem) bool { return !mistyped(p) })
		if len(unparsed) > 0 && searched < maxSearched {
			searched++
			choices = append(choices, mend(ctx, in, text, unparsed)...)
		}
		// What is said of a file that does not parse is mostly an echo of that.
		if slices.ContainsFunc(unparsed, func(p problem.Problem) bool { return p.Stage == problem.Syntax }) {
			continue
		}
		corpus := sync.OnceValue(func() *rules.Corpus { return rules.ReadCorpus(in.Tree, file, grammar.Extensions, syntax) })
		for _, p := range byFile[file] {
			if mistyped(p) || p.Stage == problem.Test || ctx.Err() != nil {
				continue
			}
			one := in
			one.Goal = []problem.Problem{p}
			offered := rules.Suggested(one)
			if searched++; searched <= maxSearched {
				offered = append(offered, rules.Compiled(ctx, one, grammar, mistyped)...)
			}
			if choice := weigh(in, p, slices.Concat(offered...).Sorted(), corpus()); len(choice) > 0 {
				choices = append(choices, settle(choice).For(p))
			}
		}
	}
	return choices
}

// mend offers the token edits for a file that does not parse.
func mend(ctx context.Context, in rules.Input, text string, unparsed []problem.Problem) []rules.Choice {
	if choice := lostQuotes(ctx, in, text, unparsed); len(choice) > 0 {
		return []rules.Choice{settle(choice).For(unparsed[0])}
	}
	in.Goal = unparsed
	at, runaway := runawayString(text)
	if runaway {
		for i := range in.Goal {
			in.Goal[i].Start = at
		}
	}
	choices := rules.Compiled(ctx, in, grammar, mistyped)
	for _, choice := range choices {
		for i := range choice {
			if runaway {
				choice[i].Doubts = append(choice[i].Doubts, oddQuoteDoubt)
			}
		}
	}
	return choices
}

const oddQuoteDoubt = "A quote seems to be missing, and nothing shows just where."

// weigh sets rustc's suggestions and the rules' candidates for one problem against each other.
func weigh(in rules.Input, p problem.Problem, choice rules.Choice, c *rules.Corpus) rules.Choice {
	used, unknown := unknownAt(p, c.Files[0].Tokens)
	if !unknown {
		return weighShadowed(weighBorrows(choice, p, c.Files[0]), p, c, in.Recent)
	}
	return weighDeclaration(weighLocals(weighImports(weighRespellings(choice, c, used), c), c.Files[0], used), c, used, in.Recent)
}

// settle makes a choice final. Where more candidates tie than are checked, none can be shown to be the only one.
func settle(choice rules.Choice) rules.Choice {
	crowded := len(choice) > maxTied && slices.ContainsFunc(choice[maxTied:], func(c rules.Candidate) bool {
		return c.Cost == choice[0].Cost && len(c.Doubts) == 0
	})
	for i := range choice {
		if choice[i].Cost += weighed; crowded {
			choice[i].Doubts = append(choice[i].Doubts, "Several other fixes are as likely.")
		}
	}
	return choice
}

func lowest(choice rules.Choice) int {
	if len(choice) == 0 {
		return 0
	}
	return choice[0].Cost
}

// mistyped takes in the errors with no code, which are mostly the parser's or a macro's.
func mistyped(p problem.Problem) bool {
	return p.Stage == problem.Syntax || p.Code == "compile" && !strings.HasPrefix(p.Message, "cannot ") && !strings.HasPrefix(p.Message, "lifetime ")
}

func moves(site rules.Site) []rules.Move {
	switch {
	case site.Problem.Code == "E0432":
		return respellImport(site)
	case site.Problem.Code == "E0053":
		return reborrow(site)
	case strings.HasPrefix(site.Problem.Message, "the `Self` constructor"):
		return rules.Respellings("Self", site.Problem.Start, []string{"self"})
	case strings.HasSuffix(site.Problem.Message, "found keyword `mut`"):
		return bareMut(site.Problem.Start)
	case strings.HasSuffix(site.Problem.Message, "in raw pointer type"):
		return barePointer(site.Problem.End)
	case site.Problem.Stage == problem.Syntax:
		return receivers(site)
	case site.Problem.Code == "E0631":
		return reborrowClosure(site)
	case site.Name.Text == "" || misimported(site):
		return nil
	}
	return importMoves(site)
}
