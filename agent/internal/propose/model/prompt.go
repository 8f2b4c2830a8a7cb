package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// Instructions is the fixed part of every request. The usual reply comes last,
// because a small model copies whatever form it saw last.
const Instructions = `You repair failing builds and tests. Your edit is tried in a copy of the project, and real checks judge it.

Fix the cause. Finish the user's change: tests' calls and manifests may follow it, and uses of what it deleted may go. These are refused: undoing it, other edits to tests or build settings, suppressing a check, stubs, dropped errors, casts to any, deleting the failing code, special cases for a test's values.

If you must see more source first, reply only {"read": "path:line"} or {"search": "text"}. If the intent is ambiguous and a person must decide, reply only {"decline": "why"}.

Otherwise reply with one line of JSON and then a block for each place that changes. Copy SEARCH exactly from the source: a few lines that occur only once. An empty SEARCH creates a file. Write no placeholders.

{"errorType": "...", "location": "file:line", "rootCause": "...", "suggestion": "...", "summary": "what the edit does, in a few words"}

path/of/file
<<<<<<< SEARCH
the lines as they are
=======
the lines as they should be
>>>>>>> REPLACE`

const (
	// requestBudget bounds a first request, as JSON, so that a small local model can take it whole.
	requestBudget = 9300
	maxProblems   = 5
	radius        = 50
)

// A Brief is what the model is told for one attempt.
type Brief struct {
	Source Source
	Intent string
	// Requirement is what generated code must do. It is never cut.
	Requirement string
	// OpenTests are the files of the run's own tests that have not all passed yet.
	OpenTests []string
	// Problems are the goal, as the checks see it in the source's tree.
	Problems []problem.Problem
	// Change is what the user changed since the baseline.
	Change baseline.Change
	// Earlier are the attempts so far.
	Earlier []run.Attempt
	// Wide allows more than a minimal change.
	Wide           bool
	AllowTestEdits bool
}

// Request writes the user's turn. History comes on top of the budget, so that
// it never crowds out the source.
func (b Brief) Request() string {
	head := b.goal() + b.problems() + b.change()
	tail := "Make the smallest change that fixes this."
	if b.Wide {
		tail = "Minimal changes have not worked. Start afresh from the source above; you may restructure the code involved."
	}
	if b.AllowTestEdits {
		tail += " The user allows edits to tests this time."
	} else if len(b.OpenTests) > 0 {
		tail += " You wrote the tests in " + strings.Join(b.OpenTests, ", ") + ", so you may correct one that has never passed if it contradicts the requirement."
	}
	tail += " Reply with the diagnosis and the corrected code."
	source := b.source(max(requestBudget-cost(Instructions)-cost(head+tail), 2500))
	return b.requirement() + b.redact(b.lead()+head+"Source:\n"+source+b.history()+tail)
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

func (b Brief) problems() string {
	var out strings.Builder
	out.WriteString("Problems:\n")
	for i, p := range b.Problems[:min(len(b.Problems), maxProblems)] {
		// Redacting comes before cutting, after which the rest of a secret would not be recognised.
		fmt.Fprintf(&out, "- %s: %s (%s)\n", p.Where(), lines.Clip(b.Source.scrub(p.Message), 400/min(i+1, 2)), p.Check)
		if text, ok := b.Source.read(p.Path); ok && p.Line > 0 {
			line := lines.Text(b.redact(text), p.Line)
			at := min(max(p.Column-1, 0), len(line))
			fmt.Fprintf(&out, "  in the line: %s\n", strings.TrimSpace(line[max(at-100, 0):min(at+100, len(line))]))
		}
		if detail := strings.TrimSpace(p.Detail); i == 0 && strings.Contains(detail, "\n") {
			// The project's own folder is noise in every frame of a trace.
			detail = strings.ReplaceAll(detail, b.Source.Guard.Tree.Root()+"/", "")
			fmt.Fprintf(&out, "```\n%s\n```\n", excerpt(b.Source.scrub(detail), 1200))
		}
	}
	if more := len(b.Problems) - maxProblems; more > 0 {
		fmt.Fprintf(&out, "(and %d more)\n", more)
	}
	return out.String() + "\n"
}

// source spends the budget on what is nearest the problems first.
func (b Brief) source(budget int) string {
	var places []problem.Place
	var named []span
	for _, p := range b.Problems[:min(len(b.Problems), maxProblems)] {
		places = append(places, b.Source.places(p)...)
		if len(named) < 8 {
			named = append(named, b.Source.definitions(p)...)
		}
	}
	if len(places) == 0 {
		return b.overview(budget)
	}
	p := newPages(b.Source, budget/3)
	for _, place := range places {
		p.widen(place, 6)
	}
	p.budget = p.spent + budget/3
	for _, s := range named {
		p.extend(s)
	}
	p.budget = budget
	p.widen(places[0], radius/2)
	// Many fixes need an import.
	language := b.Source.Guard.Toolchains.Language(places[0].Path)
	for i, line := range p.page(places[0].Path).lines {
		if i < 40 && toolchain.Matches(language.Import, line) {
			p.add(places[0].Path, i+1)
		}
	}
	for _, place := range places {
		p.widen(place, radius)
	}
	for _, s := range named {
		p.extend(s)
		p.widen(problem.Place{Path: s.path, Line: s.first}, 10)
	}
	return p.String()
}

// overview stands in when nothing points at a file: the project's files, and as many of them as fit.
func (b Brief) overview(budget int) string {
	g := b.Source.Guard
	files := slices.DeleteFunc(g.Tree.Paths(), func(file string) bool { return g.Readable(file) != nil || strings.HasPrefix(file, ".") })
	list := "Files: " + lines.Clip(strings.Join(files, " "), 1000) + "\n\n"
	rank := func(file string) (n int) {
		if _, changed := b.Change.Patch.Find(file); !changed {
			n += 2
		}
		if !g.Toolchains.IsSource(file) {
			n++
		}
		return n
	}
	files = files[:min(len(files), 200)]
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	p := newPages(b.Source, budget-cost(list))
	for _, file := range files[:min(len(files), 20)] {
		p.extend(span{file, 1, 2 * radius})
	}
	return list + p.String()
}

// lead puts a regression first, where it cannot be missed.
func (b Brief) lead() string {
	if n := len(b.Earlier); n > 0 && b.Earlier[n-1].Verdict == run.Regression {
		return "Your last patch made things worse and was rolled back: " + lines.Clip(b.Source.scrub(b.Earlier[n-1].Feedback), 900) + "\n\n"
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
	for i, a := range b.Earlier {
		fate := "not applied"
		if a.Verdict == run.Progress {
			fate = "kept, and part of the source above"
		}
		age := len(b.Earlier) - 1 - i
		a.Feedback = b.Source.scrub(a.Feedback)
		feedback := lines.Clip(a.Feedback, 900)
		if age >= 2 {
			feedback = lines.Clip(lines.First(a.Feedback), 140)
		} else if age == 0 && b.lead() != "" {
			feedback = "see the top"
		}
		fmt.Fprintf(&out, "%d. %s (%s): %s\n", a.Number, cmp.Or(lines.Clip(a.Diagnosis.Summary, 100), "a patch"), fate, feedback)
		if age == 0 && a.Diff != "" {
			fmt.Fprintf(&out, "```diff\n%s```\n", lines.Clip(lines.WithEnd(a.Diff, "\n"), 1500))
		}
	}
	return out.String() + "\n"
}
