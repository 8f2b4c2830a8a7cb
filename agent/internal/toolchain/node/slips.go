package node

import (
	"context"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/problem"
)

var (
	syntax   = lex.Syntax{LineComment: "//", Quotes: `"'`, LongQuotes: []string{"`"}}
	keywords = strings.Fields(`as async await break case catch class const continue default delete do else enum export extends false finally
		for from function if implements import in infer instanceof interface keyof let new null of readonly return static super switch
		this throw true try type typeof var void while yield`)
	globals = strings.Fields(`Array Boolean Date Error JSON Map Math Number Object Promise RegExp Set String Symbol TypeError console
		parseFloat parseInt process require setTimeout undefined boolean never number string unknown`)
)

// slips offers the language service's fixes and those of the shared rules.
func slips(ctx context.Context, in rules.Input) []rules.Choice {
	grammar := rules.Grammar{Extensions: extensions, Syntax: syntax, Keywords: keywords, Builtins: globals, Moves: importMoves, Screen: screen}
	return slices.Concat(awaits(in), codeFixes(ctx, in), rules.Shared(ctx, in, grammar))
}

// screen judges only a file that does not parse: it sees no imports, so it cannot judge names.
func screen(ctx context.Context, in rules.Input, file string, texts []string) (scores []int) {
	if !slices.ContainsFunc(in.Goal, func(p problem.Problem) bool { return p.Path == file && p.Stage == problem.Syntax }) {
		return nil
	}
	// Without the screen, the checks judge alone.
	_ = in.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		_, err := ask(ctx, s, "screen.cjs", map[string]any{"file": s.Path(file), "texts": texts}, &scores)
		return err
	})
	return scores
}
