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
		return slices.Concat(pathMoves(site), formMoves(site), unmarkMoves(site), unusedMoves(site), awaitMoves(site),
			keywordMoves(site), tagMoves(site), attributeMoves(site), entityMoves(site))
	},
	Screen: screen,
}

func screen(ctx context.Context, project *rules.Project, trials []rules.Trial) (verdicts []rules.Verdict) {
	// Without the screen, the checks judge alone.
	_ = project.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		type trial struct {
			File string `json:"file"`
			Text string `json:"text"`
			// Script is a component's text with all but its scripts made blank.
			Script string `json:"script,omitempty"`
		}
		question := make([]trial, len(trials))
		for i, t := range trials {
			if question[i] = (trial{File: s.Path(t.Path), Text: t.Text}); isComponent(t.Path) {
				question[i].Script = scriptsAlone(t.Text)
			}
		}
		_, err := ask(ctx, s, "screen.cjs", map[string]any{"trials": question, "parserCodes": parserCodes}, &verdicts)
		return err
	})
	return verdicts
}

// scriptsAlone keeps a component's scripts in their lines and columns.
func scriptsAlone(text string) string {
	blank := func(r rune) rune {
		if r == '\n' {
			return r
		}
		return ' '
	}
	script, done := "", 0
	if lex.DialectOf(text) != lex.JSX {
		for _, at := range lex.Scripts(text) {
			script, done = script+strings.Map(blank, text[done:at[0]])+text[at[0]:at[1]], at[1]
		}
	}
	return script + "\n"
}
