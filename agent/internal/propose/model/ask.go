package model

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"selfrepair/agent/internal/guard"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// maxLookups is how often the model may ask for more source in one attempt.
const maxLookups = 3

// shortestReply is the least room, in tokens, in which a diagnosis and an edit fit.
const shortestReply = 100

func (p *Proposer) brief(source Source) Brief {
	task := p.Ledger.Task()
	b := Brief{Source: source, Intent: task.Intent, AllowTestEdits: task.AllowTestEdits}
	b.Earlier, _ = p.Ledger.Attempts()
	if task.Generate != nil {
		b.Requirement = task.Generate.Requirement
	}
	if drafted := source.Guard.Drafted; drafted != nil {
		b.OpenTests = slices.DeleteFunc(slices.Clone(drafted.Files), func(file string) bool {
			return !source.Guard.Toolchains.IsTest(file) || slices.Contains(drafted.Passed[file], guard.WholeFile)
		})
	}
	return b
}

// ask gets the model's proposal for the next attempt.
func (p *Proposer) ask(ctx context.Context, source Source, problems []problem.Problem) (_ Reply, err error) {
	b := p.brief(source)
	_, counted := p.Ledger.Attempts()
	b.Problems, b.Wide = problems, len(counted) >= p.Limits.MinimalAttempts
	testsFail := slices.ContainsFunc(problems, func(one problem.Problem) bool { return one.Stage == problem.Test })
	if b.Change, err = p.History.Change(ctx, testsFail); err != nil {
		return Reply{}, err
	}
	return p.converse(ctx, run.Fixing, Instructions, b.Request(), source, problems)
}

// converse begins an attempt. It sends a request, and serves the model's wishes for more source until it has an answer.
func (p *Proposer) converse(
	ctx context.Context, phase, instructions, request string, source Source, problems []problem.Problem,
) (Reply, error) {
	if err := p.mayAttempt(); err != nil {
		return Reply{}, err
	}
	p.Ledger.BeginAttempt()
	var conversation Conversation
	conversation.Begin(instructions, request)
	for turn := 0; ; turn++ {
		// A resumed or restarted run has replies that are already paid for.
		if turn == len(p.Ledger.Replies()) {
			if cut, err := p.call(ctx, phase, &conversation); cut || err != nil {
				return Reply{Cut: cut}, err
			}
		}
		earlier, said := p.Ledger.Replies()[:turn], p.Ledger.Replies()[turn]
		reply := ReadReply(said)
		if len(reply.Listings) > 0 && len(problems) > 0 {
			reply.Blocks = source.Rewrites(reply, problems)
		}
		// For a log that no reader understood, a diagnosis alone says where to look.
		at := reply.Diagnosis.Location
		if len(problems) > 0 && problems[0].Path == "" && turn == 0 && at != "" && len(reply.Read) == 0 {
			reply.Read = []string{at}
		}
		switch {
		case len(reply.Blocks) > 0 || reply.Malformed:
			return reply, nil
		case reply.Decline != "":
			p.Ledger.SetReplies(nil)
			return reply, &run.Stop{Outcome: run.NotRepairable, Reason: run.Ambiguous, Advice: fmt.Sprintf(
				"The model declined: %s. Say what you want with: selfrepair runs resume %s --intent \"…\"",
				strings.TrimRight(reply.Decline, "."), p.Ledger.RunID())}
		case len(reply.Read)+len(reply.Search) == 0 || turn == maxLookups || slices.Contains(earlier, said):
			return reply, nil
		}
		p.Ledger.Note("looked up %s", strings.Join(slices.Concat(reply.Read, reply.Search), ", "))
		answer := source.Answer(reply)
		if turn == maxLookups-1 {
			answer += "That was the last lookup. Reply with your edits now."
		}
		conversation.Continue(said, answer)
	}
}

// call is one request to the model. It adds the reply to the ledger, unless that was cut off.
func (p *Proposer) call(ctx context.Context, phase string, conversation *Conversation) (cut bool, err error) {
	prompt, replies := conversation.Size(), p.Ledger.Replies()
	left := p.Limits.MaxTokens - p.Ledger.TokensSpent() - prompt
	switch {
	case left < shortestReply:
		return false, run.GiveUp(run.TokenLimit, fmt.Sprintf(
			"Another request would go over the %d tokens that a run may spend (repair.max_tokens).", p.Limits.MaxTokens))
	case time.Now().After(p.Deadline):
		return false, run.GiveUp(run.TimeLimit,
			fmt.Sprintf("The run has had its %d seconds (repair.max_seconds).", p.Limits.MaxSeconds))
	case len(replies) == 0:
		p.Ledger.Enter(phase)
	}
	response, err := p.Client.Ask(ctx, conversation.Messages, left, p.Ledger.Say)
	if response.Warning != "" {
		p.Ledger.Warn(response.Warning)
	}
	if err != nil {
		p.Ledger.Spend(0, response.Tokens)
		return false, err
	}
	p.Ledger.Spend(1, response.Tokens)
	if !response.Cut {
		replies = append(replies, response.Text)
	}
	p.Ledger.SetReplies(replies)
	return response.Cut, nil
}
