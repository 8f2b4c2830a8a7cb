package typo

import (
	"slices"
	"strings"
	"unicode"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// dropCost is for taking a token out. Habits favour that unduly, since less code is less surprising.
const dropCost = 24

// mistaken are the marks that people write for others: by a neighbouring key, or as another language has them.
var mistaken = map[string][]string{
	",": {";", "."}, ".": {","}, ":": {";"}, "%": {"&"}, `\`: {"/"}, "!==": {"!="}, "===": {"=="}, "=>": {">=", "->"},
	"!": {"not "}, "&&": {"and"}, "||": {"or"}, "and": {"&&"}, "or": {"||"},
	"elif": {"else if"}, "elseif": {"else if", "elif"},
}

// heads are the words after which some languages want brackets, and others do not.
var heads = []string{"if", "while", "switch", "for", "print"}

// rareGuesses are the edits for slips that are too rare to rival a common one.
// They are looked for only at the error, and in the line before if it starts its own.
func (s *search) rareGuesses() (moves []guess) {
	at := min(len(lex.Between(s.tokens, 0, s.offset)), len(s.tokens)-1)
	if at < 0 {
		return nil
	}
	start, _ := lines.Span(s.text, lines.Of(s.text, s.tokens[max(at-1, 0)].Start))
	_, end := lines.Span(s.text, lines.Of(s.text, s.tokens[at].Start))
	tokens := lex.Between(s.tokens, max(start, s.offset-reach), min(end, s.offset+reach))
	for i, t := range tokens {
		for _, other := range mistaken[t.Text] {
			moves = append(moves, replacing(t.Text+" → "+strings.TrimSpace(other), t.Start, t.End(), other))
		}
		if slices.Contains(heads, t.Text) {
			moves = append(moves, s.bracketed(t, tokens[i+1:])...)
		}
		last := t.End() - 1
		if t.Kind == lex.String && strings.Count(unescaped(lineAt(s.text, last)), s.text[last:t.End()])%2 == 1 {
			g := replacing(`add \ before `+s.text[last:t.End()], last, last, `\`)
			g.concern = policy.Guess.Says("The patch makes a quote part of the text, where its partner may be missing.")
			moves = append(moves, g)
		}
		if i > 0 {
			moves = append(moves, s.between(tokens[i-1], t)...)
		}
		// A product as it is written on paper.
		digits := len(t.Text) - len(strings.TrimLeft(t.Text, "0123456789."))
		if t.Kind == lex.Number && digits < len(t.Text) {
			moves = append(moves, product(t.Start+digits), replacing("add ;", t.Start+digits, t.Start+digits, ";"))
		}
		// A parser notices a stray token at once.
		if near := len(lex.Between(s.tokens, 0, t.Start)) - at; -2 <= near && near <= 1 && lex.Nesting(t) == 0 {
			moves = append(moves, s.dropped(t.Start, t.End()))
		} else if last := groupEnd(tokens, i); i > 0 && tokens[i-1].Text == "else" && t.Text == "(" && last > i {
			moves = append(moves, s.dropped(t.Start, tokens[last].End()))
		}
	}
	return moves
}

func replacing(title string, start, end int, text string) guess {
	return guess{Edit: patch.Edit{Start: start, End: end, New: text}, title: title + " in line"}
}

func product(at int) guess {
	g := replacing("add *", at, at, "*")
	g.concern = policy.Guess.Says("The patch multiplies, where another operator may be what is missing.")
	return g
}

func (s *search) dropped(start, end int) guess {
	text := lines.Clip(s.text[start:end], 40)
	if strings.HasPrefix(s.text[end:], " ") && (start == 0 || !lex.IsName(rune(s.text[start-1]))) {
		end++
	}
	g := replacing("remove "+text, start, end, "")
	g.cost, g.concern = dropCost, policy.Guess.Says("The patch removes %s, which may be part of unfinished code.", text)
	return g
}

// between returns the edits of the place where two tokens meet.
func (s *search) between(a, b lex.Token) (moves []guess) {
	gap := s.text[a.End():b.Start]
	last, first := rune(a.Text[len(a.Text)-1]), rune(b.Text[0])
	if gap == "" && last != first && isMark(last) && isMark(first) {
		moves = append(moves, swapped(s.text, a.End()))
	}
	// A comma that was typed before the closing quote.
	if a.Kind == lex.String && strings.HasSuffix(a.Text[:len(a.Text)-1], ",") && gap == "" {
		moves = append(moves, swapped(s.text, a.End()-1))
	}
	if gap == " " && a.Kind == lex.Name && b.Kind == lex.Name {
		for _, joint := range []string{"", "_"} {
			if word := a.Text + joint + b.Text; slices.Contains(s.keywords, word) || s.corpus().Count(word) > 0 {
				moves = append(moves, replacing(a.Text+" "+b.Text+" → "+word, a.End(), b.Start, joint))
			}
		}
	}
	if gap == " " && b.Text == "=" && len(a.Text) == 1 && strings.Contains("+-*/<>!=", a.Text) {
		moves = append(moves, replacing(a.Text+" = → "+a.Text+"=", a.End(), b.Start, ""))
	}
	if a.Text == "else" && b.Text == "if" && gap == " " && slices.Contains(s.keywords, "elif") {
		moves = append(moves, replacing("else if → elif", a.Start, b.End(), "elif"))
	}
	operand := a.Text == ")" || a.Kind == lex.Number || a.Kind == lex.Name && !slices.Contains(s.keywords, a.Text)
	if gap == "" && operand && (b.Text == "(" || b.Kind == lex.Name) {
		moves = append(moves, product(b.Start))
	}
	return moves
}

func isMark(r rune) bool { return r < unicode.MaxASCII && !lex.IsName(r) }

// swapped turns round the two characters that meet at an offset.
func swapped(text string, at int) guess {
	typed, meant := text[at-1:at+1], text[at:at+1]+text[at-1:at]
	g := replacing(typed+" → "+meant, at-1, at+1, meant)
	if !slices.Contains([]string{"<=", ">=", "!=", ":=", ");", `",`, `',`}, meant) {
		g.cost = dropCost
		g.concern = policy.Guess.Says("The patch turns %s round, where something may be missing instead.", typed)
	}
	return g
}

// bracketed puts in brackets what follows a word, up to the block or the end of the line.
func (s *search) bracketed(head lex.Token, rest []lex.Token) []guess {
	n := 0
	for n < len(rest) && rest[n].Text != "{" && (rest[n].Text != ";" || head.Text == "for") &&
		!strings.Contains(s.text[head.Start:rest[n].Start], "\n") {
		n++
	}
	if n == 0 {
		return nil
	}
	from, start, end := rest[0].Start, rest[0].Start, rest[n-1].End()
	if !slices.Contains(s.keywords, head.Text) {
		from = head.End() // it is a call
	}
	return []guess{replacing("add ( ) after "+head.Text, from, end, "("+s.text[start:end]+")")}
}

// groupEnd returns the index of the bracket that closes the one at an index, or -1.
func groupEnd(tokens []lex.Token, i int) int {
	for depth := 0; i < len(tokens); i++ {
		if depth += lex.Nesting(tokens[i]); depth <= 0 {
			return i
		}
	}
	return -1
}
