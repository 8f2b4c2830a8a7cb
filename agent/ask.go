package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/model"
	"selfrepair/internal/config"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// maxLookups is how often the model may ask for more source in one attempt.
const maxLookups = 3

// source is what a guard allows, less what the model may not see.
func (r *repair) source(g guard.Guard) model.Source {
	g.Withheld = r.withheld.why
	return model.Source{Guard: g, Secrets: r.withheld.values}
}

func (r *repair) brief(source model.Source) model.Brief {
	b := model.Brief{Source: source, Intent: r.record.Task.Intent, Earlier: r.record.Attempts, AllowTestEdits: r.record.Task.AllowTestEdits}
	if r.generation() != nil {
		b.Requirement = r.generation().Requirement
		b.OpenTests = slices.DeleteFunc(slices.Clone(r.record.Drafted), func(file string) bool {
			return !source.Guard.Toolchains.IsTest(file) || slices.Contains(r.record.Passed[file], guard.WholeFile)
		})
	}
	return b
}

// ask gets the model's proposal for the next attempt.
func (r *repair) ask(ctx context.Context, problems []problem.Problem) (model.Reply, error) {
	b := r.brief(r.source(r.guard(r.best)))
	b.Problems, b.Wide = problems, len(r.record.Attempts)-r.record.Spent.Attempts >= r.settings.Repair.MinimalAttempts
	b.Recent = r.recent(slices.ContainsFunc(problems, func(p problem.Problem) bool { return p.Stage == problem.Test }))
	return r.converse(ctx, run.Fixing, model.Instructions, b.Request(), b.Source, problems)
}

// converse sends a request, and serves the model's wishes for more source until it has an answer.
func (r *repair) converse(ctx context.Context, phase, instructions, request string, source model.Source, problems []problem.Problem) (model.Reply, error) {
	var conversation model.Conversation
	conversation.Begin(instructions, request)
	for turn := 0; ; turn++ {
		// A resumed or restarted run has replies that are already paid for.
		if turn == len(r.record.Replies) {
			if cut, err := r.call(ctx, phase, &conversation); cut || err != nil {
				return model.Reply{Cut: cut}, err
			}
		}
		said := r.record.Replies[turn]
		reply := model.ReadReply(said)
		if len(reply.Listings) > 0 && len(problems) > 0 {
			reply.Blocks = source.Rewrites(reply, problems)
		}
		// For a log that no reader understood, a diagnosis alone says where to look.
		if at := reply.Diagnosis.Location; len(problems) > 0 && problems[0].Path == "" && turn == 0 && at != "" && len(reply.Read) == 0 {
			reply.Read = []string{at}
		}
		switch {
		case len(reply.Blocks) > 0 || reply.Malformed:
			return reply, nil
		case reply.Decline != "":
			r.record.Replies = nil
			return reply, &stop{run.NotRepairable, run.Ambiguous, fmt.Sprintf(
				"The model declined: %s. Say what you want with: selfrepair runs resume %s --intent \"…\"", strings.TrimRight(reply.Decline, "."), r.record.ID)}
		case len(reply.Read)+len(reply.Search) == 0 || turn == maxLookups || slices.Contains(r.record.Replies[:turn], said):
			return reply, nil
		}
		r.note("looked up %s", strings.Join(slices.Concat(reply.Read, reply.Search), ", "))
		answer := source.Answer(reply)
		if turn == maxLookups-1 {
			answer += "That was the last lookup. Reply with your edits now."
		}
		conversation.Continue(said, answer)
	}
}

// call is one request to the model. It adds the reply to the record, unless that was cut off.
func (r *repair) call(ctx context.Context, phase string, conversation *model.Conversation) (cut bool, err error) {
	result, prompt := &r.record.Result, conversation.Size()
	budget := min(r.settings.Repair.MaxTokens, cmp.Or(r.request.MaxTokens, r.settings.Repair.MaxTokens))
	left := budget - (result.Tokens.Total() - r.record.Spent.Tokens) - prompt
	if err := r.mayCall(left); err != nil {
		return false, err
	}
	if len(r.record.Replies) == 0 {
		r.enter(phase, len(r.record.Attempts)+1)
	}
	response, err := r.client.Ask(ctx, conversation.Messages, min(left, r.settings.Model.MaxOutputTokens), func(text string) {
		r.emit(run.Data{Text: text})
	})
	if err != nil {
		if ctx.Err() != nil {
			result.Tokens.Input += prompt // a request that is abandoned has still been paid for
		}
		return false, err
	}
	used := response.Tokens
	if used.Input > 0 && used.Input < prompt/3 {
		r.warn(fmt.Sprintf("the model's server counted %d tokens in a request of about %d, so it may be cutting requests short; raise its context size", used.Input, prompt))
	}
	result.ModelCalls++
	result.Tokens.Input += cmp.Or(used.Input, prompt)
	result.Tokens.Output += cmp.Or(used.Output, model.EstimateTokens(response.Text))
	if !response.Cut {
		r.record.Replies = append(r.record.Replies, response.Text)
	}
	r.checkpoint()
	return response.Cut, nil
}

// shortestReply is the least room, in tokens, in which a diagnosis and an edit fit.
const shortestReply = 100

func (r *repair) mayCall(tokensLeft int) error {
	switch {
	case tokensLeft < shortestReply:
		return r.giveUp(run.TokenLimit)
	case time.Since(r.started) > time.Duration(r.settings.Repair.MaxSeconds)*time.Second:
		return r.giveUp(run.TimeLimit)
	}
	return nil
}

func newClient(settings config.Model, editor model.Borrowed) *model.Client {
	if settings.Provider != "editor" {
		return model.NewClient(settings)
	}
	if editor == nil {
		editor = func(context.Context, []Message, int, func(string)) (string, error) {
			return "", errors.New(`the provider "editor" works only in an editor that lends its model; set model.provider to openai or anthropic`)
		}
	}
	return &model.Client{Provider: editor, Settings: settings}
}

// Ping sends the model one tiny streamed request, and returns its answer.
func Ping(ctx context.Context, settings config.Model) (string, error) {
	response, err := newClient(settings, nil).Ask(ctx, []model.Message{{Role: "user", Content: "Reply with the word: ready"}}, 16, func(string) {})
	return response.Text, err
}
