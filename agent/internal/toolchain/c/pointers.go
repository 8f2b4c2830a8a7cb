package c

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// notTypes are the words that may stand before a name without declaring it.
var notTypes = []string{"return", "else", "case", "goto", "sizeof", "do", "struct", "union", "enum", "define"}

// pointerMoves adds the one "&" or "*" that an error about pointers may lack, in
// its line or where a name in that line is declared, or swaps "." and "->". The
// moves cost the same, so that a second one which compiles too is a rival.
func pointerMoves(site *rules.Site) (moves []rules.Move) {
	p := site.Problem
	value, pointer := p.Category == problem.NotPointer, p.Category == problem.NotValue
	if !value && !pointer && p.Category != problem.TypeMismatch && p.Category != problem.Conflict {
		return nil
	}
	tokens := site.Tokens
	at := site.Index(p.Start)
	if at == 0 || at+1 >= len(tokens) {
		return nil
	}
	add := func(title string, start, end int, text string) {
		moves = append(moves, site.Replace(fmt.Sprintf("%s in line %d", title, lines.Of(site.Text, start)), start, end,
			text))
	}
	prefix := func(mark string, i int) {
		if i >= 0 && i < len(tokens) && tokens[i].Kind == lex.Name && tokens[i].Text != "NULL" {
			add("add "+mark+" before "+tokens[i].Text, tokens[i].Start, tokens[i].Start, mark)
		}
	}
	switch t := tokens[at]; {
	case pointer && t.Text == ".":
		add(". → ->", t.Start, t.End(), "->")
	case pointer:
	case p.Category == problem.Conflict:
		// One of two declarations lacks it. Only this one is mended, where another shows the place.
		for i := at; i < len(tokens) && tokens[i].Text != ";" && tokens[i].Text != "{"; i++ {
			if declared(tokens, i) && !agrees(site, tokens, i) {
				prefix("*", i)
			}
		}
	case value:
		if t.Text == "*" {
			at += 2
		}
		prefix("*", declaredAt(tokens, at-1))
		if len(moves) > 0 && t.Text == "[" {
			moves[0].Concern = policy.Guess.Says(
				"The patch makes a pointer of %s; an array may have been meant.", tokens[at-1].Text)
		}
		if t.Text == "->" {
			add("-> → .", t.Start, t.End(), ".")
		}
	case t.Kind == lex.Mark && t.Text != "(" && t.Text != "&" && t.Text != "*":
		// gcc points at the operator, and either side may be short of one.
		left := operandStart(tokens, at-1)
		if declared(tokens, at-1) {
			prefix("*", at-1)
		} else {
			prefix("*", declaredAt(tokens, at-1))
			prefix("*", left)
		}
		prefix(lacked(p), at+1)
	default:
		mark := lacked(p)
		prefix(mark, at)
		if mark == "&" {
			prefix("*", declaredAt(tokens, at))
		} else if tokens[at-1].Text == "=" && at > 1 {
			prefix("*", declaredAt(tokens, at-2))
		}
	}
	return moves
}

// lacked tells from a problem's two types whether a value lacks "&" or "*".
func lacked(p problem.Problem) string {
	if strings.Count(p.Want, "*") > strings.Count(p.Got, "*") {
		return "&"
	}
	return "*"
}

// operandStart goes back from the last token of a chain such as a->b.c to its first.
func operandStart(tokens []lex.Token, i int) int {
	for i > 1 && (tokens[i-1].Text == "." || tokens[i-1].Text == "->") {
		i -= 2
	}
	return i
}

// declared reports whether a token is a name that follows its type.
func declared(tokens []lex.Token, i int) bool {
	if i+1 >= len(tokens) || tokens[i].Kind != lex.Name ||
		!slices.Contains([]string{"=", ",", ";", ")", "[", "("}, tokens[i+1].Text) {
		return false
	}
	for i--; i > 0 && tokens[i].Text == "*"; {
		i--
	}
	return i >= 0 && tokens[i].Kind == lex.Name && !slices.Contains(notTypes, tokens[i].Text)
}

// declaredAt returns where the name at an index was last declared, or -1.
func declaredAt(tokens []lex.Token, name int) int {
	for i := min(name, len(tokens)-1); i > 0; i-- {
		if tokens[i].Text == tokens[name].Text && declared(tokens, i) {
			return i
		}
	}
	return -1
}

// agrees reports whether no declaration of a name in the project has a "*" that this one lacks.
func agrees(site *rules.Site, tokens []lex.Token, name int) bool {
	return !slices.ContainsFunc(site.Corpus().Files, func(f *rules.File) bool {
		for i := 2; i < len(f.Tokens); i++ {
			if f.Tokens[i].Text == tokens[name].Text && f.Tokens[i-1].Text == "*" &&
				f.Tokens[i-2].Text == tokens[name-1].Text {
				return true
			}
		}
		return false
	})
}
