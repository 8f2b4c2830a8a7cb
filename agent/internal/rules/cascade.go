package rules

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// An Open problem is one that may be a slip of its own.
type Open struct {
	problem.Problem
	// MayCascade is set when it may also only follow from another in its file.
	// Curing both would pass, with one change too many.
	MayCascade bool
}

// layer is lower for a problem that can cause those above it.
func layer(p problem.Problem) int {
	switch {
	case Unparsed(p) || p.Category == problem.UnknownModule:
		return 0
	case p.Category == problem.UnusedImport || p.Category == problem.Unused:
		return 3
	case p.Category.Unresolved() || p.Category == problem.Misnamed:
		return 1
	case p.Stage.Compiles():
		return 2
	}
	return 1 // a linter's other findings stand alone
}

// fewUnparsed is how many syntax errors are taken one to a file. Even a far one may follow
// from the first, and for so few a check each is a small price for knowing.
const fewUnparsed = 8

// Triage leaves out what a tool says of code that it has misread after a syntax error.
func Triage(problems []problem.Problem, read func(file string) string) (open []Open) {
	lowest, unread := map[string]int{}, map[string]bool{}
	for _, p := range problems {
		if was, seen := lowest[p.Path]; !seen || layer(p) < was {
			lowest[p.Path] = layer(p)
		}
		unread[p.Path] = unread[p.Path] || p.Stage == problem.Syntax && Unparsed(p)
	}
	problems = slices.Clone(problems)
	slices.SortStableFunc(problems, func(a, b problem.Problem) int {
		return cmp.Compare(a.Stage.Rank(), b.Stage.Rank())
	})
	misread, unparsed := map[string]int{}, 0
	for _, p := range problems {
		end, later := misread[p.Path]
		switch text := read(p.Path); {
		case Unparsed(p) && later && p.Start < end, !Unparsed(p) && unread[p.Path]:
			continue
		case Unparsed(p) && !later && derails(text):
			misread[p.Path] = len(text) + 1
		case Unparsed(p):
			misread[p.Path] = Reach(text, p.Start)
		}
		open = append(open, Open{p, layer(p) > lowest[p.Path]})
		if Unparsed(p) {
			unparsed++
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(open, func(p Open) bool {
		later := seen[p.Path] && Unparsed(p.Problem)
		seen[p.Path] = seen[p.Path] || Unparsed(p.Problem)
		return later && unparsed <= fewUnparsed
	})
}

// derails reports whether a parser may never find its feet again in a text: after a lost brace,
// or a lone bracket or quote that swallows the rest. Where many are lost, each is a slip of its own.
func derails(text string) bool {
	braces, others := 0, 0
	for _, t := range (lex.Syntax{LineComment: "//", Quotes: `"'`}).Code(text) {
		switch t.Text {
		case "{", "}":
			braces += lex.Nesting(t)
		case `"`:
			return true
		default:
			others += lex.Nesting(t)
		}
	}
	return braces != 0 || others == 1 || others == -1
}

// Reach returns where a parser has found its feet again after an error at an offset: at
// the first line to begin with a word once the block around the error has ended.
func Reach(text string, offset int) int {
	start, _ := lines.Span(text, lines.Of(text, offset))
	indent, at := len(lines.Indent(text[start:])), start
	for line := range strings.Lines(text[start:]) {
		own := len(lines.Indent(line))
		if at > start && own < max(indent, 1) && own < len(line) && lex.IsName(rune(line[own])) {
			return at
		}
		at += len(line)
	}
	return len(text) + 1
}
