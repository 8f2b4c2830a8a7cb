package slips

import (
	"cmp"
	"errors"
	"go/format"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// Syntax is how Go is cut into tokens.
var Syntax = lex.Syntax{LineComment: "//", Quotes: `"'`, LongQuotes: []string{"`"}, RawQuotes: "`"}

var keywords = strings.Fields(`break case chan const continue default defer else fallthrough for func go goto if import
	interface map package range return select struct switch type var`)

const (
	// maxParsing is how many of the edits that parse are type-checked.
	maxParsing = 24
	// unformattedCost is that of a line which gofmt would change. Most Go is formatted, so its spacing tells where a mark was.
	unformattedCost = 12
)

// mend returns the single token edits that cure the first syntax error, best first.
func (v *version) mend() []outcome {
	search := &rules.Search{Text: v.text, Syntax: Syntax, Keywords: keywords, Offset: v.errors[0].offset, Corpus: v.corpus}
	var whole, further, nextLine []rules.Move
	for _, move := range search.Moves() {
		text, _ := rules.Splice(v.text, move.Edits...)
		// The declarations around the edit are a quick first test, which most moves fail.
		from, to := around(text, min(move.Edits[0].Start, v.errors[0].offset), max(move.Edits[0].Start, v.errors[0].offset))
		part := asFile(text, from, to)
		if at, ok := firstError(part); !ok {
			// Two slips in one declaration: this may cure the first, if it is in the very line and gets the parser past it.
			if lines.Of(v.text, move.Edits[0].Start) == v.errors[0].line && lines.Of(text, at+to-len(part)) > v.errors[0].line+1 {
				nextLine = append(nextLine, move)
			}
			continue
		}
		if at, ok := firstError(text); ok {
			whole = append(whole, move)
		} else if at >= to {
			further = append(further, move)
		}
	}
	if len(whole) == 0 {
		whole = further // there is another slip below
	}
	if len(whole) == 0 {
		whole = nextLine
	}
	if len(whole) > maxParsing {
		whole = search.Rank(whole)
		whole = whole[:min(len(whole), maxParsing)]
	}
	return v.weigh(search, whole)
}

// weigh orders the edits that parse: by the type errors that each leaves, then by gofmt's opinion and the project's habits.
func (v *version) weigh(search *rules.Search, moves []rules.Move) []outcome {
	var options []outcome
	for _, move := range moves {
		text, _ := rules.Splice(v.text, move.Edits...)
		after := v.with(text)
		untidy := unformatted(text, move.Edits[0].Start)
		if untidy > 2 && len(after.errors) > 0 {
			move.Doubt = "The code parses with the patch (" + move.Title + "), but its indentation suggests that something else was meant."
		}
		options = append(options, outcome{after, move, len(after.errors)*errorCost + untidy*unformattedCost})
	}
	byCost := func(a, b outcome) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(options, byCost)
	if worse := slices.IndexFunc(options, func(o outcome) bool { return len(o.errors) > len(options[0].errors) }); worse >= 0 {
		options = options[:worse]
	}
	// Learning the project's habits takes longer than all the rest, so it is done only for a close call.
	if len(options) > 1 && (options[0].cost == options[1].cost || options[0].cost%errorCost > 0) {
		var rest []rules.Move
		for _, o := range options {
			rest = append(rest, o.move)
		}
		var ranked []outcome
		for _, move := range search.Rank(rest) {
			o := options[slices.IndexFunc(options, func(o outcome) bool { return o.move.Edits[0] == move.Edits[0] })]
			o.cost += move.Cost
			ranked = append(ranked, o)
		}
		slices.SortStableFunc(ranked, byCost)
		if options = ranked; len(options) > 1 && options[1].cost-options[0].cost < rules.Margin {
			options[1].cost = options[0].cost
		}
	}
	return options
}

var declaration = regexp.MustCompile(`(?m)^(func|type|var|const) `)

// around widens a range to whole top-level declarations, as far as their first words tell.
func around(text string, start, end int) (from, to int) {
	to = len(text)
	for _, at := range declaration.FindAllStringIndex(text, -1) {
		if strings.Count(text[from:at[0]], "`")%2 == 1 || strings.Count(text[from:at[0]], "/*") > strings.Count(text[from:at[0]], "*/") {
			continue // inside a raw string or a comment
		}
		if at[0] > end {
			return from, at[0]
		} else if at[0] < start {
			from = at[0]
		}
	}
	return from, to
}

func asFile(text string, from, to int) string {
	if from == 0 {
		return text[:to]
	}
	return "package p\n\n" + text[from:to]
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
	from, to := around(text, offset+1, offset)
	source := strings.TrimSpace(lines.WithEnd(strings.TrimPrefix(asFile(text, from, to), lines.BOM), "\n")) + "\n"
	formatted, err := format.Source([]byte(source))
	if err != nil {
		return 0
	}
	return min(patch.Of(patch.Change{Before: source, After: string(formatted)}).Size(), 20)
}
