// Package model is the proposer that asks a language model: it writes the request, and reads
// the reply into edits. The model can read source and propose edits, and nothing else.
package model

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/conflict"
	"selfrepair/agent/internal/llm"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/config"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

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

	// Explain returns what the project's dependencies say about the problems.
	Explain func(context.Context, propose.Input) []propose.Excerpt
	// Unreached returns the uses of the user's change that no check has reported.
	Unreached func(context.Context, propose.Input) []propose.Uses

	// offered is the attempt that waits for its outcome, and offer its patch.
	offered run.Attempt
	offer   offer
	// seen are the patches of the states that the model has last seen and made, and may still be writing against.
	seen []patch.Patch
	// looked is what the model has asked to see since it last made progress.
	looked Lookups
	// rewrites are its blocks for all sites that have helped, and rewritten the steps that those have made since.
	rewrites  []Block
	rewritten []string
}

// Propose asks until a reply makes a patch that is worth a check.
func (p *Proposer) Propose(ctx context.Context, in propose.Input) ([]propose.Choice, error) {
	source := p.Source(in.Tree)
	if p.offer.again {
		p.offer.again = false
		return p.offer.choices(source), nil
	}
	problems, err := p.Worth(ctx, in)
	if err != nil {
		return nil, err
	}
	if in.Guessed {
		return nil, propose.ErrGuessed
	}
	if rest, ok := p.offer.rest(in); ok {
		p.offer = rest
		return rest.choices(source), nil
	}
	b, err := p.study(ctx, in, source, problems)
	if err != nil {
		return nil, err
	}
	if again, ok := p.rewriteAgain(in, b); ok {
		p.offer = again
		return again.choices(source), nil
	}
	instructions, write := Instructions, Brief.Request
	if len(b.disputes) > 0 {
		instructions, write = MergeInstructions, Brief.MergeRequest
	}
	for {
		b.Wide = len(p.sinceProgress()) >= p.Limits.MinimalAttempts
		reply, err := p.converse(ctx, run.Fixing, instructions, b, write)
		if err != nil {
			return nil, err
		}
		step, doubts, unusable := p.edits(reply, b)
		p.offer = offer{in: in, step: step, doubts: doubts, rewrites: reply.rewrites(), title: cmp.Or(reply.Diagnosis.Summary,
			reply.Diagnosis.Suggestion, "fix "+lines.Clip(lines.First(problems[0].Message), 80))}
		p.offered = run.Attempt{Diagnosis: reply.Diagnosis, Key: reply.Key()}
		if len(step) > 0 {
			p.offered.Diff, p.offered.Key = step.Diff(), in.Tree.Patch.Then(step).Key()
		}
		switch {
		case in.Tree.Snapshot.Stale():
			return nil, shadow.ErrStale
		case len(step) == 0:
			p.reject(cmp.Or(unusable, errors.New("it changes nothing: the source already reads like that")))
		case p.repeats(run.NoChange):
			p.conclude(propose.Outcome{})
		default:
			if unusable != nil {
				p.offer.leaveOut("these edits were left out, and the others tried:\n"+unusable.Error(), reply.written())
			}
			return p.offer.choices(source), nil
		}
	}
}

// study gathers what there is to tell the model about some of an input's problems.
func (p *Proposer) study(
	ctx context.Context, in propose.Input, source Source, problems []problem.Problem,
) (_ Brief, err error) {
	b := p.brief(source)
	// Code comes before a conflict in prose.
	isConflict := func(p problem.Problem) bool { return p.Category == problem.MergeConflict }
	if others := slices.DeleteFunc(slices.Clone(problems), isConflict); len(others) > 0 {
		problems = others
	}
	in.Problems, b.Problems, b.Done, b.Draft = problems, problems, in.Done, in.Draft
	// What a tool has made is for that tool to make anew.
	editable := slices.DeleteFunc(conflict.Of(ctx, in.Tree, problems), func(f conflict.File) bool {
		return source.Guard.Editable(f.Path) != nil || conflict.InLock(f.Path)
	})
	if b.disputes = disputesOf(editable); len(b.disputes) > 0 {
		return b, nil
	} else if problem.Conflicted(problems) {
		return b, run.GiveUp(run.NoModel, "The conflict in "+problems[0].Path+" is not for a model to resolve: "+
			"make that file anew, or resolve it yourself.")
	}
	b.Unreached, b.Excerpts = p.Unreached(ctx, in), p.Explain(ctx, in)
	b.Change, err = p.History.Change(ctx, b.testsFail())
	return b, err
}

// edits reads a reply as a step from the source's tree. Models often write against the text as it
// was before their last patch was kept, or after one that was rolled back, so those are tried next.
func (p *Proposer) edits(reply Reply, b Brief) (patch.Patch, []policy.Concern, error) {
	if len(b.disputes) > 0 {
		return reply.resolutions(b.Source, b.disputes)
	}
	step, err := reply.Patch(b.Source, b.Problems, b.Unreached...)
	if _, refused := errors.AsType[Refusal](err); err == nil || refused {
		return step, nil, err
	}
	now := b.Source.Guard.Tree
	for i, seen := range p.seen {
		if seen.Key() == now.Patch.Key() {
			continue
		}
		other, otherErr := reply.Patch(p.Source(now.Snapshot.With(seen)), b.Problems)
		// A reply that mostly fits the tree must not cost what has been kept since.
		fresh := seen.Then(other).Since(now.Patch)
		if otherErr == nil && len(fresh.Deleted()) == len(other.Deleted()) && (len(step) == 0 || i > 0) {
			return fresh, nil, nil
		}
	}
	return step, nil, err
}

// Learn ends the attempt that was last offered, unless a part of it deserves a check by itself.
func (p *Proposer) Learn(outcome propose.Outcome) {
	if p.offer.late {
		p.Ledger.Note("the model's earlier edits, at new sites: %s", lines.First(outcome.Feedback))
		return
	}
	from := p.offer.in.Tree
	switch outcome.Verdict {
	case run.Refused:
		if p.offer.withdraw(outcome) {
			return
		}
	case run.Solved, run.Progress:
		p.looked, p.rewrites = Lookups{}, append(p.rewrites, p.offer.rewrites...)
		fallthrough
	default:
		if from != nil {
			p.seen = []patch.Patch{from.Patch, from.Patch.Then(p.offer.step)}
		}
	}
	outcome.Feedback = strings.Join(append(p.offer.notes, outcome.Feedback), "\n")
	p.conclude(outcome)
}

// Draft asks for new files until a reply has them all. Learn ends that attempt.
func (p *Proposer) Draft(ctx context.Context, tree *shadow.Tree, files []string) (_ patch.Patch, title string, _ error) {
	source := p.Source(tree)
	for {
		reply, err := p.converse(ctx, run.Generating, DraftInstructions, p.brief(source),
			func(b Brief) (string, *pages) { return b.DraftRequest(files) })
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
