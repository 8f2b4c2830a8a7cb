package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// A replayScore is what became of a replayed breakage.
type replayScore int

const (
	authors replayScore = iota
	greenOtherwise
	undone
	failsTests
	notFixed
)

func (s replayScore) String() string {
	return [...]string{"the author's fix", "green otherwise", "undone", "wrong", "left"}[s]
}

// A replayed is one tool's score on one breakage, and what that cost.
type replayed struct {
	replay
	tool                  string
	score                 replayScore
	checks, calls, tokens int
	took                  time.Duration
	regions               regionCounts
	// sure is set for a fix that had no doubt.
	sure bool
	// diff is what the tool did to the breakage, and said is its own account in whole lines.
	diff, said string
}

// regionsColumn ends the line of a merge with conflicts in the log.
func (s replayed) regionsColumn() string {
	if s.kind != conflictedMerge {
		return ""
	}
	return "\t" + s.regions.String()
}

func countCases(all []replayed) (n int) {
	for _, s := range all {
		if s.tool == self || s.tool == agentTool {
			n++
		}
	}
	return n
}

// versions are the source before a commit, with its part, and after it.
type versions struct {
	*language
	parent, broken, author tree
}

// bare is a text's tokens outside its imports, without the marks that only its layout decides.
func (l *language) bare(text string) string {
	words := l.words(l.imports.statement.ReplaceAllString(text, "\n"))
	for i, word := range words {
		words[i] = l.unquoted(word)
	}
	return " " + strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "," || word == ";" }),
		" ") + " "
}

func (l *language) imported(text string) (all []string) {
	for _, statement := range l.imports.statement.FindAllString(text, -1) {
		all = append(all, l.bindings(statement)...)
	}
	return all
}

// onlyIn returns the code of each line that a text has more often than another.
func (l *language) onlyIn(text, other string) (all []string) {
	have := map[string]int{}
	for line := range strings.Lines(l.imports.statement.ReplaceAllString(other, "\n")) {
		have[l.bare(line)]++
	}
	for line := range strings.Lines(l.imports.statement.ReplaceAllString(text, "\n")) {
		code := l.bare(line)
		if have[code]--; have[code] < 0 && strings.TrimSpace(code) != "" {
			all = append(all, code)
		}
	}
	return all
}

// asAuthor reports whether the author too wrote each line and import that a fix writes, and took out each that it does.
// A commit may do more than the fix has to.
func (v versions) asAuthor(fixed tree) bool {
	for file, text := range fixed {
		if text == v.broken[file] {
			continue
		}
		was, now, theirs := v.bare(v.broken[file]), v.bare(text), v.bare(v.author[file])
		had, wanted := v.imported(v.broken[file]), v.imported(v.author[file])
		unwritten := func(line string) bool { return !strings.Contains(theirs, line) }
		kept := func(line string) bool {
			n := strings.Count(was, line)
			return strings.Count(now, line) < n && strings.Count(theirs, line) >= n
		}
		foreign := func(name string) bool { return !slices.Contains(had, name) && !slices.Contains(wanted, name) }
		// Where the author wrote something in the place of a line, only to delete it is another fix.
		deletes := len(v.onlyIn(text, v.broken[file])) == 0 && len(v.onlyIn(v.broken[file], text)) > 0
		if slices.ContainsFunc(v.onlyIn(text, v.broken[file]), unwritten) ||
			slices.ContainsFunc(v.imported(text), foreign) ||
			slices.ContainsFunc(v.onlyIn(v.broken[file], text), kept) ||
			deletes && len(v.onlyIn(v.author[file], v.broken[file])) > 0 {
			return false
		}
	}
	return true
}

// undoes reports whether a fix gives back a declaration that the breakage had changed.
func (v versions) undoes(fixed tree) bool {
	for file, before := range v.parent {
		if before == v.broken[file] || fixed[file] == v.broken[file] {
			continue
		}
		was, now := v.bare(v.broken[file]), v.bare(fixed[file])
		for line := range strings.Lines(before) {
			code := v.bare(line)
			if len(declared(file, []string{strings.TrimRight(line, "\r\n")})) > 0 && !strings.Contains(was, code) &&
				strings.Contains(now, code) {
				return true
			}
		}
	}
	return false
}

// goesBack reports whether a manifest now has a line with a version in it that it had only before an upgrade.
func goesBack(before, after, now string) bool {
	for line := range strings.Lines(before) {
		line = strings.Trim(strings.TrimPrefix(line, "require "), " \t\r\n,")
		if strings.ContainsAny(line, "0123456789") && !strings.Contains(after, line) && strings.Contains(now, line) {
			return true
		}
	}
	return false
}

// wide is the number of sites from which a case is reported apart.
const wide = 15

// printReplays writes a Markdown table with a row for each kind, width and tool. Costs are medians.
func printReplays(w io.Writer, all []replayed) {
	_, _ = fmt.Fprint(w, "| Breakage | Tool | Cases | The author's fix | Green otherwise | Undone | Wrong | Left | "+
		"Not the author's, and no doubt | Solved in one model call | Checks | Tokens | Seconds |\n|"+
		strings.Repeat("---|", 13)+"\n")
	var tools []string
	for _, s := range all {
		if !slices.Contains(tools, s.tool) {
			tools = append(tools, s.tool)
		}
	}
	for _, kind := range replayKinds {
		for _, isWide := range []bool{false, true} {
			for _, tool := range tools {
				title := kind + map[bool]string{true: ", wide"}[isWide]
				printReplayRow(w, title, slices.DeleteFunc(slices.Clone(all), func(s replayed) bool {
					return s.kind != kind || s.tool != tool || s.sites >= wide != isWide
				}))
			}
		}
	}
	printRegions(w, tools, all)
}

func printReplayRow(w io.Writer, title string, row []replayed) {
	if len(row) == 0 {
		return
	}
	var n [notFixed + 1]int
	unasked, oneCall := 0, 0
	for _, s := range row {
		if n[s.score]++; s.sure && s.score != authors {
			unasked++
		}
		if s.calls == 1 && (s.score == authors || s.score == greenOtherwise) {
			oneCall++
		}
	}
	median := func(of func(replayed) float64) float64 {
		var values []float64
		for _, s := range row {
			values = append(values, of(s))
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	_, _ = fmt.Fprintf(w, "| %s | %s | %d | %d | %d | %d | %d | %d | %d | %d | %.0f | %.0f | %.1f |\n",
		title, row[0].tool, len(row),
		n[authors], n[greenOtherwise], n[undone], n[failsTests], n[notFixed], unasked, oneCall,
		median(func(s replayed) float64 { return float64(s.checks) }),
		median(func(s replayed) float64 { return float64(s.tokens) }),
		median(func(s replayed) float64 { return s.took.Seconds() }))
}
