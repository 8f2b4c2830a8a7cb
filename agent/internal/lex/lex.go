// Package lex cuts source into tokens, just well enough to tell names, literals
// and comments apart in code that may not parse.
package lex

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Syntax describes a language's comments and strings.
type Syntax struct {
	// LineComment starts a comment. With "//", "/* */" is one too.
	LineComment string
	// Quotes are the delimiters of one-line strings, and LongQuotes those of
	// strings that may span lines.
	Quotes     string
	LongQuotes []string
	// RawQuotes are the long quotes in which a backslash escapes nothing.
	RawQuotes string
	// Lifetimes is set where 'a is a name, and r#"…"# a raw string.
	Lifetimes bool
	// Delimited is set where R"x(…)x" is a raw string.
	Delimited bool
	// Indented is set where indentation has meaning.
	Indented bool
	// BareText is set for JavaScript and its kin, where text stands outside quotes, in markup or a regular expression.
	BareText bool
}

// A Kind is a class of token.
type Kind int

// The kinds of token.
const (
	Name Kind = iota
	Number
	String
	Comment
	Mark
	// Text is what markup shows or passes on as it stands, a line at most.
	Text
)

// A Token is a piece of source, with its offset.
type Token struct {
	Kind  Kind
	Text  string
	Start int
}

// End is the offset after the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// Literal reports whether the token is a number or a string.
func (t Token) Literal() bool { return t.Kind == Number || t.Kind == String }

var operators = []string{"===", "!==", "...", "==", "!=", "<=", ">=", "&&", "||", ":=", "->", "=>", "::", "++", "--", "+=", "-=", "*=", "/=", "<-"}

// Scan returns all tokens of text, comments included.
func (s Syntax) Scan(text string) []Token {
	if s.BareText {
		return s.read(text).tokens
	}
	tokens := make([]Token, 0, len(text)/4)
	sc := scanner{Syntax: s}
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !unicode.IsSpace(r) && r != '\ufeff' {
			var kind Kind
			kind, size = sc.next(text[at:])
			tokens = append(tokens, Token{kind, text[at : at+size], at})
		}
		at += size
	}
	return tokens
}

// First returns the token with which text starts.
func (s Syntax) First(text string) Token {
	kind, size := (&scanner{Syntax: s}).next(text)
	return Token{Kind: kind, Text: text[:size]}
}

// Code returns the tokens of text without its comments.
func (s Syntax) Code(text string) []Token {
	all := s.Scan(text)
	code := all[:0]
	for _, t := range all {
		if t.Kind != Comment {
			code = append(code, t)
		}
	}
	return code
}

// IsName reports whether r can be part of a name.
func IsName(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// A scanner cuts one text.
type scanner struct {
	Syntax
	// unclosed holds, for each closing quote that was looked for in vain, how much text
	// was left where the search ended. Looking again at each opening one would take quadratic time.
	unclosed map[string]int
}

// closes returns the length of the string that starts rest, or 0 if it never ends. search says how far it read.
func (s *scanner) closes(rest, quote string, search func() (n int, closed bool)) int {
	if left, failed := s.unclosed[quote]; failed && len(rest) > left {
		return 0
	}
	n, closed := search()
	if closed {
		return n
	}
	if s.unclosed == nil {
		s.unclosed = map[string]int{}
	}
	s.unclosed[quote] = len(rest) - n
	return 0
}

func (s *scanner) next(rest string) (Kind, int) {
	upTo := func(i int) int {
		if i < 0 {
			return len(rest)
		}
		return i
	}
	first, size := utf8.DecodeRuneInString(rest)
	if s.Lifetimes {
		if kind, n := s.lifetimeOrRaw(rest); n > 0 {
			return kind, n
		}
	}
	if s.Delimited && first == 'R' {
		if n := s.delimited(rest); n > 0 {
			return String, n
		}
	}
	switch {
	case s.LineComment != "" && strings.HasPrefix(rest, s.LineComment):
		return Comment, upTo(strings.IndexAny(rest, "\r\n"))
	case s.LineComment == "//" && strings.HasPrefix(rest, "/*"):
		if i := strings.Index(rest[2:], "*/"); i >= 0 {
			return Comment, i + 4
		}
		return Comment, len(rest)
	case '0' <= first && first <= '9':
		return Number, upTo(strings.IndexFunc(rest, func(r rune) bool { return !IsName(r) && r != '.' }))
	case IsName(first):
		return Name, upTo(strings.IndexFunc(rest, func(r rune) bool { return !IsName(r) }))
	}
	for _, quote := range s.LongQuotes {
		if strings.HasPrefix(rest, quote) {
			if n := s.closes(rest, quote, func() (int, bool) { return closing(rest, quote, !strings.Contains(s.RawQuotes, quote), false) }); n > 0 {
				return String, n
			}
		}
	}
	if strings.ContainsRune(s.Quotes, first) {
		if n := s.closes(rest, rest[:1]+"\n", func() (int, bool) { return closing(rest, rest[:1], true, true) }); n > 0 {
			return String, n
		}
	}
	for _, op := range operators {
		if rest[0] == op[0] && strings.HasPrefix(rest, op) {
			return Mark, len(op)
		}
	}
	return Mark, size
}

// lifetimeOrRaw measures the tokens whose quotes do not pair up as those of a string do.
func (s *scanner) lifetimeOrRaw(rest string) (Kind, int) {
	if after, ok := strings.CutPrefix(rest, "'"); ok {
		if r, size := utf8.DecodeRuneInString(after); IsName(r) && !strings.HasPrefix(after[size:], "'") {
			return Mark, 1
		}
	} else if after, ok := strings.CutPrefix(strings.TrimPrefix(rest, "b"), "r"); ok {
		quoted := strings.TrimLeft(after, "#")
		if body, ok := strings.CutPrefix(quoted, `"`); ok {
			quote := `"` + after[:len(after)-len(quoted)]
			return String, s.closes(rest, "r"+quote, func() (int, bool) {
				_, beyond, closed := strings.Cut(body, quote)
				return len(rest) - len(beyond), closed
			})
		}
	}
	return Mark, 0
}

// delimited measures a raw string of C++, whose delimiter has at most 16 characters.
func (s *scanner) delimited(rest string) int {
	head, _, opens := strings.Cut(rest[:min(len(rest), len(`R"(`)+16)], "(")
	delimiter, quoted := strings.CutPrefix(head, `R"`)
	if !opens || !quoted {
		return 0
	}
	return s.closes(rest, head, func() (int, bool) {
		_, beyond, closed := strings.Cut(rest, ")"+delimiter+`"`)
		return len(rest) - len(beyond), closed
	})
}

// closing returns the length of the string that starts text or, if it never ends, of its line or the text.
func closing(text, quote string, escapes, oneLine bool) (n int, closed bool) {
	for i, escaped := len(quote), false; i < len(text); i++ {
		switch {
		case oneLine && text[i] == '\n':
			return i, false
		case !escaped && strings.HasPrefix(text[i:], quote):
			return i + len(quote), true
		}
		escaped = escapes && !escaped && text[i] == '\\'
	}
	return len(text), false
}

// Texts returns the text of each token.
func Texts(tokens []Token) []string {
	texts := make([]string, len(tokens))
	for i, t := range tokens {
		texts[i] = t.Text
	}
	return texts
}

// Between returns the tokens that start in a byte range.
func Between(tokens []Token, start, end int) []Token {
	index := func(offset int) int {
		return sort.Search(len(tokens), func(i int) bool { return tokens[i].Start >= offset })
	}
	return tokens[index(start):index(end)]
}

// Nesting is 1 for a token that opens a bracket, -1 for one that closes it, and otherwise 0.
func Nesting(t Token) int {
	if t.Kind == Text {
		return 0
	}
	switch t.Text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}
