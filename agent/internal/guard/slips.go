package guard

import (
	"slices"
	"strings"
	"unicode/utf8"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// mendsSlip reports whether an edit of whole lines has no effect but to make them say what they were meant to:
// it respells, sees to imports, takes off a fence, or puts punctuation right in a file that does not parse.
func (r *review) mendsSlip(e patch.Edit) bool {
	old := r.Before[e.Start:e.End]
	was, now := r.language.Syntax.Code(old), r.language.Syntax.Code(e.New)
	switch {
	case r.Created || r.Deleted:
		return false
	case strings.TrimSpace(e.New) == "" && slices.ContainsFunc(rules.Fences(r.Before), func(fence patch.Edit) bool {
		return strings.TrimSpace(r.Before[fence.Start:fence.End]) == strings.TrimSpace(old)
	}):
		return true
	case r.onlyImports(old) && r.onlyImports(e.New):
		return !slices.Contains(surplus(lex.Texts(now), lex.Texts(was)), "as")
	case r.unparsed():
		typed, meant := words(old), words(e.New)
		sameWords := strings.Join(typed, "") == strings.Join(meant, "") || r.respelt(typed, meant)
		commentsOut := len(now) == 0 && len(r.comments(e.New)) > len(r.comments(old))
		return sameWords && !commentsOut && ink(e.New)-ink(old) <= maxSlipMarks
	}
	return lines.Indent(old) == lines.Indent(e.New) && r.respelt(lex.Texts(was), lex.Texts(now))
}

// maxSlipMarks is how many characters a line may have lost by slips.
const maxSlipMarks = 2

// ink counts the characters that are not white space.
func ink(text string) int { return utf8.RuneCountInString(strings.Join(strings.Fields(text), "")) }

func (r *review) unparsed() bool {
	return slices.ContainsFunc(r.here, func(p problem.Problem) bool {
		return p.Stage == problem.Syntax || rules.Unparsed(p)
	})
}

// respelt reports whether some code differs from what it was only in plain typos, or in names that a check faults.
func (r *review) respelt(was, now []string) bool {
	return slices.EqualFunc(was, now, func(typed, meant string) bool {
		if typed == meant {
			return true
		}
		// To give back a name is no slip, unless the user's new one is plainly a typo of it.
		d := r.Meant.uses[typed]
		renamed := d.Kind == symbols.Renamed && d.Before.Name == meant
		faulted := r.whole.faulted()[typed] || r.whole.faulted()[meant] || r.unparsed()
		return lastWord(typed) == typed && nearTo(typed)(meant) &&
			(faulted && !renamed || spell.Read(typed, meant, nil) == spell.Typo)
	})
}

func (g Guard) faultedWords() map[string]bool {
	faulted, read := map[string]bool{}, rules.Reader(g.Tree)
	for _, p := range g.Problems {
		said := p.Symbol + " " + lines.First(p.Message)
		if text := read(p.Path); p.Stage != problem.Test && p.Start < p.End && p.End <= len(text) {
			said += " " + lines.First(text[p.Start:p.End])
		}
		for _, word := range words(said) {
			faulted[word] = true
		}
	}
	return faulted
}

func (r *review) onlyImports(text string) bool {
	return !slices.ContainsFunc(lines.Split(text), func(line string) bool {
		_, more, _ := strings.Cut(line, ";")
		imports := toolchain.Matches(r.language.Import, strings.TrimRight(line, "\r\n"))
		return strings.TrimSpace(line) != "" && !imports || len(r.language.Syntax.Code(more)) > 0
	})
}

func (r *review) comments(text string) []string {
	tokens := r.language.Syntax.Scan(text)
	return lex.Texts(slices.DeleteFunc(tokens, func(t lex.Token) bool { return t.Kind != lex.Comment }))
}
