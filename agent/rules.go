package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

const (
	// maxRuleChecks bounds the checks that the rules of one run may cost.
	maxRuleChecks = 30
	// maxRivals is how many candidates for the same problems are checked.
	maxRivals = 3
)

// applyRules keeps what the rules can fix, round after round, since one fix
// lets the checks reach the next problem.
func (r *repair) applyRules(ctx context.Context) error {
	limit := r.record.Result.CheckRuns + maxRuleChecks
	failed := map[string]bool{}
	for !r.best.solved() && !r.record.Task.NoRules && r.record.Result.CheckRuns < limit {
		r.enter(run.Analyzing, 0)
		choices := r.allowed(r.propose(ctx), failed)
		if together, joined := rules.Together(choices); joined > 1 {
			choices = slices.Concat(r.allowed([]rules.Choice{{together}}, failed), choices)
		}
		var winner *state
		for _, choice := range choices {
			var err error
			if winner, err = r.pick(ctx, choice); err != nil {
				return err
			}
			if failed[choiceKey(choice)] = winner == nil; winner != nil || r.record.Result.CheckRuns >= limit {
				break
			}
		}
		if winner == nil {
			break
		}
		r.keep(winner)
		if !winner.byModel {
			r.ruled = winner
		}
	}
	return ctx.Err()
}

func choiceKey(choice rules.Choice) string { return choice[0].Patch.Diff() }

func (r *repair) propose(ctx context.Context) []rules.Choice {
	tree := r.snap.With(r.best.patch)
	in := rules.Input{Tree: tree, Goal: slices.Concat(r.best.open, r.best.unseen), Everything: len(r.record.Task.Goal.Problems) == 0}
	if in.Goal = slices.DeleteFunc(in.Goal, func(p problem.Problem) bool { return r.misencoded(p) != "" }); len(in.Goal) == 0 {
		return nil
	}
	in.Recent = sync.OnceValue(func() patch.Patch { return r.recent(false) })
	var choices []rules.Choice
	for _, t := range all.Toolchains {
		if t.Rules == nil {
			continue
		}
		// A rule's tools must see the project as the toolchain's checks do.
		var like check.Check
		if i := slices.IndexFunc(r.checks, func(c check.Check) bool { return strings.HasPrefix(c.Group, t.Name+" ") && !c.Covered }); i >= 0 {
			like = r.checks[i]
		}
		in.Flags = like.Settings.Flags
		in.InShadow = func(ctx context.Context, dir string, job func(context.Context, *check.Session) error) error {
			ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
			defer cancel()
			return r.inShadow(ctx, tree, r.scope(), func(s check.Session) error {
				s.Check, s.Check.Dir = like, dir
				return job(ctx, &s)
			})
		}
		choices = append(choices, t.Rules(ctx, in)...)
	}
	return rules.Arrange(append(choices, rules.Suggested(in)...))
}

// allowed drops the candidates that the guard refuses, and the choices that failed before.
func (r *repair) allowed(choices []rules.Choice, failed map[string]bool) []rules.Choice {
	g := r.guard(r.best)
	var kept []rules.Choice
	for _, choice := range choices {
		var candidates rules.Choice
		for _, c := range choice {
			doubts, err := g.Review(c.Patch)
			if err != nil {
				r.refusal = err.Error()
				r.note("refused %s: %v", strings.Join(c.Titles, ", "), err)
				continue
			}
			for _, d := range doubts {
				c.Doubts = append(slices.Clip(c.Doubts), d.Text)
			}
			candidates = append(candidates, c)
		}
		if len(candidates) > 0 && !failed[choiceKey(candidates)] {
			kept = append(kept, candidates)
		}
	}
	return kept
}

// pick checks the candidates of a choice, and returns the state after the best
// one, or nil. Normally the first is the only one checked. Another gets its turn
// if it is as likely as the first, or while tests fail that might tell them apart.
func (r *repair) pick(ctx context.Context, choice rules.Choice) (*state, error) {
	var winner *state
	var won rules.Candidate
	var rival *state
	for _, c := range choice[:min(len(choice), maxRivals)] {
		if winner != nil && won.Outranks(c) && !slices.ContainsFunc(winner.open, func(p problem.Problem) bool { return p.Stage == problem.Test }) {
			continue
		}
		r.enter(run.Verifying, 0)
		next, err := r.verify(ctx, r.best, proposal{step: c.Patch, titles: c.Titles, doubts: plainDoubts(c.Doubts)})
		if err != nil {
			return nil, err
		}
		r.note("rule: %s: %s", strings.Join(c.Titles, ", "), next.verdict)
		switch {
		case !next.improved():
		case winner == nil || len(next.report.Problems) < len(winner.report.Problems):
			winner, won, rival = next, c, nil
		case len(next.report.Problems) == len(winner.report.Problems) && !won.Outranks(c) && rival == nil:
			rival = next
		}
	}
	if rival == nil {
		return winner, nil
	}
	// A wrong fix is worse than none: the model decides, or else a person.
	if r.client != nil {
		return nil, nil
	}
	for _, pair := range [][2]*state{{winner, rival}, {rival, winner}} {
		other := pair[1].titles[len(pair[1].titles)-1]
		pair[0].doubts = append(pair[0].doubts, guard.Doubt{Text: fmt.Sprintf("Another fix is as good, and the checks cannot tell which was meant: %s.", other)})
	}
	winner.rival = rival
	return winner, nil
}
