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
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

const (
	intact     = "%s: a test may be made to compile or to follow the user's change, but its assertions must stay"
	howToAllow = "; fix the code under test" + FlagForTests
)

// FlagForTests ends the refusal of an edit to a test. It is of no use to a person in an editor.
const FlagForTests = " (--allow-test-edits lifts this)"

func (g Guard) isTest(file string) bool { return g.Toolchains.IsTestIn(g.Tree.Snapshot, file) }

// test reviews a change to a test, which may follow the user's change. One that does not compile, or that a
// linter faults, may also be repaired where the problem is, with its assertions intact.
func (r *review) test() {
	if r.AllowTestEdits {
		return
	}
	r = r.past(r.retire())
	if r = r.past(r.implement()); r.Before == r.After && !r.Created || r.follows() {
		return
	}
	if does := r.weakening(); does != "" && r.adapts() {
		r.raise(policy.WeakensTest, "rewrites a test for your change; make sure that it still asserts the same").
			Explained = true
	} else if does != "" && !r.rewritesForced() {
		r.raise(policy.WeakensTest, "%s"+howToAllow, does)
	}
}

// weakening says how a change to a test goes beyond curing its problems.
func (r *review) weakening() string {
	problems := r.problemsHere()
	if len(problems) == 0 {
		return "changes a test: tests and their expected data may not be edited, added or deleted"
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
			if slices.Contains(surplus(lex.Texts(h.added), lex.Texts(h.removed)), "as") {
				r.raise(policy.EditsTest, aliased)
			}
			continue
		}
		// A parser reports a missing bracket or quote far from where it belongs.
		punctuation := faults.unparsed && slices.Equal(words(r.Before[h.Start:h.End]), words(h.New))
		if !faults.in(first, last) && !punctuation && !faults.sameRename(h) {
			return fmt.Sprintf("changes line %d: in a test, only the lines that do not compile may change", first)
		}
		if punctuation && marks(r.Before[h.Start:h.End]) == marks(h.New) {
			continue
		}
		// An example's expected output is a comment.
		lost := surplus(r.comments(r.Before[h.Start:h.End]), r.comments(h.New))
		if inside && len(lost) > 0 && (len(h.added) > 0 || last > first) {
			return fmt.Sprintf(intact, "changes the comment "+lines.Clip(lost[0], 40))
		}
		removed, added = append(removed, h.removed...), append(added, h.added...)
		changed = append(changed, own...)
	}
	if change := r.weakenedBy(changed, removed, added, faults); change != "" {
		return fmt.Sprintf(intact, change)
	}
	r.redirected(removed, added)
	return ""
}

// weakenedBy lets a join of fixes pass as each line would alone. Where one would not, or
// the lines only trade their tokens, code may have moved between them, and they are weighed as one.
func (r *review) weakenedBy(changed []exchange, removed, added []lex.Token, f faults) string {
	had := len(r.whole.concerns)
	was, now := lex.Texts(removed), lex.Texts(added)
	traded := len(was) == len(now) && len(surplus(was, now)) == 0
	if traded || slices.ContainsFunc(changed, func(e exchange) bool { return r.weakened(e.removed, e.added, f) != "" }) {
		r.whole.concerns = r.whole.concerns[:had]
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
				r.raise(policy.EditsTest, "has a test that called %s and now calls %s; "+
					"it may have been written for a function that does not exist yet", formerly(name, lost), name)
				return
			}
		}
	}
}

// formerly picks the lost name that a new one most likely stands for.
func formerly(name string, lost []string) string {
	return lost[max(slices.IndexFunc(lost, nearTo(name)), 0)]
}
