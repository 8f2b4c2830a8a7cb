package model

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// longestRow is the most lines of a table's row.
const longestRow = 30

// failingRow returns the row of a table, or the set of parameters, for which a test has failed: the bracket
// in the test's file whose values its name and its message repeat the most. It may be empty.
func (s Source) failingRow(p problem.Problem) span {
	text, ok := s.read(p.Path)
	if !ok || p.Test == "" {
		return span{p.Path, 1, 0}
	}
	// A runner may write a name's spaces as underscores.
	plain := func(text string) string {
		return " " + strings.Join(namesIn(strings.ReplaceAll(text, "_", " ")), " ") + " "
	}
	said := plain(p.Test + " " + lines.Clip(p.Message, 2000))
	file, scores, best := rewrite.NewSource(p.Path, text, s.language(p.Path).Syntax), map[int]int{}, -1
	for i, t := range file.Tokens {
		row := file.Parent(i)
		if !t.Literal() || row < 0 || strings.TrimSpace(plain(t.Text)) == "" || !strings.Contains(said, plain(t.Text)) {
			continue
		}
		// A row stands in a list, and the arguments of a call do not.
		if lex.Nesting(file.Tokens[row]) > 0 && file.Partner(row) > 0 && slices.Contains([]string{",", "]", "}", ")"},
			file.Word(file.Partner(row)+1)) {
			if scores[row] += len(plain(t.Text)); scores[row] > scores[best] {
				best = row
			}
		}
	}
	if best < 0 {
		return span{p.Path, 1, 0}
	}
	first, last := lines.Of(text, file.Tokens[best].Start), lines.Of(text, file.Tokens[file.Partner(best)].Start)
	if last-first <= longestRow {
		return span{p.Path, first, last}
	}
	// It is a list of plain values, or a very long row.
	at := slices.IndexFunc(file.Tokens[best:], func(t lex.Token) bool {
		return t.Literal() && strings.TrimSpace(plain(t.Text)) != "" && strings.Contains(said, plain(t.Text))
	})
	line := lines.Of(text, file.Tokens[best+at].Start)
	return span{p.Path, line, line + longestRow/3}
}
