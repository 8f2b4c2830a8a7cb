package loop

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"selfrepair/agent/internal/propose"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

func TestManyErrorsCostFewChecks(t *testing.T) {
	for name, c := range map[string]struct {
		except dictionary
		checks int
	}{
		"every first candidate is right":       {nil, 1},
		"some have new errors in their lines":  {dictionary{"?wab": "?x wab", "?wcc": "?y wcc", "?wkk": "?z wkk"}, 2},
		"some are wrong twice":                 {dictionary{"?wab": "?x ?xx wab", "?wcc": "?y wcc"}, 3},
		"the policy refuses some":              {dictionary{"?wab": "cheat wab", "?wkk": "cheat wkk"}, 1},
		"one does harm elsewhere, so bisect":   {dictionary{"?wff": "harm wff"}, 11},
		"a less likely one is never looked at": {dictionary{"?wab": "wab other"}, 1},
	} {
		words, d, fixed := slips(300)
		maps.Copy(d, c.except)
		y := newToy(t, words...)
		got, stop := y.run(t, d)
		if got != strings.Join(fixed, " ") || stop != "" || y.checks > c.checks || len(y.best.Concerns) > 0 {
			t.Errorf("%s: %d checks, stop %q, doubts %v: %s", name, y.checks, stop, y.best.Concerns, y.best)
		}
	}
}

func TestRounds(t *testing.T) {
	for name, c := range map[string]struct {
		words    string
		rules    dictionary
		model    []string
		want     string
		stop     run.Reason
		checks   int
		verdicts []run.Verdict
	}{
		"a layer costs one more check": {words: "?a ??b ?c", rules: dictionary{"?a": "a", "??b": "b", "?c": "c"}, want: "a b c", checks: 2},
		"what has no fix is left":      {words: "?a ?b", rules: dictionary{"?a": "a"}, want: "a ?b", stop: run.NoModel, checks: 1},
		"a fourth candidate is too unlikely": {
			words: "?a", rules: dictionary{"?a": "?b ?c ?d a"}, want: "?a", stop: run.NoModel, checks: 3},
		"unless it is as likely as the others": {words: "?a", rules: dictionary{"?a": "?b=?c=?d=a"}, want: "a", checks: 4},
		"what failed is not checked again": {
			words: "?a ?b", rules: dictionary{"?a": "?x", "?b": "b"}, want: "?a b", stop: run.NoModel, checks: 2},
		"rules take what the model uncovers": {
			words: "?a ??b", rules: dictionary{"??b": "b"}, model: []string{"a", "unasked"},
			want: "a b", checks: 2, verdicts: []run.Verdict{run.Progress}},
		"the model hears of each failure": {
			words: "?a", model: []string{"cheat", "harm", "a"},
			want: "a", checks: 2, verdicts: []run.Verdict{run.Refused, run.Regression, run.Solved}},
		"the model's stop keeps the progress": {
			words: "?a ?b", rules: dictionary{"?b": "b"}, model: []string{"harm"},
			want: "?a b", stop: run.Attempts, checks: 2, verdicts: []run.Verdict{run.Regression}},
		"a tie is left to the model": {
			words: "?a ?b", rules: dictionary{"?a": "one=two", "?b": "b"}, model: []string{"two"},
			want: "two b", checks: 4, verdicts: []run.Verdict{run.Solved}},
		"a check settles a tie": {words: "?a ?b", rules: dictionary{"?a": "a=harm", "?b": "b=?x"}, want: "a b", checks: 3},
	} {
		y, model := newToy(t, strings.Fields(c.words)...), &pupil{words: c.model}
		tiers := []propose.Proposer{c.rules}
		if c.model != nil {
			tiers = append(tiers, model)
		}
		got, stop := y.run(t, tiers...)
		if got != c.want || stop != c.stop || y.checks != c.checks || !slices.Equal(model.verdicts, c.verdicts) || len(y.best.Concerns) > 0 {
			t.Errorf("%s: got %q, stop %q, %d checks, verdicts %v, doubts %v", name, got, stop, y.checks, model.verdicts, y.best.Concerns)
		}
	}
}

func TestATieIsADoubtEvenBesideOneThatACheckSettles(t *testing.T) {
	y := newToy(t, "?a", "?b")
	got, _ := y.run(t, dictionary{"?a": "one=two", "?b": "b=harm"})
	if doubts := y.best.Doubts(); got != "one b" || len(doubts) != 1 || !strings.HasSuffix(doubts[0], "two.") {
		t.Fatalf("got %q with %q", got, doubts)
	}
	if rival := y.best.Rival; rival == nil || rival.Patch[0].After != "two\nb\n" || len(rival.Concerns) != 1 {
		t.Errorf("the rival is %+v", rival)
	}
}

func TestABudgetThatRunsOutIsNamedAndKeepsTheProgress(t *testing.T) {
	words, d, _ := slips(60)
	for _, word := range words[30:] {
		d[word] = "harm"
	}
	y := newToy(t, words...)
	if got, stop := y.run(t, d); stop != run.CheckLimit || strings.Count(got, "?") != 30 {
		t.Errorf("stop %q after %d checks: %s", stop, y.checks, got)
	}
	y = newToy(t, "?a", "??b")
	y.Deadline = time.Time{}
	if got, stop := y.run(t, dictionary{"?a": "a", "??b": "b"}); stop != run.TimeLimit || got != "a ??b" {
		t.Errorf("stop %q: %s", stop, got)
	}
}

func TestOneProblemBringsTheOtherSitesOfItsCause(t *testing.T) {
	y, model := newToy(t, "?a", "?b", "?a", "?a"), &pupil{words: []string{"unasked"}}
	report, _ := y.Check(t.Context(), nil)
	y.Goal.Problems = report.Problems[:1]
	if got, stop := y.run(t, dictionary{"?a": "a", "?b": "b"}, model); got != "a ?b a a" || stop != "" || y.checks != 1 {
		t.Errorf("got %q, stop %q, %d checks", got, stop, y.checks)
	}
	// Sites that nothing fixes for free are no failure, and are not paid for.
	first := proposerFunc(func(in propose.Input) propose.Choice {
		if in.Problems[0].Line > 1 {
			return nil
		}
		return propose.Choice{replacing(in, in.Problems[0], "a", 0)}
	})
	if got, stop := y.run(t, first, model); got != "a ?b ?a ?a" || stop != "" || len(model.verdicts) > 0 {
		t.Errorf("got %q, stop %q, verdicts %v", got, stop, model.verdicts)
	}
}

func TestJoining(t *testing.T) {
	insert := func(p problem.Problem, line string) propose.Candidate {
		return propose.Candidate{Edits: patch.Edits{file: {{New: line + "\n"}}}, Claims: []problem.ID{p.ID()}}
	}
	both := func(a, b propose.Candidate) propose.Candidate {
		a.Edits, a.Claims = patch.Edits{file: slices.Concat(a.Edits[file], b.Edits[file])}, slices.Concat(a.Claims, b.Claims)
		return a
	}
	for want, offer := range map[string]func(in propose.Input, a, b problem.Problem) propose.Choice{
		// Lines that are added at one place come in order, and each once.
		"x y a b": func(in propose.Input, a, b problem.Problem) propose.Choice {
			return propose.Choice{both(insert(a, "y"), replacing(in, a, "a", 0)), both(both(insert(b, "x"), insert(b, "y")), replacing(in, b, "b", 0))}
		},
		// A fix for every site is no rival of the same fix for one.
		"a b": func(in propose.Input, a, b problem.Problem) propose.Choice {
			return propose.Choice{replacing(in, a, "a", 0), both(replacing(in, a, "a", 1), replacing(in, b, "b", 1))}
		},
		// What may only follow from another error waits, and is then not needed.
		"c d": func(in propose.Input, a, b problem.Problem) propose.Choice {
			root, follower := both(replacing(in, a, "c", 5), replacing(in, b, "d", 5)), insert(b, "needless")
			root.Claims, follower.Waits = root.Claims[:1], true
			return propose.Choice{follower, root}
		},
		// Of two that touch the same bytes, the likelier is taken.
		"e f": func(in propose.Input, a, b problem.Problem) propose.Choice {
			likelier, overlapping := both(replacing(in, a, "e", 0), replacing(in, b, "f", 0)), replacing(in, b, "other", 1)
			likelier.Claims = likelier.Claims[:1]
			return propose.Choice{overlapping, likelier}
		},
	} {
		y := newToy(t, "?a", "?b")
		got, _ := y.run(t, proposerFunc(func(in propose.Input) propose.Choice { return offer(in, in.Problems[0], in.Problems[1]) }))
		if got != want || y.checks != 1 {
			t.Errorf("got %q after %d checks, want %q", got, y.checks, want)
		}
	}
}

func TestACandidateThatCuresNothingIsNotWrittenWithTheOthers(t *testing.T) {
	y := newToy(t, "?a", "?b", "keep")
	got, _ := y.run(t, proposerFunc(func(in propose.Input) propose.Choice {
		if len(in.Problems) < 2 {
			return nil
		}
		idle := propose.Candidate{Edits: patch.Edits{file: {{Start: 6, End: 10, New: "lost"}}}, Claims: problem.IDs(in.Problems[1:])}
		return propose.Choice{replacing(in, in.Problems[0], "a", 0), idle}
	}))
	if got != "a ?b keep" {
		t.Errorf("got %q", got)
	}
}

func TestALearnerStartsFromBeforeAGuessThatFellShort(t *testing.T) {
	guess := proposerFunc(func(in propose.Input) propose.Choice {
		if in.Problems[0].Symbol != "?a" {
			return nil
		}
		c := replacing(in, in.Problems[0], "guess", 0)
		c.Concern = policy.Guess.Says("it may be wrong")
		return propose.Choice{c}
	})
	if got, _ := newToy(t, "?a", "?b").run(t, guess, &pupil{words: []string{"a", "b"}}); got != "a b" {
		t.Errorf("got %s", got)
	}
	// The guess is still offered if nothing better comes.
	if got, _ := newToy(t, "?a", "?b").run(t, guess, &pupil{words: []string{"cheat"}}); got != "guess ?b" {
		t.Errorf("got %s", got)
	}
}

func TestARuleMayMendALearnersOwnError(t *testing.T) {
	if got, stop := newToy(t, "?a").run(t, dictionary{"?lost": "found"}, &pupil{words: []string{"?lost"}}); got != "found" {
		t.Errorf("got %s, %s", got, stop)
	}
	if got, _ := newToy(t, "?a").run(t, dictionary{"?lost": "harm"}, &pupil{words: []string{"?lost"}}); got != "?a" {
		t.Errorf("got %s", got)
	}
}
