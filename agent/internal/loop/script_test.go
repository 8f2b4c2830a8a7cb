package loop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"selfrepair/agent/internal/judge"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

// A toy is a project of one file, with a word on each line, and the checker, the policy and the observer for it.
//
// A word that starts with "?" is an error, and one with "??" is reported only once no other is left.
// A word with "harm" in it breaks a test, and the policy refuses one with "cheat".
type toy struct {
	*Loop
	start, best *State
	checks      int
}

const file = "words"

func newToy(t *testing.T, words ...string) *toy {
	t.Helper()
	root := testkit.Folder(t, map[string]string{file: strings.Join(words, "\n") + "\n"})
	snap, err := shadow.Open(t.TempDir(), root, shadow.Options{}).Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	y := &toy{}
	y.Loop = &Loop{Snapshot: snap, Deadline: time.Now().Add(time.Hour), Checker: y, Reviewer: toyPolicy{}, Observer: y}
	return y
}

// run returns the words of the best state. checks then counts those after the first.
func (y *toy) run(t *testing.T, tiers ...propose.Proposer) (words string, stop run.Reason) {
	t.Helper()
	report, _ := y.Check(t.Context(), nil)
	y.start = Start(y.Goal, nil, report, nil)
	y.best, y.checks = y.start, 0
	err := y.Run(t.Context(), y.start, tiers)
	if stopped, ok := errors.AsType[*run.Stop](err); ok {
		stop = stopped.Reason
	} else if err != nil {
		t.Fatal(err)
	}
	text, _ := y.Snapshot.With(y.best.Patch).Read(file)
	return strings.Join(strings.Fields(text), " "), stop
}

func (y *toy) Check(_ context.Context, p patch.Patch) (*problem.Report, error) {
	y.checks++
	text, _ := y.Snapshot.With(p).Read(file)
	var plain, hidden []problem.Problem
	for i, word := range strings.Fields(text) {
		found := problem.Problem{Check: "build", Stage: problem.Build, Path: file, Line: i + 1, Message: "unknown " + word}
		found.Category, found.Symbol = problem.UndefinedName, word
		if strings.HasPrefix(word, "??") {
			hidden = append(hidden, found)
		} else if strings.HasPrefix(word, "?") {
			plain = append(plain, found)
		}
	}
	report := &problem.Report{Problems: plain, Checks: []problem.CheckResult{{Name: "build"}}, Units: problem.Units{}}
	if len(plain) == 0 {
		report.Problems = hidden
	}
	test := problem.Unit{Check: "test", Stage: problem.Test, Test: "Harmless"}
	report.Units[test] = problem.Passed
	if strings.Contains(text, "harm") {
		report.Units[test] = problem.Failed
	}
	return report, nil
}

func (*toy) Screen(context.Context, *State, patch.Patch) (*problem.Report, judge.Judgement, error) {
	return nil, judge.Judgement{}, nil
}
func (*toy) Confirm(context.Context, *State) error { return nil }
func (*toy) Enter(string)                          {}
func (*toy) Note(string, ...any)                   {}
func (*toy) Refused(error)                         {}
func (y *toy) Keep(s *State)                       { y.best = s }

type toyPolicy struct{}

func (toyPolicy) Review(_ *shadow.Tree, _ []problem.Problem, step patch.Patch, _ []propose.Evidence) []policy.Concern {
	if strings.Contains(step[0].After, "cheat") {
		return policy.Silences.Each("it cheats")
	}
	return nil
}

// replacing offers to put a word in the place of a problem's own.
func replacing(in propose.Input, p problem.Problem, word string, cost int) propose.Candidate {
	text, _ := in.Tree.Read(file)
	start := len(strings.Join(strings.SplitAfter(text, "\n")[:p.Line-1], ""))
	return propose.Candidate{Edits: patch.Edits{file: {{Start: start, End: start + len(p.Symbol), New: word}}},
		Titles: []string{word}, Claims: []problem.ID{p.ID()}, Evidence: propose.Evidence{Cost: cost}}
}

// A dictionary has the candidates for each word, likeliest first. Those that "=" joins are as likely as each other.
type dictionary map[string]string

func (d dictionary) Propose(_ context.Context, in propose.Input) (choices []propose.Choice, _ error) {
	for _, p := range in.Problems {
		var choice propose.Choice
		for cost, equals := range strings.Fields(d[p.Symbol]) {
			for word := range strings.SplitSeq(equals, "=") {
				choice = append(choice, replacing(in, p, word, cost))
			}
		}
		choices = append(choices, choice)
	}
	return choices, nil
}

type proposerFunc func(propose.Input) propose.Choice

func (f proposerFunc) Propose(_ context.Context, in propose.Input) ([]propose.Choice, error) {
	return []propose.Choice{f(in)}, nil
}

// A pupil offers its words in turn for the first problem, and notes how each fared.
type pupil struct {
	words    []string
	verdicts []run.Verdict
}

func (p *pupil) Propose(_ context.Context, in propose.Input) ([]propose.Choice, error) {
	if in.Guessed {
		return nil, propose.ErrGuessed
	} else if len(p.verdicts) == len(p.words) {
		return nil, run.GiveUp(run.Attempts, "no more")
	}
	c := replacing(in, in.Problems[0], p.words[len(p.verdicts)], 0)
	c.Origin = propose.Model
	return []propose.Choice{{c}}, nil
}

func (p *pupil) Learn(o propose.Outcome) { p.verdicts = append(p.verdicts, o.Verdict) }

// slips returns n errors, a dictionary with the one fix for each, and the words once all are fixed.
func slips(n int) (words []string, d dictionary, fixed []string) {
	d = dictionary{}
	for i := range n {
		word := fmt.Sprintf("w%c%c", 'a'+i/26, 'a'+i%26)
		words, d["?"+word], fixed = append(words, "?"+word), word, append(fixed, word)
	}
	return words, d, fixed
}
