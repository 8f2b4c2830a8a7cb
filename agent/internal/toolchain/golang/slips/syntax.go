package slips

import (
	"context"
	"errors"
	"go/format"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"strings"
	"unicode/utf8"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// Syntax is how Go is cut into tokens.
var Syntax = lex.Syntax{LineComment: "//", Quotes: `"'`, LongQuotes: []string{"`"}, RawQuotes: "`"}

// parses tries an edit on the declarations around it, which most edits fail.
func parses(s *rules.Site) func(patch.Edit) bool {
	at := min(s.Problem.Start, len(s.Text))
	inCode := func(offset int) bool { return len(lex.Between(s.Tokens, offset, offset+1)) > 0 }
	return func(e patch.Edit) bool {
		from, to := around(s.Text, min(e.Start, at), max(e.End, at), inCode)
		if e.New == "`" || s.Text[e.Start:e.End] == "`" {
			from, to = 0, len(s.Text) // what is code changes with it
		}
		part := asFile(from, s.Text[from:e.Start]+e.New+s.Text[e.End:to])
		stop, ok := firstError(part)
		// Two slips in one declaration: this may cure the first, if it is in the very line and gets the parser past it.
		stop += to - len(part)
		return ok || lines.Of(s.Text, e.Start) == s.Problem.Line && lines.Of(s.Text, stop) > s.Problem.Line+1
	}
}

// unformattedCost is that of a line which gofmt would change. Most Go is formatted, so
// its spacing tells where a mark was.
const unformattedCost = 12

// screen weighs the texts that parse by the type errors that each leaves, and by gofmt's opinion.
func screen(ctx context.Context, project *rules.Project, trials []rules.Trial) []rules.Verdict {
	verdicts, modules, count := make([]rules.Verdict, len(trials)), newModules(ctx, project), map[string]int{}
	for _, t := range trials {
		count[t.Path]++
	}
	for i, t := range trials {
		if ctx.Err() != nil {
			return nil
		}
		v, untidy := &verdicts[i], unformatted(t.Text, t.Offset)
		v.Cost = untidy * unformattedCost
		if stop, ok := firstError(t.Text); !ok {
			v.Stop, v.Faults = lines.Of(t.Text, stop), 1
			v.Column = utf8.RuneCountInString(t.Text[strings.LastIndexByte(t.Text[:stop], '\n')+1:stop]) + 1
		} else if count[t.Path] > 1 || untidy > 2 {
			f := &rules.File{Path: t.Path, Text: t.Text}
			u := modules.unitOf(f)
			u.focus[t.Path] = append(u.focus[t.Path][:0], t.Offset)
			if checked := u.check(map[string]*rules.File{t.Path: f}, patch.Edits{})[t.Path]; checked != nil {
				v.Faults = len(checked.faults)
			}
		}
		if untidy > 2 && v.Faults > 0 {
			v.Concern = policy.Guess.Says("The code parses with the patch, but its indentation suggests that something else was meant.")
		}
	}
	return verdicts
}

var declaration = regexp.MustCompile(`^(func|type|var|const) `)

// around widens a range to whole top-level declarations, as far as their first words tell.
func around(text string, start, end int, inCode func(offset int) bool) (from, to int) {
	declares := func(at int) bool { return declaration.MatchString(text[at:min(at+6, len(text))]) && inCode(at) }
	for from = start; from > 0; {
		from = strings.LastIndexByte(text[:from-1], '\n') + 1
		if declares(from) {
			break
		}
	}
	to = end
	for line := range strings.Lines(text[end:]) {
		if to > end && declares(to) {
			break
		}
		to += len(line)
	}
	return from, to
}

func asFile(from int, part string) string {
	if from == 0 {
		return part
	}
	return "package p\n\n" + part
}

// firstError returns where a text stops parsing, or ok.
func firstError(text string) (offset int, ok bool) {
	_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if list, failed := errors.AsType[scanner.ErrorList](err); failed {
		return list[0].Pos.Offset, false
	}
	return 0, true
}

// unformatted counts the lines of the declaration around an offset that gofmt would change, up to a few.
func unformatted(text string, offset int) int {
	from, to := around(text, min(offset+1, len(text)), offset, func(int) bool { return true })
	source := strings.TrimPrefix(asFile(from, text[from:to]), lines.BOM)
	source = strings.TrimSpace(lines.WithEnd(source, "\n")) + "\n"
	formatted, err := format.Source([]byte(source))
	if err != nil {
		return 0
	}
	return min(patch.Of(patch.Change{Before: source, After: string(formatted)}).Size(), 20)
}
