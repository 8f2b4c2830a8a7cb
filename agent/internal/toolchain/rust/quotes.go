package rust

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
)

const (
	// maxOddLines is how many lines that open a string and do not close it are searched.
	maxOddLines = 6
	// maxStretch is how many bytes of a line are searched.
	maxStretch = 400
)

// lostQuotes offers each place where one more quote makes the file whole. They cost the same,
// so the checks choose or a person does.
func lostQuotes(site *rules.Site) (moves []rules.Move) {
	text, tokens := site.Text, site.Tokens
	try := func(line int, quote string) {
		start, end := lines.Span(text, line)
		for at := start + len(lines.Indent(text[start:end])); at <= min(end, start+maxStretch); at++ {
			mended := text[start:at] + quote + text[at:end]
			// Beside a quote, the place before it has given the same text.
			if !strings.HasSuffix(text[:at], quote) && wellQuoted(mended, at-start) &&
				whole(syntax.Code(text[:start]+mended+text[end:])) {
				moves = append(moves, evident(site,
					fmt.Sprintf("add %s at line %d, column %d", quote, line, at-start+1), at, quote))
			}
		}
	}
	var odd []int
	for _, t := range tokens {
		if t.Text == `"` || t.Text[0] == '"' && strings.Contains(t.Text, "\n") &&
			!strings.HasSuffix(lines.First(t.Text), `\`) {
			odd = append(odd, lines.Of(text, t.Start))
		}
	}
	if !whole(tokens) {
		for _, line := range odd[:min(len(odd), maxOddLines)] {
			try(line, `"`)
		}
	}
	// A character such as '"' that lost a quote opens a string too.
	for _, line := range slices.Compact(append(odd[:min(len(odd), 1)], site.Problem.Line)) {
		if strings.Contains(lines.Text(text, line), "'") {
			try(line, "'")
		}
	}
	return moves
}

var (
	character     = regexp.MustCompile(`^'([^'\\]|\\.|\\x[[:xdigit:]]{2}|\\u\{[[:xdigit:]_]+\})'$`)
	beforeLiteral = regexp.MustCompile(
		`(^(\t| {4})*|[(\[&*!]|\.\.=?|[,:;=<>|{+] |\b(return|in|if|match|break|extern) )[bc]?$`)
	afterLiteral = regexp.MustCompile(`^($|[,;)\]]|\.[\pL.]| (=>|[=!<>]=|[<>|{}+-]|&&|as |if |fn |//))`)
)

// wellQuoted reports whether the quote at an offset of a line bounds a literal, and each
// literal there stands as rustfmt would have it.
func wellQuoted(line string, at int) bool {
	tokens, bounds := syntax.Code(line), false
	for i, t := range tokens {
		if t.Kind != lex.String || t.Text[0] != '"' && t.Text[0] != '\'' {
			continue
		}
		if t.Text[0] == '\'' && !character.MatchString(t.Text) || !beforeLiteral.MatchString(line[:t.Start]) ||
			!afterLiteral.MatchString(line[t.End():]) {
			return false
		}
		if t.Start == at || t.End() == at+1 {
			bounds = fillsFormat(tokens, i)
		}
	}
	return bounds
}

var (
	formatting = regexp.MustCompile(`^(e?print(ln)?|write(ln)?|format(_args)?|panic|unreachable)$`)
	nextValue  = regexp.MustCompile(`\{(:[^{}]*)?\}`)
	byPosition = regexp.MustCompile(`\{\d|[$*][^{}]*\}|\{\w`)
)

// fillsFormat is false for a format string that is followed by more or fewer values than it takes.
func fillsFormat(line []lex.Token, literal int) bool {
	format := strings.NewReplacer("{{", "", "}}", "").Replace(line[literal].Text)
	bang := slices.IndexFunc(line[:literal], func(t lex.Token) bool { return t.Text == "!" })
	if bang < 1 || !formatting.MatchString(line[bang-1].Text) || byPosition.MatchString(format) || literal > bang+4 ||
		literal > bang+2 && line[literal-1].Text != "," {
		return true
	}
	values, depth := 0, 0
	for i := literal + 1; i < len(line); i++ {
		if depth += lex.Nesting(line[i]); depth < 0 {
			return values == len(nextValue.FindAllString(format, -1))
		} else if depth == 0 && line[i].Text == "," && i+1 < len(line) && lex.Nesting(line[i+1]) >= 0 {
			values++
		}
	}
	return true
}

// whole reports whether brackets and quotes pair up, and no word touches a string, as
// words do once text is read as code.
func whole(tokens []lex.Token) bool {
	depth := 0
	for i, t := range tokens {
		if depth += lex.Nesting(t); depth < 0 || t.Text == `"` || t.Text == `\` {
			return false
		}
		if i == 0 || tokens[i-1].End() != t.Start {
			continue
		}
		before := tokens[i-1]
		if t.Text[0] == '"' && before.Kind == lex.Name && !slices.Contains([]string{"b", "c", "cr"}, before.Text) ||
			before.Kind == lex.String && t.Kind == lex.Name {
			return false
		}
	}
	return depth == 0
}

var endsAsCode = regexp.MustCompile(`^".*[,;(){}]\r?\n`)

// runawayString finds where a file with an odd quote went wrong. Strings may span
// lines, so rustc reads on with code and text swapped, and complains far below.
func runawayString(tokens []lex.Token) (offset int, ok bool) {
	first := slices.IndexFunc(tokens, func(t lex.Token) bool {
		return t.Kind == lex.String && endsAsCode.MatchString(t.Text)
	})
	if first < 0 {
		return 0, false
	}
	// Text read as code has words that touch a quote. A quote in a comment can even out the count.
	for i := max(first, 1); i < len(tokens) && !ok; i++ {
		t, before := tokens[i], tokens[i-1]
		ok = t.Text == `"` || t.Text[0] == '"' && before.Kind == lex.Name && before.End() == t.Start &&
			len(before.Text) > 2
	}
	return tokens[first].Start, ok
}
