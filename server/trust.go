package server

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"selfrepair/agent"
	"selfrepair/internal/config"
)

func (s *server) trusted(project *agent.Project) (bool, error) {
	if project.Settings().Trusted {
		return true, nil
	}
	return s.dirs.Trusts(project.Root(), project.Commands())
}

// trustScope is the folder that the user is asked about: the workspace folder,
// unless the project reaches above it.
func (p *project) trustScope() string {
	if p.folder != nil && config.Within(p.folder.path, p.root) {
		return p.folder.path
	}
	return p.root
}

func (p *project) trustQuestion(project *agent.Project) string {
	return fmt.Sprintf("Self-repair checks %s by running its code: %s. Do you trust this folder?", p.trustScope(), strings.Join(project.Commands(), "; "))
}

// offerTrust asks in the background, once for each folder and set of commands.
// The question may stay unanswered for good, so nothing waits for it.
func (p *project) offerTrust(project *agent.Project) {
	s := p.server
	if !s.first(p.trustQuestion(project)) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spawn(func() {
		if _, err := p.askTrust(p.ctx, project); err != nil {
			s.show(protocol.MessageTypeError, err.Error())
		}
	})
}

func (p *project) askTrust(ctx context.Context, project *agent.Project) (bool, error) {
	s := p.server
	if !s.confirm(ctx, p.trustQuestion(project), "Trust", "Not now") {
		return false, nil
	}
	if err := s.dirs.Trust(p.trustScope(), project.Commands()); err != nil {
		return false, err
	}
	s.wakeAll()
	return true, nil
}

// openTrusted is open for a command, which asks again even if the user said "Not now" before.
func (p *project) openTrusted(ctx context.Context) (*agent.Project, error) {
	project, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	trusted, err := p.server.trusted(project)
	if !trusted && err == nil {
		p.server.first(p.trustQuestion(project)) // the background need not ask too
		if trusted, err = p.askTrust(ctx, project); !trusted && err == nil {
			err = fmt.Errorf("%s is not trusted, so nothing was run; answer Trust, or run `selfrepair trust` there", p.trustScope())
		}
	}
	return project, err
}
