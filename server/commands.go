package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"selfrepair/agent"
	"selfrepair/internal/run"
)

const repairCommand = "selfrepair.repair"

// argument is the one argument of any command. Each uses some of its fields.
type argument struct {
	URI         uri.URI      `json:"uri"`
	Diagnostics []diagnostic `json:"diagnostics,omitempty"`
	// Scope "file" makes the problems of that file the goal, other tools' included.
	// With "change" it is the fix that a save has prepared, or else all that the quick checks find.
	Scope string `json:"scope,omitempty"`
	// RunID makes a repair go on with that run, and Intent says what the user wants of it.
	RunID  string `json:"runId,omitempty"`
	Intent string `json:"intent,omitempty"`
	Paused *bool  `json:"paused,omitempty"`
}

var commands = map[string]func(*server, *job, argument) (any, error){
	repairCommand:        (*server).repair,
	"selfrepair.check":   (*server).check,
	"selfrepair.cancel":  (*server).cancel,
	"selfrepair.undo":    (*server).undo,
	"selfrepair.showRun": (*server).showRun,
	"selfrepair.pause":   (*server).pause,
	"selfrepair.trust":   (*server).trust,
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
	return result, cmp.Or(ctx.Err(), escapeError(err))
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
	began, texts := time.Now(), s.docs.Texts()
	report, err := project.Check(j.ctx, agent.CheckRequest{Buffers: func() map[string]string { return texts }})
	if err != nil {
		return nil, err
	}
	p.publish(report, texts)
	p.ranAllAt(began)
	return escapeReport(*report), nil
}

func (s *server) cancel(self *job, arg argument) (any, error) {
	return map[string]int{"cancelled": s.cancelJobs(func(j *job) bool { return j != self && (arg.RunID == "" || arg.RunID == j.runID) })}, nil
}

func (s *server) cancelProgress(params *protocol.WorkDoneProgressCancelParams) error {
	s.cancelJobs(func(j *job) bool { return j.token != nil && j.token == params.Token })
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

// pause stops or resumes all background work. With no argument it toggles.
func (s *server) pause(_ *job, arg argument) (any, error) {
	s.mu.Lock()
	s.paused = *cmp.Or(arg.Paused, new(!s.paused))
	paused := s.paused
	for _, p := range s.projects {
		if paused && p.interrupt != nil {
			p.interrupt()
		}
	}
	s.mu.Unlock()
	s.wakeAll()
	s.announce()
	return map[string]bool{"paused": paused}, nil
}

// trust asks about a project again: the argument's, unless only another is waiting for an answer.
func (s *server) trust(j *job, arg argument) (any, error) {
	p, _, err := s.target(arg)
	s.mu.Lock()
	for _, other := range s.projects {
		if other.state == untrusted && (p == nil || p.state == idle) {
			p, err = other, nil
		}
	}
	s.mu.Unlock()
	if err == nil {
		_, err = p.openTrusted(j.ctx)
	}
	if errors.Is(err, errUntrusted) {
		return map[string]bool{"trusted": false}, nil
	}
	return map[string]bool{"trusted": err == nil}, err
}
