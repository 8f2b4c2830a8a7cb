package python

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// strangeCallCost puts a call that the project does not declare as async after those that it does.
const strangeCallCost = 2

// awaitMoves awaits a call in the problem's line, or one that last gave a name in that line its value.
func awaitMoves(site *rules.Site) (moves []rules.Move) {
	p := site.Problem
	if p.Category != problem.MissingAwait {
		return nil
	}
	tokens := site.Tokens
	start, end := lines.Span(site.Text, p.Line)
	spans := [][2]int{{start, max(end, p.End)}}
	for _, t := range lex.Between(tokens, start, max(end, p.End)) {
		for i := len(lex.Between(tokens, 0, start)) - 1; t.Kind == lex.Name && i >= 0 && tokens[i].Text != "def"; i-- {
			if tokens[i].Text == t.Text && slices.Contains([]string{"=", ":="}, tokens[i+1].Text) {
				_, stop := lines.Span(site.Text, lines.Of(site.Text, tokens[i].Start))
				spans = append(spans, [2]int{tokens[i].Start, stop})
				break
			}
		}
	}
	for n, span := range spans {
		for i := len(lex.Between(tokens, 0, span[0])); i+1 < len(tokens) && tokens[i].Start < span[1]; i++ {
			if tokens[i].Kind != lex.Name || tokens[i+1].Text != "(" || slices.Contains(keywords, tokens[i].Text) {
				continue
			}
			if move, ok := await(site.File, i); ok {
				// Awaiting where the value is made cures every use of it.
				move.Cost = 1 - min(n, 1)
				if !isAsync(site.Corpus(), tokens[i].Text) {
					move.Cost += strangeCallCost
				}
				moves = append(moves, move)
			}
		}
	}
	return moves
}

// await is the move that awaits the call of the name at an index.
func await(f *rules.File, name int) (rules.Move, bool) {
	text, tokens := f.Text, f.Tokens
	first, last := name, name+1
	for first > 1 && tokens[first-1].Text == "." {
		for first -= 2; first > 0 && depth(tokens[first:name]) < 0; {
			first--
		}
		if tokens[first].Kind == lex.Mark && first > 0 && tokens[first-1].End() == tokens[first].Start &&
			tokens[first-1].Kind == lex.Name {
			first--
		}
	}
	for last+1 < len(tokens) && depth(tokens[name:last+1]) > 0 {
		last++
	}
	start, end := tokens[first].Start, tokens[last].End()
	move := f.Replace("await "+tokens[name].Text+"()", start, start, "await ")
	if strings.HasPrefix(text[end:], ".") || strings.HasPrefix(text[end:], "[") {
		move.Edits[f.Path] = []patch.Edit{{Start: start, End: start, New: "(await "}, {Start: end, End: end, New: ")"}}
	}
	return move, first == 0 || tokens[first-1].Text != "await" && tokens[first-1].Text != "def"
}

func isAsync(c *rules.Corpus, name string) bool {
	return slices.ContainsFunc(c.Files, func(f *rules.File) bool {
		return strings.Contains(f.Text, "async def "+name+"(")
	})
}

// equalsMoves turns a comparison that was meant to bind a name into "=".
func equalsMoves(site *rules.Site) (moves []rules.Move) {
	p, tokens := site.Problem, site.Tokens
	// What tools say where "==" has made a default, or a keyword argument, into an expression.
	unbinding := slices.Contains([]problem.Category{problem.BadAnnotation, problem.ArgumentCount, problem.TypeMismatch},
		p.Category)
	open := 0
	for i, t := range tokens {
		open += lex.Nesting(t)
		if t.Text != "==" || i == 0 {
			continue
		}
		line := lines.Of(site.Text, t.Start)
		start, _ := lines.Span(site.Text, line)
		target, before := strings.TrimSpace(site.Text[start:t.Start]), tokens[i-1]
		targets := lex.Texts(lex.Between(tokens, start, t.Start))
		statement := open == 0 && !slices.ContainsFunc(targets, func(word string) bool {
			return word == "=" || word == "==" || slices.Contains(keywords, word) && word != "None"
		})
		here := line == p.Line || p.Start <= t.Start && t.Start < p.End
		// The error is where the name is read, which may be far from the statement that failed to bind it.
		unbound := site.Name.Text != "" && (statement && slices.Contains(targets, site.Name.Text) ||
			before.Start == site.Name.Start && open > 0)
		idle := statement && here && (p.Code == "B015" || p.Code == "reportUnusedExpression")
		annotated := strings.Contains(target, ":") && (statement || here && open > 0 && inSignature(tokens, i))
		keyword := open > 0 && before.End() == t.Start && before.Kind == lex.Name
		if unbound || idle || here && (annotated || keyword) && unbinding {
			move := site.Replace("== → =", t.Start, t.End(), "=")
			if unbound && statement {
				move.Cost = copiedCost - 1 // the file meant to define it, and not to import it
			}
			moves = append(moves, move)
		}
	}
	return moves
}

// inSignature reports whether a token is directly in a function's list of parameters.
func inSignature(tokens []lex.Token, at int) bool {
	for i := at; i > 1; i-- {
		if depth(tokens[i:at]) > 0 {
			return tokens[i-2].Text == "def"
		}
	}
	return false
}

// depth counts the brackets that are open after tokens.
func depth(tokens []lex.Token) (open int) {
	for _, t := range tokens {
		open += lex.Nesting(t)
	}
	return open
}
