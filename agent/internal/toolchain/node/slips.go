package node

import (
	"context"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
)

var (
	syntax   = lex.Syntax{LineComment: "//", Quotes: `"'`, LongQuotes: []string{"`"}, BareText: true}
	keywords = strings.Fields(`
		as async await break case catch class const continue default delete do else enum export extends false
		finally for from function if implements import in infer instanceof interface keyof let new null of readonly
		return static super switch this throw true try type typeof var void while yield`)
	globals = strings.Fields(`
		Array Boolean Date Error JSON Map Math Number Object Promise RegExp Set String Symbol TypeError console
		parseFloat parseInt process require setTimeout undefined boolean never number string unknown`)
)

var grammar = &rules.Grammar{
	Keywords: keywords,
	Builtins: globals,
	Bindings: bindings,
	Import:   importMoves,
	Origin:   origin,
	Inspect:  codeFixes,
	Moves: func(site *rules.Site) []rules.Move {
		return slices.Concat(pathMoves(site), unusedMoves(site), awaitMoves(site))
	},
	Screen: screen,
}

func screen(ctx context.Context, project *rules.Project, trials []rules.Trial) (verdicts []rules.Verdict) {
	// Without the screen, the checks judge alone.
	_ = project.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		trials := slices.Clone(trials)
		for i := range trials {
			trials[i].Path = s.Path(trials[i].Path)
		}
		_, err := ask(ctx, s, "screen.cjs", trials, &verdicts)
		return err
	})
	return verdicts
}
