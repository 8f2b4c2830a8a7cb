package guard

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

const (
	intact     = "a test may be made to compile, but its assertions must stay as they are, and this "
	howToAllow = "; fix the code under test (--allow-test-edits lifts this)"
)

// test reviews a change to a test. One that does not compile, or that a linter
// faults, may be repaired where the problem is, with its assertions intact.
func (r *review) test() (refusal string) {
	if r.AllowTestEdits {
		return ""
	}
	problems := r.problemsHere()
	if len(problems) == 0 {
		return "tests and their expected data may not be edited, added or deleted" + howToAllow
	}
	var removed, added []lex.Token
	before, after := r.language.Syntax.Code(r.Before), r.language.Syntax.Code(r.After)
	unparsed := slices.ContainsFunc(problems, func(p problem.Problem) bool { return p.Stage == problem.Syntax })
	definitions, moved := r.language.Definitions(r.Before), 0
	for _, h := range r.Hunks() {
		old, fresh := lex.Between(before, h.Start, h.End), lex.Between(after, h.Start+moved, h.Start+moved+len(h.New))
		moved += len(h.New) - (h.End - h.Start)
		first, last := lines.Of(r.Before, h.Start), lines.Of(r.Before, max(h.End-1, h.Start))
		// Inside a function, a line that looks like an import may be an expected string.
		d, inside := toolchain.Enclosing(definitions, first)
		inside = inside && h.Start > d.Start
		if !inside && r.onlyImports(r.Before[h.Start:h.End]) && r.onlyImports(h.New) {
			continue
		}
		near := slices.ContainsFunc(problems, func(p problem.Problem) bool { return first <= p.Line && p.Line <= last })
		// A parser reports a missing bracket or quote far from where it belongs.
		punctuation := unparsed && slices.Equal(words(r.Before[h.Start:h.End]), words(h.New))
		if !near && !punctuation && !r.sameRename(old, fresh, problems) {
			return fmt.Sprintf("in a test, only the lines that do not compile may change, and line %d is not one", first) + howToAllow
		}
		if punctuation && marks(r.Before[h.Start:h.End]) == marks(h.New) {
			continue
		}
		// An example's expected output is a comment.
		if lost := surplus(r.comments(r.Before[h.Start:h.End]), r.comments(h.New)); inside && len(lost) > 0 && (len(fresh) > 0 || last > first) {
			return intact + "changes the comment " + lines.Clip(lost[0], 40) + howToAllow
		}
		removed, added = append(removed, old...), append(added, fresh...)
	}
	if change := r.weakened(removed, added, problems); change != "" {
		return intact + change + howToAllow
	}
	r.redirected(removed, added)
	return ""
}

func (r *review) onlyImports(text string) bool {
	return !slices.ContainsFunc(lines.Split(text), func(line string) bool {
		_, more, _ := strings.Cut(line, ";")
		return strings.TrimSpace(line) != "" && !toolchain.Matches(r.language.Import, strings.TrimRight(line, "\r\n")) || len(r.language.Syntax.Code(more)) > 0
	})
}

func (r *review) comments(text string) []string {
	return lex.Texts(slices.DeleteFunc(r.language.Syntax.Scan(text), func(t lex.Token) bool { return t.Kind != lex.Comment }))
}

// words returns text without its punctuation.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !lex.IsName(r) })
}

// marks returns the characters of text that can turn a comparison round or comment it out.
func marks(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("!=<>&|-/#*", r) {
			return r
		}
		return -1
	}, text)
}

// sameRename reports whether a hunk only respells a name that a problem is
// about. A compiler stops listing errors, so not every use has its own.
func (r *review) sameRename(old, fresh []lex.Token, problems []problem.Problem) bool {
	if len(old) != len(fresh) || len(old) == 0 {
		return false
	}
	for i, t := range old {
		if t.Text != fresh[i].Text && !slices.ContainsFunc(problems, func(p problem.Problem) bool { return p.End <= len(r.Before) && r.Before[p.Start:p.End] == t.Text }) {
			return false
		}
	}
	return true
}

// redirected doubts a call that now goes to another of the project's functions:
// the test may have been written before the function that it names.
func (r *review) redirected(removed, added []lex.Token) {
	lost, gained := surplus(called(removed), called(added)), surplus(called(added), called(removed))
	if len(lost) == 0 {
		return
	}
	for _, file := range r.Tree.Paths() {
		if r.Toolchains.Language(file) != r.language || r.Toolchains.IsTest(file) {
			continue
		}
		text, _ := r.Tree.Read(file)
		for _, name := range gained {
			if strings.Contains(text, name) && slices.ContainsFunc(r.language.Definitions(text), func(d toolchain.Definition) bool { return d.Name == name }) {
				r.doubt("", "The test in %s called %s and now calls %s; it may have been written for a function that does not exist yet.", r.Path, lost[0], name)
				return
			}
		}
	}
}
