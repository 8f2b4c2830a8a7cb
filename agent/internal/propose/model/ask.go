package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/llm"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// maxLookups is how often the model may ask for more source in one attempt.
const maxLookups = 4

// shortestReply is the least room, in tokens, in which a diagnosis and an edit fit.
const shortestReply = 100

// largestRequest is the most bytes of a first request, whatever the context. More would make for too long a reply.
const largestRequest = 120_000

func (p *Proposer) brief(source Source) Brief {
	task := p.Ledger.Task()
	b := Brief{Source: source, Intent: task.Intent, AllowTestEdits: task.AllowTestEdits}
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

// room is how many bytes of messages fit. A token of code may have only three, and a quarter is left for the reply.
func (p *Proposer) room() int { return p.Client.Context() * 9 / 4 }

// converse makes an attempt. If the server turns out to have a smaller context, it writes the request again.
func (p *Proposer) converse(
	ctx context.Context, phase, instructions string, b Brief, write func(Brief) (string, *pages),
) (Reply, error) {
	if err := p.mayAttempt(); err != nil {
		return Reply{}, err
	}
	p.Ledger.BeginAttempt()
	b.Earlier, _ = p.Ledger.Attempts()
	for size := math.MaxInt; ; {
		// A request leaves tokens for its reply, and for more attempts.
		b.Room = min(p.room(), largestRequest, max(p.Limits.MaxTokens-p.Ledger.TokensSpent(), smallRequest))
		b.Lookups = p.looked
		request, shown := write(b)
		reply, err := p.serve(ctx, phase, []llm.Message{{Role: "system", Content: instructions},
			{Role: "user", Content: request}}, shown, b.Problems)
		if !errors.Is(err, llm.ErrTooLong) || len(request) >= size {
			return reply, err
		}
		size = len(request)
		p.Ledger.SetReplies(nil)
	}
}

// serve sends a request, and answers the model's wishes for more source until it has a proposal.
func (p *Proposer) serve(
	ctx context.Context, phase string, messages []llm.Message, shown *pages, problems []problem.Problem,
) (Reply, error) {
	for turn, last := 0, false; ; turn++ {
		// A resumed or restarted run has replies that are already paid for.
		if turn == len(p.Ledger.Replies()) {
			if cut, err := p.call(ctx, phase, messages); cut || err != nil {
				return Reply{Cut: cut}, err
			}
		}
		earlier, said := p.Ledger.Replies()[:turn], p.Ledger.Replies()[turn]
		reply := ReadReply(said)
		if len(reply.Listings) > 0 && len(problems) > 0 {
			reply.Blocks = shown.source.Rewrites(reply, problems)
		}
		// For a log that no reader understood, a diagnosis alone says where to look.
		at := reply.Diagnosis.Location
		if len(problems) > 0 && problems[0].Path == "" && turn == 0 && at != "" && len(reply.Read) == 0 {
			reply.Read = []string{at}
		}
		switch {
		case reply.edits() || reply.Malformed:
			return reply, nil
		case reply.Decline != "":
			p.Ledger.SetReplies(nil)
			return reply, &run.Stop{Outcome: run.NotRepairable, Reason: run.Ambiguous,
				Advice: "The model declined: " + strings.TrimRight(reply.Decline, ".") + "."}
		case reply.none() || last || slices.Contains(earlier, said):
			return reply, nil
		}
		p.Ledger.Note("looked up %s", lines.Some(reply.all(), ", "))
		p.looked = reply.and(p.looked)
		messages = append(messages, llm.Message{Role: "assistant", Content: lines.Clip(said, 2000)})
		left := p.room() - 4*llm.Size(messages)
		answer := reply.answer(shown, max(left/2, shortestAnswer))
		if last = turn == maxLookups-1 || left < 2*shortestAnswer; last {
			answer += "That was the last lookup. Reply with your edits now."
		}
		messages = append(messages, llm.Message{Role: "user", Content: answer})
	}
}

// call is one request to the model. It adds the reply to the ledger, unless that was cut off.
func (p *Proposer) call(ctx context.Context, phase string, messages []llm.Message) (cut bool, err error) {
	prompt, replies := llm.Size(messages), p.Ledger.Replies()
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
	response, err := p.Client.Ask(ctx, messages, left, p.Ledger.Say)
	if response.Warning != "" {
		p.Ledger.Warn(response.Warning)
	}
	if response.Tokens.Total() > 0 {
		p.Ledger.Spend(1, response.Tokens)
	} else if ctx.Err() != nil {
		p.Ledger.Spend(0, run.Tokens{Input: prompt}) // a request that is abandoned has still been paid for
	}
	if err != nil {
		return false, err
	}
	if !response.Cut {
		replies = append(replies, response.Text)
	}
	p.Ledger.SetReplies(replies)
	return response.Cut, nil
}
