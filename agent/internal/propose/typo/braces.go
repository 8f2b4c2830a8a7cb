package typo

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

const (
	// maxFar bounds the lines of each kind that are tried for a brace alone.
	maxFar = 16
	// healedGain is for a brace that fills a line of white space, or follows the space at a line's end.
	healedGain = 14
)

// farBraces adds or removes a brace beyond the lines that are searched in full.
// A compiler notices one only at the end of the function or the file, and any
// place in between compiles, so the right place must be among those that are ranked.
func (s *search) farBraces(suspects []int) (moves []guess) {
	missing, extra := s.uneven()
	add := func(verb, mark string, from, to int, text string) {
		edit := patch.Edit{Start: from, End: to, New: lines.WithEnd(text, lines.EndAt(s.text, from))}
		moves = append(moves, guess{Edit: edit, title: verb + " " + mark + " in line"})
	}
	seen := slices.Clone(s.lines)
	for _, offset := range suspects {
		if len(seen) >= maxSuspects+maxFar {
			break
		}
		line := lines.Of(s.text, offset)
		if slices.Contains(seen, line) {
			continue
		}
		seen = append(seen, line)
		if slices.Contains(missing, "}") {
			moves = append(moves, s.closingLines(line, "}")...)
		}
	}
	doubled := 0
	for i := min(len(lex.Between(s.tokens, 0, s.offset)), len(s.tokens)-1); i > 0 && doubled < maxFar; i-- {
		if t := s.tokens[i]; (t.Text == "{" || t.Text == "}") && slices.Contains(extra, t.Text) &&
			s.tokens[i-1].Text == t.Text && s.tokens[i-1].End() == t.Start {
			add("remove", t.Text, t.Start, t.End(), "")
			doubled++
		}
	}
	for _, mark := range missing {
		if mark != "{" && mark != "}" {
			continue
		}
		tried := 0
		for i := min(len(lex.Between(s.tokens, 0, s.offset)), len(s.tokens)-1); i > 0 && tried < maxFar; i-- {
			before, t := s.tokens[i-1], s.tokens[i]
			gap := s.text[before.End():t.Start]
			if !strings.Contains(gap, "\n") {
				continue
			}
			if at := scar(gap); at >= 0 {
				add("add", mark, before.End()+at, before.End()+at, mark)
				tried++
			} else if mark == "{" && s.opensBlock(i) {
				add("add", mark, before.End(), before.End(), s.opening(before, gap))
				tried++
			}
		}
	}
	return moves
}

// scar returns the offset of the first line end that follows white space, in a gap between tokens, or -1.
func scar(gap string) int {
	for i := 1; i < len(gap); i++ {
		if (gap[i] == '\n' || gap[i] == '\r') && (gap[i-1] == ' ' || gap[i-1] == '\t') &&
			!strings.ContainsAny(gap[:i], "/*") {
			return i
		}
	}
	return -1
}

// opensBlock reports whether the line that starts at a token may be the first of a block whose header is above it.
func (s *search) opensBlock(i int) bool {
	before, t := s.tokens[i-1], s.tokens[i]
	if before.Text != ")" && before.Kind != lex.Name || t.Kind == lex.Mark && t.Text != "*" && t.Text != "@" {
		return false
	}
	indent := func(offset int) int {
		return len(lines.Indent(s.text[strings.LastIndexByte(s.text[:offset], '\n')+1:]))
	}
	header := s.text[strings.LastIndexByte(s.text[:before.Start], '\n')+1:]
	return !strings.HasPrefix(header, "#") && (indent(t.Start) > indent(s.openerOf(i-1)) || t.Text == "case")
}

// opening writes "{" after a header as the file's other blocks have it.
func (s *search) opening(header lex.Token, gap string) string {
	if strings.Count(s.text, ") {") >= strings.Count(s.text, "\n{") ||
		!strings.HasPrefix(strings.TrimPrefix(gap, "\r"), "\n") {
		return " {"
	}
	return "\n" + lines.Indent(lines.Text(s.text,
		lines.Of(s.text, s.openerOf(len(lex.Between(s.tokens, 0, header.Start)))))) + "{"
}

// healed rewards a brace that goes where a lost one would have left white space behind.
func healed(text string, e patch.Edit) int {
	if (e.New == "{" || e.New == "}") && e.Start > 0 && e.End < len(text) && scar(text[e.Start-1:e.End+1]) == 1 {
		return healedGain
	}
	return 0
}
