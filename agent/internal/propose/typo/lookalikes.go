package typo

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

// lookalikes are what an input method or a word processor writes for a mark, apart from the full-width forms.
var lookalikes = map[rune]string{
	'“': `"`, '”': `"`, '„': `"`, '‘': "'", '’': "'",
	'。': ".", '、': ",", '【': "[", '】': "]", '《': "<", '》': ">",
	'−': "-", '–': "-", '×': "*", '÷': "/",
	'≤': "<=", '≥': ">=", '≠': "!=", '…': "...",
	'\u037e': ";", '\u200b': "", '\u2060': "",
}

// plainFor returns what a character stands for in code, if that is something else.
func plainFor(r rune) (string, bool) {
	switch {
	case r < utf8.RuneSelf || lex.IsName(r):
		return "", false
	case '！' <= r && r <= '～':
		return string(r - '！' + '!'), true
	case unicode.Is(unicode.Zs, r):
		return " ", true
	}
	plain, ok := lookalikes[r]
	return plain, ok
}

// plainMarks cures an error at a lookalike, and with it all others in the file's code.
// Those in strings and comments stay.
func plainMarks(s *rules.Site, syntax lex.Syntax) (rules.Move, bool) {
	start, end := lines.Span(s.Text, lines.Of(s.Text, s.Problem.Start))
	// What a compiler takes for a name, it stumbles over only at the next token.
	if i := s.Index(s.Problem.Start); i > 0 && !syntax.BareText && rules.Unparsed(s.Problem) {
		start = min(start, s.Tokens[i-1].Start)
	}
	if !strings.ContainsFunc(s.Text[start:end], func(r rune) bool { return r >= utf8.RuneSelf }) {
		return rules.Move{}, false
	}
	edits := plainEdits(s.Text, syntax)
	first := slices.IndexFunc(edits, func(e patch.Edit) bool { return start <= e.Start && e.Start < end })
	if first < 0 {
		return rules.Move{}, false
	}
	if syntax.BareText {
		// Only the parser can tell which of them are in code.
		first = slices.IndexFunc(edits, func(e patch.Edit) bool { return e.End > s.Problem.Start && e.Start < end })
		if first < 0 || edits[first].Start > s.Problem.Start && !strings.ContainsAny(edits[first].New, `"'`) {
			return rules.Move{}, false
		}
		edits, first = edits[first:first+1], 0
	}
	e := edits[first]
	title := fmt.Sprintf("%q → %q in line %d", s.Text[e.Start:e.End], e.New, lines.Of(s.Text, e.Start))
	if len(edits) > 1 {
		title += fmt.Sprintf(", and %d more like it", len(edits)-1)
	}
	return s.Move(title, edits...), true
}

// plainEdits replaces each lookalike outside strings and comments. A string in curly quotes is one edit.
func plainEdits(text string, syntax lex.Syntax) (edits []patch.Edit) {
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		plain, odd := plainFor(r)
		if !odd && !unicode.IsSpace(r) {
			size = len(syntax.First(text[at:]).Text)
		}
		quote := text[at : at+size]
		if odd {
			quote = plain
		}
		line, _, _ := strings.Cut(text[at:min(at+maxString, len(text))], "\n")
		switch {
		case quote == `"` || quote == "'" && (odd || !syntax.Lifetimes),
			!odd && r == '"' && strings.Count(line, `"`) == 1 && strings.Contains(line, "”"):
			if n, literal := straightened(line, quote[:1]); n > 0 {
				edits, size = append(edits, patch.Edit{Start: at, End: at + n, New: literal}), n
			} else if odd && syntax.Lifetimes && quote == "'" {
				edits = append(edits, patch.Edit{Start: at, End: at + size, New: plain})
			} else {
				size = len(line) // with a quote lost, text cannot be told from code
			}
		case odd:
			edits = append(edits, patch.Edit{Start: at, End: at + size, New: plain})
		}
		at += size
	}
	return edits
}

// maxString is how far the end of a string with an odd quote is looked for.
const maxString = 2000

// straightened returns the length of the string that starts a line, and that string in plain quotes.
// A curly quote within a word is an apostrophe, and one that opens has its own partner.
func straightened(line, quote string) (n int, literal string) {
	_, start := utf8.DecodeRuneInString(line)
	depth, escaped := 0, false
	for i, r := range line[start:] {
		end := start + i + utf8.RuneLen(r)
		next, _ := utf8.DecodeRuneInString(line[min(end, len(line)):])
		switch plain, _ := plainFor(r); {
		case escaped || plain != quote && string(r) != quote:
		case (r == '“' || r == '‘') && lex.IsName(next):
			depth++
		case depth > 0 && plain == quote:
			depth--
		case r != '’' || !lex.IsName(next):
			return end, quote + line[start:start+i] + quote
		}
		escaped = !escaped && r == '\\'
	}
	return 0, ""
}
