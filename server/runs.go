package server

import (
	"errors"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"selfrepair/internal/journal"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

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
	inverse, err := project.Undo(record.ID, s.docs.Texts, func(inverse patch.Patch) error {
		return s.apply(j.ctx, project, record.ID, true, "Undo Self-repair", inverse)
	})
	if err != nil {
		return nil, err
	}
	p.noteUndo()
	p.wake(changed)
	s.show(protocol.MessageTypeInfo, "undid "+record.Result.Headline())
	return map[string]any{"runId": record.ID, "diff": inverse.Diff(), "files": p.filesOf(inverse, false)}, nil
}

func (s *server) showRun(_ *job, arg argument) (any, error) {
	record, err := s.recorded(arg.RunID, func(*journal.Record) bool { return true })
	if err != nil {
		return nil, fmt.Errorf("nothing to show: %w", err)
	}
	return map[string]string{"runId": record.ID, "text": lines.Plain(record.Story())}, nil
}
