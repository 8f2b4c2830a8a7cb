package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"selfrepair/agent"
	"selfrepair/internal/journal"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

const repairCommand = "selfrepair.repair"

// argument is the one argument of any command. Each uses some of its fields.
type argument struct {
	URI         uri.URI      `json:"uri"`
	Diagnostics []diagnostic `json:"diagnostics,omitempty"`
	RunID       string       `json:"runId,omitempty"`
}

var commands = map[string]func(*server, *job, argument) (any, error){
	repairCommand:       (*server).repair,
	"selfrepair.check":  (*server).check,
	"selfrepair.cancel": (*server).cancel,
	"selfrepair.undo":   (*server).undo,
}

// A job is a command that is running.
type job struct {
	ctx    context.Context
	cancel context.CancelFunc
	// server.mu guards token, which names its progress, and runID.
	token protocol.ProgressToken
	runID string
}

func (s *server) executeCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (any, error) {
	command, known := commands[params.Command]
	if !known {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "there is no command %q", params.Command)
	}
	var arg argument
	if len(params.Arguments) > 0 && string(params.Arguments[0]) != "[]" {
		if err := json.Unmarshal(params.Arguments[0], &arg); err != nil {
			return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s takes one object: %v", params.Command, err)
		}
	}
	j := &job{token: params.WorkDoneToken}
	j.ctx, j.cancel = context.WithCancel(ctx)
	defer j.cancel()
	s.mu.Lock()
	started := s.track()
	s.jobs[j] = true
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if delete(s.jobs, j); started {
			s.work.Done()
		}
	}()
	if !started {
		return nil, context.Canceled
	}
	result, err := command(s, j, arg)
	// A cancelled request gets the protocol's error. Cancelled progress gets a result.
	return result, cmp.Or(ctx.Err(), err)
}

// target returns the project that a command is about, and the file.
func (s *server) target(arg argument) (*project, string, error) {
	path := s.docs.Path(arg.URI)
	if path == "" {
		return nil, "", jsonrpc2.NewError(jsonrpc2.InvalidParams, `the command needs {"uri": …} with the URI of a file`)
	}
	p := s.projectOf(path)
	if p == nil {
		return nil, "", fmt.Errorf("%s is in no project of this workspace; add a [[check]] to .selfrepair.toml to say how it is built", path)
	}
	return p, path, nil
}

// enter makes a project ready for a command: trusted, and with nothing else running on it.
func (p *project) enter(j *job) (project *agent.Project, release func(), err error) {
	if project, err = p.openTrusted(j.ctx); err != nil {
		return nil, nil, err
	}
	unhook := context.AfterFunc(p.ctx, j.cancel)
	leave, err := p.take(j.ctx)
	if err != nil {
		unhook()
		return nil, nil, err
	}
	return project, func() { unhook(); leave() }, nil
}

func (s *server) check(j *job, arg argument) (any, error) {
	p, _, err := s.target(arg)
	if err != nil {
		return nil, err
	}
	project, release, err := p.enter(j)
	if err != nil {
		return nil, err
	}
	defer release()
	progress := s.beginProgress(j)
	defer progress.end("")
	progress.event(run.Phase{Phase: run.Checking})
	texts := s.docs.Texts()
	report, err := project.Check(j.ctx, agent.CheckRequest{Buffers: func() map[string]string { return texts }})
	if err != nil {
		return nil, err
	}
	p.publish(report, texts, false)
	p.settled()
	return report, nil
}

// settled drops a check that was due for changes which a command has just seen,
// so that it does not take the command's failing tests off show.
func (p *project) settled() {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.pending = min(p.pending, opened)
}

func (s *server) repair(j *job, arg argument) (any, error) {
	p, path, err := s.target(arg)
	if err != nil {
		return nil, err
	}
	project, release, err := p.enter(j)
	if err != nil {
		return s.report(run.Failure(err, j.ctx.Err() != nil)), nil
	}
	defer release()
	rel, _ := project.Rel(path)
	var goal run.Goal
	if len(arg.Diagnostics) > 0 {
		problems, asked := p.problemsOf(path, rel, arg.Diagnostics)
		goal = run.Goal{Problems: problems, Quick: !asked}
	}
	progress := s.beginProgress(j)
	defer progress.end("")
	var texts map[string]string
	result := project.Repair(j.ctx, agent.Request{
		Task:    run.Task{Goal: goal},
		Buffers: func() map[string]string { texts = s.docs.Texts(); return texts },
		Started: func(id string) { s.mu.Lock(); j.runID = id; s.mu.Unlock() },
		Events:  progress.event,
		Deliver: func(ctx context.Context, result run.Result) (bool, error) { return s.deliver(ctx, project, result) },
	})
	progress.end(result.Headline())
	p.showResult(result, texts, goal.Quick)
	return s.report(result), nil
}

// showResult brings the diagnostics up to date with a run, whose own checks are the freshest there are.
func (p *project) showResult(result run.Result, texts map[string]string, quick bool) {
	// The problems of a patch that was not applied are in text that the user does not have.
	if len(result.Checks) == 0 || len(result.Patch) > 0 && !result.Applied || result.Outcome == run.Conflict {
		p.wake(opened)
		return
	}
	for _, c := range result.Patch {
		texts[filepath.Join(p.root, c.Path)] = c.After
	}
	ours := slices.DeleteFunc(slices.Clone(result.Remaining), func(one problem.Problem) bool { return one.Stage == "" })
	ranAll := !slices.ContainsFunc(result.Checks, func(c problem.CheckResult) bool { return c.Stage == problem.Test && c.Status == problem.NotRun })
	p.publish(&problem.Report{Problems: ours, Warnings: result.Warnings}, texts, quick && !ranAll)
	p.settled()
}

// report tells the user how a run ended.
func (s *server) report(result run.Result) *run.Result {
	kind, text := protocol.MessageTypeWarning, result.Line()
	switch {
	case result.Outcome == run.Cancelled:
		return &result
	case result.Outcome == run.Error:
		kind = protocol.MessageTypeError
	case result.Applied || result.Outcome == run.Clean:
		kind = protocol.MessageTypeInfo
	case len(result.Patch) > 0:
		kind, text = protocol.MessageTypeInfo, "not applied: "+result.Headline()
	}
	if result.Advice != "" {
		text += ". " + result.Advice
	}
	s.show(kind, text)
	return &result
}

func (s *server) cancel(self *job, arg argument) (any, error) {
	return map[string]int{"cancelled": s.cancelJobs(func(j *job) bool { return j != self && (arg.RunID == "" || arg.RunID == j.runID) })}, nil
}

func (s *server) cancelProgress(params *protocol.WorkDoneProgressCancelParams) error {
	s.cancelJobs(func(j *job) bool { return j.token == params.Token })
	return nil
}

func (s *server) cancelJobs(match func(*job) bool) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for j := range s.jobs {
		if match(j) {
			j.cancel()
			n++
		}
	}
	return n
}

// recorded returns the run with an id, or else the newest in this workspace that matches.
func (s *server) recorded(id string, match func(*journal.Record) bool) (*journal.Record, error) {
	runs := journal.In(s.dirs.State)
	if id != "" {
		return runs.Load(id)
	}
	projects := s.allProjects()
	records, _ := runs.List(1, func(r *journal.Record) bool {
		return match(r) && slices.ContainsFunc(projects, func(p *project) bool { return p.root == r.Project })
	})
	if len(records) == 0 {
		return nil, errors.New("there is no such repair in this workspace")
	}
	return records[0], nil
}

func (s *server) undo(j *job, arg argument) (any, error) {
	record, err := s.recorded(arg.RunID, (*journal.Record).Undoable)
	if err != nil {
		return nil, fmt.Errorf("nothing to undo: %w", err)
	}
	s.mu.Lock()
	p := s.projects[record.Project]
	s.mu.Unlock()
	if p == nil {
		return nil, fmt.Errorf("run %s is of %s, which is not open here", record.ID, record.Project)
	}
	project, err := p.open(j.ctx)
	if err != nil {
		return nil, err
	}
	inverse, err := project.Undo(record, s.docs.Texts, func(inverse patch.Patch) error {
		return s.apply(j.ctx, project, "Undo Self-repair", inverse)
	})
	if err != nil {
		return nil, err
	}
	p.wake(changed)
	s.show(protocol.MessageTypeInfo, "undid "+record.Result.Headline())
	return map[string]string{"runId": record.ID, "diff": inverse.Diff()}, nil
}
