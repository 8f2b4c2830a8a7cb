package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"selfrepair/agent"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

func (s *server) repair(j *job, arg argument) (any, error) {
	p, path, err := s.target(arg)
	if err != nil {
		return nil, err
	}
	if arg.RunID != "" {
		if record, err := s.recorded(arg.RunID, nil); err != nil {
			return nil, err
		} else if record.Project != p.root {
			return nil, fmt.Errorf("run %s is of %s, and cannot go on in %s", record.ID, record.Project, p.root)
		}
	}
	project, release, err := p.enter(j)
	if err != nil {
		return p.report(run.Failure(err, j.ctx.Err() != nil || errors.Is(err, context.Canceled))), nil
	}
	defer release()
	progress := s.beginProgress(j)
	defer progress.end("")
	began, first := time.Now(), s.docs.Texts()
	texts := maps.Clone(first)
	request := agent.Request{Task: run.Task{Goal: p.goalOf(project, path, arg)}, EditorModel: s.editorModel(project)}
	request.QuickFixes, request.Resume, request.Intent = s.lender(project), arg.RunID, arg.Intent
	review := &review{project: p, apply: project.Settings().Repair.Apply}
	host := agent.Host{
		Buffers: func() map[string]string { texts = s.docs.Texts(); return texts },
		Started: func(id string) { s.mu.Lock(); j.runID = id; s.mu.Unlock() },
		Events:  func(e run.Event) { progress.event(e); s.forward(j.runID, e) },
		Approve: review.approve,
		Wanted:  review.wanted,
		Typing:  (&typist{p, progress, first}).awaitPause,
		Apply:   func(ctx context.Context, result run.Result) error { return p.deliver(ctx, project, result) },
	}
	var result run.Result
	if fix := p.takePrepared(path, arg); fix != nil {
		result = fix.Deliver(j.ctx, host)
	} else {
		result = project.Repair(j.ctx, request, host)
	}
	if len(result.Install) > 0 && !result.Applied && s.confirm(j.ctx, installQuestion(result), "Try it", "Not now") {
		result = project.WithInstall().Repair(j.ctx, request, host)
	}
	progress.end(result.Headline())
	// The run may have seen older text of the files that it did not patch.
	if !maps.Equal(first, texts) {
		p.wake(opened)
	}
	p.showResult(result, texts, began)
	return p.report(result), nil
}

func installQuestion(result run.Result) string {
	return "Self-repair: " + strings.Join(result.Install, " and ") +
		" may cure this. Try that in the private copy, with install scripts off? It downloads packages, " +
		"and the checks run their code."
}

func (p *project) goalOf(project *agent.Project, path string, arg argument) (goal run.Goal) {
	rel, _ := project.Rel(path)
	if arg.Scope == "file" {
		p.server.mu.Lock()
		goal.Only, arg.Diagnostics = []string{rel}, slices.Concat(arg.Diagnostics, p.server.foreign[path])
		p.server.mu.Unlock()
	}
	problems, asked := p.problemsOf(path, rel, arg.Diagnostics)
	goal.Problems, goal.Quick = problems, len(problems) > 0 && !asked && goal.Only == nil || arg.Scope == changeScope
	return goal
}

// showResult brings the diagnostics up to date with a run, whose own checks are the freshest there are.
func (p *project) showResult(result run.Result, texts map[string]string, began time.Time) {
	// The problems of a patch that was not applied are in text that the user does not have.
	if len(result.Checks) == 0 || len(result.Patch) > 0 && !result.Applied || result.Outcome == run.Conflict {
		p.wake(opened)
		return
	}
	for _, c := range result.Patch {
		texts[filepath.Join(p.root, c.Path)] = c.After
	}
	ours := slices.DeleteFunc(slices.Clone(result.Remaining), func(one problem.Problem) bool { return one.Stage == "" })
	p.publish(&problem.Report{Checks: result.Checks, Problems: ours, Unchecked: result.Unchecked, Warnings: result.Warnings}, texts)
	if !slices.ContainsFunc(result.Checks, func(c problem.CheckResult) bool { return c.Stage == problem.Test && c.Status == problem.NotRun }) {
		p.ranAllAt(began)
	}
}

// resumable reports whether a new budget, a hint or text that holds still may take a run further.
func resumable(result run.Result) bool {
	reasons := []run.Reason{run.Attempts, run.TokenLimit, run.TimeLimit, run.CheckLimit, run.Repeated, run.Regressions, run.Stalled, run.Ambiguous}
	return !result.Applied && (result.Outcome == run.Conflict || slices.Contains(reasons, result.Reason))
}

// report tells the user how a run ended.
func (p *project) report(result run.Result) *run.Result {
	s, result := p.server, escapeResult(result)
	kind, text := protocol.MessageTypeWarning, result.Line()
	switch {
	case result.Outcome == run.Cancelled:
		kind = protocol.MessageTypeInfo
	case result.Outcome == run.Error:
		kind = protocol.MessageTypeError
	case result.Applied || result.Outcome == run.Clean:
		kind = protocol.MessageTypeInfo
	case len(result.Patch) > 0:
		kind, text = protocol.MessageTypeInfo, "not applied: "+result.Headline()
	}
	advice, setting := spellSettings(result.Advice)
	if result.Outcome == run.Error {
		text, setting = spellSettings(text)
	}
	if advice != "" {
		text += ". " + advice
	}
	if s.editor.Events {
		_ = s.conn.Notify(s.ctx, "selfrepair/result", resultParams{int(kind), escapeLinks(text), result, s.uriOf(p.root, nil),
			p.filesOf(result.Patch, false), setting, resumable(result)})
	} else {
		s.show(kind, text)
	}
	return &result
}
