// Package model is the proposer that asks a language model: it writes the request, and reads
// the reply into edits. The model can read source and propose edits, and nothing else.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/llm"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/shrink"
	"selfrepair/internal/config"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// maxRegressions is how many harmful patches in a row end a run.
const maxRegressions = 3

// A Ledger keeps the account of a run's attempts and spending, across restarts and resumes.
type Ledger interface {
	RunID() string
	Task() run.Task
	// Attempts returns all attempts, and those that count against the limits.
	Attempts() (all, counted []run.Attempt)
	BeginAttempt()
	EndAttempt(run.Attempt, *problem.Report)
	// Replies are those of the attempt under way.
	Replies() []string
	SetReplies([]string)
	TokensSpent() int
	Spend(calls int, tokens run.Tokens)

	Enter(phase string)
	Say(text string)
	Note(format string, args ...any)
	Warn(text string)
	Refused(why error)
}

// A Proposer offers one patch at a time, and learns how it fared. Each offer is an attempt.
type Proposer struct {
	Client   *llm.Client
	Ledger   Ledger
	Limits   config.Repair
	Deadline time.Time
	// Source is a tree as the model may see it.
	Source  func(*shadow.Tree) Source
	History *baseline.History
	// Worth returns the problems to ask about, or else a stop.
	Worth func(context.Context, propose.Input) ([]problem.Problem, error)

	// offered is the attempt that waits for its outcome. It leads from the patch before to the patch after.
	offered       run.Attempt
	before, after patch.Patch
	// abandoned is the patch of a state that the model has seen or made, and may still be writing against.
	abandoned *patch.Patch
}

// Propose asks until a reply makes a patch that is worth a check.
func (p *Proposer) Propose(ctx context.Context, in propose.Input) ([]propose.Choice, error) {
	problems, err := p.Worth(ctx, in)
	if err != nil {
		return nil, err
	}
	source := p.Source(in.Tree)
	for {
		reply, err := p.ask(ctx, source, problems)
		if err != nil {
			return nil, err
		}
		step, unusable := p.edits(reply, source, problems)
		p.before, p.after = in.Tree.Patch, in.Tree.Patch.Then(step)
		p.offered = run.Attempt{Diagnosis: reply.Diagnosis, Key: reply.Key()}
		if unusable == nil {
			p.offered.Diff, p.offered.Key = step.Diff(), p.after.Key()
		}
		if unusable == nil && len(step) == 0 {
			unusable = errors.New("it changes nothing: the source already reads like that")
		}
		switch {
		case in.Tree.Snapshot.Stale():
			return nil, shadow.ErrStale
		case unusable != nil:
			p.reject(unusable)
		case p.repeats(run.NoChange):
			p.conclude(propose.Outcome{})
		default:
			title := cmp.Or(reply.Diagnosis.Summary, reply.Diagnosis.Suggestion,
				"fix "+lines.Clip(lines.First(problems[0].Message), 80))
			return []propose.Choice{choice(step, title, in, source)}, nil
		}
	}
}

// choice offers a step without its churn in white space and comments first, so that one which passes that way
// costs no second check. The whole comes next: a formatter's check, or a directive in a comment, may need it.
func choice(step patch.Patch, title string, in propose.Input, source Source) propose.Choice {
	whole := propose.Candidate{Edits: step.Edits(), Titles: []string{title},
		Claims: problem.IDs(in.Problems), Evidence: propose.Evidence{Origin: propose.Model}}
	tidied := shrink.Tidy(step, source.Guard.Toolchains)
	// No check could tell whether a problem that it cannot see needed the comment.
	unseen := slices.ContainsFunc(in.Problems, func(p problem.Problem) bool { return p.Stage == "" })
	if unseen || len(tidied) == 0 {
		return propose.Choice{whole}
	}
	small := whole
	small.Edits, whole.Cost = tidied.Edits(), 1
	if tidied.Key() == step.Key() {
		return propose.Choice{small}
	}
	return propose.Choice{small, whole}
}

// edits reads a reply as a step from the source's tree. Models often write against the text as it
// was before their last patch was kept, or after one that was rolled back, so that is tried next.
func (p *Proposer) edits(reply Reply, source Source, problems []problem.Problem) (patch.Patch, error) {
	step, err := reply.Patch(source, problems)
	if _, refused := errors.AsType[Refusal](err); err == nil || refused || p.abandoned == nil {
		return step, err
	}
	now := source.Guard.Tree
	other := now.Snapshot.With(*p.abandoned)
	step, otherErr := reply.Patch(p.Source(other), problems)
	step = other.Patch.Then(step).Since(now.Patch)
	if otherErr != nil || slices.ContainsFunc(step, func(c patch.Change) bool { return c.Deleted }) {
		return nil, err
	}
	return step, nil
}

// Learn ends the attempt that was last offered.
func (p *Proposer) Learn(outcome propose.Outcome) {
	switch outcome.Verdict {
	case run.Solved, run.Progress:
		p.abandoned = new(p.before)
	case run.NoChange, run.Regression:
		p.abandoned = new(p.after)
	}
	p.conclude(outcome)
}

// reject ends an attempt whose reply made no patch.
func (p *Proposer) reject(why error) {
	if _, refused := errors.AsType[Refusal](why); refused {
		p.Ledger.Refused(why)
		p.conclude(propose.Outcome{Verdict: run.Refused, Feedback: "refused: " + why.Error()})
	} else {
		p.conclude(propose.Outcome{Verdict: run.Unusable, Feedback: why.Error()})
	}
}

func (p *Proposer) conclude(outcome propose.Outcome) {
	a := p.offered
	a.Verdict, a.Feedback = outcome.Verdict, outcome.Feedback
	if p.repeats(a.Verdict) {
		a.Verdict, a.Feedback = run.Repeat, "the same patch as before"
	}
	p.Ledger.EndAttempt(a, outcome.Report)
}

// repeats reports whether the offer, with this verdict, is an earlier one again. A patch that was refused may be
// allowed in a later state. A person who resumes a run may have changed the tests, so older attempts do not count.
func (p *Proposer) repeats(verdict run.Verdict) bool {
	_, counted := p.Ledger.Attempts()
	return p.offered.Key != "" && slices.ContainsFunc(counted, func(earlier run.Attempt) bool {
		return earlier.Key == p.offered.Key && (verdict == run.Refused || earlier.Verdict != run.Refused)
	})
}

// mayAttempt holds the limits on attempts. Those on tokens and time are in call.
func (p *Proposer) mayAttempt() error {
	_, counted := p.Ledger.Attempts()
	last := counted[max(len(counted)-maxRegressions, 0):]
	harmless := func(a run.Attempt) bool { return a.Verdict != run.Regression }
	switch {
	case len(last) > 0 && last[len(last)-1].Verdict == run.Repeat:
		return run.GiveUp(run.Repeated, "The model repeated a patch.")
	case len(counted) >= p.Limits.MaxAttempts:
		return run.GiveUp(run.Attempts,
			fmt.Sprintf("The model used all %d attempts (repair.max_attempts).", p.Limits.MaxAttempts))
	case len(last) == maxRegressions && !slices.ContainsFunc(last, harmless):
		return run.GiveUp(run.Regressions, fmt.Sprintf("%d patches in a row made things worse.", maxRegressions))
	}
	return nil
}

// Draft asks for new files until a reply has them all. Learn ends that attempt.
func (p *Proposer) Draft(ctx context.Context, tree *shadow.Tree, files []string) (_ patch.Patch, title string, _ error) {
	source := p.Source(tree)
	for {
		reply, err := p.converse(ctx, run.Generating, DraftInstructions, p.brief(source).DraftRequest(files), source, nil)
		if err != nil {
			return nil, "", err
		}
		if tree.Snapshot.Stale() {
			return nil, "", shadow.ErrStale
		}
		p.offered = run.Attempt{Diagnosis: reply.Diagnosis}
		if draft, err := reply.Draft(source, files); err != nil {
			p.reject(err)
		} else if err := source.Guard.ReviewDraft(draft); err != nil {
			p.reject(Refusal{err})
		} else {
			return draft, reply.Diagnosis.Summary, nil
		}
	}
}
