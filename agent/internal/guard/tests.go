package guard

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/memo"
	"selfrepair/internal/problem"
)

const (
	intact     = "a test may be made to compile, but its assertions must stay as they are, and this "
	howToAllow = "; fix the code under test (--allow-test-edits lifts this)"
)

func (g Guard) isTest(file string) bool { return g.Toolchains.IsTestIn(g.Tree.Snapshot, file) }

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
	faults := r.faultsOf(problems)
	var removed, added []lex.Token
	var changed []exchange
	byLine := r.exchanges(r.LineEdits())
	for _, h := range r.exchanges(r.hunks()) {
		within := 0
		for within < len(byLine) && byLine[within].End <= h.End {
			within++
		}
		own := byLine[:within]
		byLine = byLine[within:]
		first, last := lines.Of(r.Before, h.Start), lines.Of(r.Before, max(h.End-1, h.Start))
		// Inside a function, a line that looks like an import may be an expected string.
		d, inside := toolchain.Enclosing(r.before.definitions(), first)
		inside = inside && h.Start > d.Start
		if !inside && r.onlyImports(r.Before[h.Start:h.End]) && r.onlyImports(h.New) {
			continue
		}
		// A parser reports a missing bracket or quote far from where it belongs.
		punctuation := faults.unparsed && slices.Equal(words(r.Before[h.Start:h.End]), words(h.New))
		if !faults.in(first, last) && !punctuation && !faults.sameRename(h) {
			return fmt.Sprintf("in a test, only the lines that do not compile may change, and line %d is not one", first) + howToAllow
		}
		if punctuation && marks(r.Before[h.Start:h.End]) == marks(h.New) {
			continue
		}
		// An example's expected output is a comment.
		lost := surplus(r.comments(r.Before[h.Start:h.End]), r.comments(h.New))
		if inside && len(lost) > 0 && (len(h.added) > 0 || last > first) {
			return intact + "changes the comment " + lines.Clip(lost[0], 40) + howToAllow
		}
		removed, added = append(removed, h.removed...), append(added, h.added...)
		changed = append(changed, own...)
	}
	if change := r.weakenedBy(changed, removed, added, faults); change != "" {
		return intact + change + howToAllow
	}
	r.redirected(removed, added)
	return ""
}

// weakenedBy lets a join of fixes pass as each line would alone. Where one would not, or
// the lines only trade their tokens, code may have moved between them, and they are weighed as one.
func (r *review) weakenedBy(changed []exchange, removed, added []lex.Token, f faults) string {
	had := len(r.doubts)
	was, now := lex.Texts(removed), lex.Texts(added)
	traded := len(was) == len(now) && len(surplus(was, now)) == 0
	if traded || slices.ContainsFunc(changed, func(e exchange) bool { return r.weakened(e.removed, e.added, f) != "" }) {
		r.doubts = r.doubts[:had]
		return r.weakened(removed, added, f)
	}
	return ""
}

// faults are what the problems in a test excuse.
type faults struct {
	// lines are theirs, in order. marked is the text in their ranges, and named the words that they mention.
	lines         []int
	marked, named map[string]bool
	// unparsed and linted hold if they do of any problem, and the others if of every one.
	unparsed, linted           bool
	excess, miscounted, unused bool
}

func (r *review) faultsOf(problems []problem.Problem) faults {
	f := faults{marked: map[string]bool{}, named: map[string]bool{}, excess: true, miscounted: true, unused: true}
	for _, p := range problems {
		f.lines = append(f.lines, p.Line)
		if p.End <= len(r.Before) {
			f.marked[r.Before[p.Start:p.End]] = true
		}
		for _, word := range words(p.Message) {
			f.named[word] = true
		}
		f.unparsed = f.unparsed || p.Stage == problem.Syntax
		f.linted = f.linted || !p.Stage.Compiles()
		f.excess = f.excess && p.Excess
		f.miscounted = f.miscounted && p.Category == problem.ArgumentCount
		f.unused = f.unused && (p.Category == problem.Unused || p.Category == problem.UnusedImport)
	}
	slices.Sort(f.lines)
	return f
}

// in reports whether a range of lines has a problem.
func (f faults) in(first, last int) bool {
	i, _ := slices.BinarySearch(f.lines, first)
	return i < len(f.lines) && f.lines[i] <= last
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
func (f faults) sameRename(e exchange) bool {
	return len(e.removed) > 0 && slices.EqualFunc(e.removed, e.added, func(was, now lex.Token) bool {
		return was.Text == now.Text || f.marked[was.Text]
	})
}

type project struct {
	snapshot *shadow.Snapshot
	language *toolchain.Language
}

// sourcesOf reads a project's files in one language, once for all the candidates of a run.
var sourcesOf = memo.Recent(func(p project) map[string]string {
	texts, tree := map[string]string{}, p.snapshot.With(nil)
	for _, file := range tree.Paths() {
		if slices.Contains(p.language.Extensions, path.Ext(file)) {
			texts[file], _ = tree.Read(file)
		}
	}
	return texts
})

// redirected doubts a call that now goes to another of the project's functions:
// the test may have been written before the function that it names.
func (r *review) redirected(removed, added []lex.Token) {
	lost, gained := surplus(called(removed), called(added)), surplus(called(added), called(removed))
	if len(lost) == 0 {
		return
	}
	sources := maps.Clone(sourcesOf(project{r.Tree.Snapshot, r.language}))
	for _, c := range r.Tree.Patch {
		if r.Toolchains.Language(c.Path) == r.language {
			sources[c.Path] = c.After
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(gained))) {
		for file, text := range sources {
			if r.language.Defines(text, name) && !r.isTest(file) {
				r.doubt("", "The test in %s called %s and now calls %s; "+
					"it may have been written for a function that does not exist yet.", r.Path, formerly(name, lost), name)
				return
			}
		}
	}
}

// formerly picks the lost name that a new one most likely stands for.
func formerly(name string, lost []string) string {
	return lost[max(slices.IndexFunc(lost, nearTo(name)), 0)]
}
