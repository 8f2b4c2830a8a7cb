package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/symbols"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// Instructions is the fixed part of every request. The usual reply comes last,
// because a small model copies whatever form it saw last.
const Instructions = `You repair failing builds and tests. Your edit is tried in a copy of the project, and real checks judge it.

Fix the cause, at every site. Finish the user's change: tests' calls and manifests may follow it, and uses of what it deleted may go. These are refused: undoing it, other edits to tests or build settings, suppressing a check, stubs, dropped errors, casts to any, deleting the failing code, special cases for a test's values. Imports are added and removed for you.

The checks will tell you what remains. Only if you cannot write an edit without more source, ask for all at once, with only {"read": ["path:from-to"], "symbol": ["name"], "search": ["text"]}. If the intent is ambiguous and a person must decide, reply only {"decline": "why"}.

Otherwise reply with one line of JSON and then a block for each place that changes. Copy SEARCH exactly from the source: a few lines that occur only once, or once near a path:line. An empty SEARCH creates a file. Write no placeholders. With "` + everywhere + `" for its path, one block rewrites any tokens at every site, shown or not: f($a, $$rest) to g(ctx, $a, $$rest), where $a is an expression and $$rest any number. The JSON may have "delete": ["path", "path#Declaration"] and "move": ["path -> path", "path#Declaration -> path"].

{"errorType": "...", "location": "file:line", "rootCause": "...", "suggestion": "...", "summary": "what the edit does, in a few words"}

path/of/file
<<<<<<< SEARCH
the lines as they are
=======
the lines as they should be
>>>>>>> REPLACE`

const (
	// smallRequest bounds, in bytes, a request about one problem. It fits a context of 4,096 tokens.
	smallRequest = 9200
	// A larger job may take this much more for each cause and site, and for a failing test's code.
	perCause, perSite, perTest = 3000, 500, 12000
	// remembered is how many of the earlier attempts a request tells of.
	remembered = 6
)

// A Brief is what the model is told for one attempt.
type Brief struct {
	Source Source
	// Room is the most bytes that the request may have.
	Room   int
	Intent string
	// Requirement is what generated code must do. It is never cut.
	Requirement string
	// OpenTests are the files of the run's own tests that have not all passed yet.
	OpenTests []string
	// Problems are the goal, as the checks see it in the source's tree, and Unreached the sites that they do not see yet.
	Problems  []problem.Problem
	Unreached []propose.Uses
	// Change is what the user changed since the baseline.
	Change baseline.Change
	// Excerpts are from the project's dependencies.
	Excerpts []propose.Excerpt
	// Done says what the run has written so far.
	Done []string
	// Earlier are the attempts so far, and Lookups what the last one asked to see.
	Earlier []run.Attempt
	Lookups Lookups
	// Draft is set when the source has edits of the model's that caused some of the problems.
	Draft bool
	// Wide allows more than a minimal change.
	Wide           bool
	AllowTestEdits bool

	// disputes are the conflicts among the problems. While there are any, a request is about them alone.
	disputes []dispute
	// gone are the names that the change has taken away.
	gone map[string]bool
}

// Request writes the user's turn. It also returns what that shows of the source.
func (b Brief) Request() (string, *pages) {
	causes, change := causesOf(b.Problems, b.Unreached), b.visibleChange()
	b.gone = map[string]bool{}
	for _, d := range change.differences {
		if d.Kind == symbols.Removed || d.Kind == symbols.Renamed {
			b.gone[d.Before.Name] = true
		}
	}
	head, tail := b.lead()+b.goal(), b.history()+b.closing()
	fixed := cost(Instructions) + cost(b.requirement()+head+tail)
	room := max(b.Room-fixed, 2500)
	p := newPages(b.Source, 0)
	changed := b.change(change, b.names(causes), p, room/3)
	changed += b.quotes(min(room/3, maxQuoted))
	if len(b.Done) > 0 {
		changed += "Already done in the source below: " + lines.Clip(strings.Join(b.Done, "; "), 400) + "\n\n"
	}
	// The change and the history come on top of what the problems call for, so that they do not crowd out the source.
	budget := min(room-cost(changed), wanted(causes)-cost(Instructions)-min(cost(changed), asideBudget))
	p.budget = budget * 2 / 3
	problems, causes := b.list(causes, p, min(budget/6, 3000))
	p.budget = budget
	list := ""
	if len(b.Source.shown(b.Problems)) == 0 {
		list = b.overview(p)
	} else {
		b.excerpts(causes, p)
	}
	source := list + p.flush()
	if left := room - cost(changed+problems+source); !b.Lookups.none() && left > shortestAnswer {
		source += b.Lookups.answer(p, left)
	}
	return b.requirement() + b.redact(head+changed+problems+"Source:\n"+source+"\n"+tail), p
}

// wanted is the size of a request that has room for some causes.
func wanted(causes []*cause) int {
	size, tests := smallRequest-perCause-perSite, 0
	for _, c := range causes {
		if size += perCause + perSite*c.size(); len(c.problems) > 0 && c.problems[0].Test != "" {
			tests = perTest
		}
	}
	return size + tests
}

// names returns those that the problems are about. For a failing test, these are the names of the code under it.
func (b Brief) names(causes []*cause) map[string]bool {
	var all []string
	for _, c := range causes {
		all = append(all, c.uses.Was)
		for _, p := range firstOf(c.problems, studied) {
			all = append(all, namesIn(p.Message+" "+b.Source.line(problem.Place{Path: p.Path, Line: p.Line}))...)
			if p.Stage != problem.Test {
				continue
			}
			for _, d := range b.Source.named(p) {
				all = append(all, d.name)
			}
		}
	}
	return setOf(all)
}

func (b Brief) testsFail() bool {
	return slices.ContainsFunc(b.Problems, func(p problem.Problem) bool { return p.Stage == problem.Test })
}

func (b Brief) redact(text string) string { return b.Source.Secrets.Known().Source(text) }

// requirement is not redacted: the user wrote it for the model, and what looks like a secret in it is an example.
func (b Brief) requirement() string {
	if b.Requirement == "" {
		return ""
	}
	return "The requirement, in the user's words:\n" + b.Requirement + "\n\n"
}

func (b Brief) goal() string {
	if b.Intent != "" {
		return "Goal, in the user's words: " + lines.Clip(b.Intent, 8000) + "\n\n"
	} else if b.Requirement != "" {
		return ""
	}
	return "Goal: make these problems go away, and keep what the code is meant to do.\n\n"
}

func (b Brief) closing() string {
	text := "Make the smallest change that fixes this."
	if b.Wide {
		text = "Minimal changes have not worked. Start afresh from the source above; you may restructure the code involved."
	}
	if b.AllowTestEdits {
		text += " The user allows edits to tests this time."
	} else if len(b.OpenTests) > 0 {
		text += " You wrote the tests in " + strings.Join(b.OpenTests, ", ") +
			", so you may correct one that has never passed if it contradicts the requirement."
	}
	return text + " Reply with the diagnosis and the corrected code."
}

// lead puts a regression first, where it cannot be missed.
func (b Brief) lead() string {
	switch n := len(b.Earlier); {
	case b.Draft:
		return "Your earlier edits are in the source below, but they caused some of its problems. Go on from there.\n\n"
	case n > 0 && b.Earlier[n-1].Verdict == run.Regression:
		return "Your last patch made things worse and was rolled back: " +
			lines.Clip(b.Source.scrub(b.Earlier[n-1].Feedback), 900) + "\n\n"
	}
	return ""
}

// history gives the last attempt with its patch, the one before in brief, and a line for each older one.
func (b Brief) history() string {
	if len(b.Earlier) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("Earlier attempts (do not repeat them):\n")
	earlier := b.Earlier[max(len(b.Earlier)-remembered, 0):]
	for i, a := range earlier {
		age, fate := len(earlier)-1-i, "not applied"
		applied := a.Verdict == run.Progress ||
			b.Draft && a.Verdict == run.Regression && a.Key == b.Source.Guard.Tree.Patch.Key()
		if applied {
			fate = "kept, and part of the source above"
		} else if b.Draft && a.Verdict == run.Regression {
			fate = "not kept as it was"
		}
		a.Feedback = b.Source.scrub(a.Feedback)
		feedback := lines.Clip(a.Feedback, min(b.Room/12, 3000))
		if age >= 2 {
			feedback = lines.Clip(lines.First(a.Feedback), 140)
		}
		fmt.Fprintf(&out, "%d. %s (%s): %s\n",
			a.Number, cmp.Or(lines.Clip(a.Diagnosis.Summary, 100), "a patch"), fate, feedback)
		if age == 0 && a.Diff != "" && !applied && !b.Draft {
			fmt.Fprintf(&out, "```diff\n%s```\n", lines.WithEnd(lines.Clip(a.Diff, min(b.Room/8, 4000)), "\n"))
		}
	}
	return out.String() + "\n"
}
