package server

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"selfrepair/agent"
	"selfrepair/internal/config"
)

// A project is the server's side of one agent.Project.
type project struct {
	server *server
	root   string
	// folder is nil when the editor has no workspace.
	folder *folder
	ctx    context.Context
	close  context.CancelFunc
	// bell wakes the background worker, and asked is held by the one command that is running.
	bell, asked chan struct{}

	// server.mu guards what follows.

	// agent has the last settings that could be read, or is nil.
	agent *agent.Project
	// complaint is what the user was told of newer ones.
	complaint string
	// pending is the weightiest cause since the last background check began, and interrupt ends that check.
	pending   cause
	interrupt context.CancelFunc
	// latest is the document that was last opened or saved.
	latest string
	// shown are the published problems, by file.
	shown map[string][]shown
	// state is what the background worker is doing, or why it is not.
	state string
	// unchecked are the extensions of the source files that no check reads.
	unchecked []string
	// typed is when a document last changed, and typedIn holds those that have since the last background check began.
	typed   time.Time
	typedIn map[string]bool
	// changedAt is when a file was last saved or changed on disk, and ranAll when
	// the last command began that ran the checks which wait to be asked for.
	changedAt, ranAll time.Time
	// retired is set once the server has forgotten the project.
	retired bool
	saves
}

// projectOf returns the project that holds a file, or nil. Files outside the
// workspace, such as a library's source, have none.
func (s *server) projectOf(path string) *project {
	s.mu.Lock()
	f, workspace := s.folderOf(path), len(s.folders) > 0
	s.mu.Unlock()
	if path == "" || f == nil && workspace {
		return nil
	}
	root, ok := agent.Locate(path, f.bound())
	if !ok {
		// The editor's own settings may name checks for a folder that has no manifest.
		if f == nil || !s.namesChecks(f) {
			return nil
		}
		root = f.path
	}
	return s.projectAt(root, f)
}

func (f *folder) bound() string {
	if f == nil {
		return ""
	}
	return f.path
}

// namesChecks is also true for a settings file that cannot be read, so that its error is shown.
func (s *server) namesChecks(f *folder) bool {
	settings, err := s.folderSettings(f)
	return err != nil || len(settings.Checks) > 0
}

func (s *server) agentOptions(f *folder) agent.Options {
	s.mu.Lock()
	defer s.mu.Unlock()
	section := s.pushed
	if f != nil {
		section = f.section
	}
	return agent.Options{Folder: f.bound(), Editor: []config.Layer{s.options, section}}
}

func (s *server) projectAt(root string, f *folder) *project {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.projects[root] == nil {
		p := &project{server: s, root: root, folder: f, bell: make(chan struct{}, 1), asked: make(chan struct{}, 1)}
		parent := s.ctx
		if f != nil {
			parent = f.ctx
		}
		if p.ctx, p.close = context.WithCancel(parent); parent.Err() != nil {
			return nil
		}
		s.projects[root] = p
		s.spawn(p.work)
	}
	return s.projects[root]
}

// absorbed reports whether the project has become part of another, as a module
// does when a workspace file appears above it.
func (p *project) absorbed() bool {
	owner := func(path string) string {
		root, _ := agent.Locate(path, p.folder.bound())
		return root
	}
	if root := owner(p.root); root == "" || root == p.root {
		return false
	}
	for path := range p.server.docs.All() {
		if config.Within(p.root, path) && owner(path) == p.root {
			return false
		}
	}
	return true
}

// retire forgets the project and ends its worker, unless it has work to do.
func (p *project) retire() {
	s := p.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.pending == none && len(p.asked) == 0 && s.projects[p.root] == p {
		p.retired = true
		delete(s.projects, p.root)
		p.close()
	}
}

// knownProject returns the innermost project around a file that has been taken up, or nil. The caller holds mu.
func (s *server) knownProject(path string) (found *project) {
	for _, p := range s.projects {
		if config.Within(p.root, path) && (found == nil || len(p.root) > len(found.root)) {
			found = p
		}
	}
	return found
}

func (s *server) allProjects() []*project {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.projects))
}

// open reads the project's settings and manifests as they are now. After a bad
// edit to them it says so once, and goes on with the last good ones.
func (p *project) open(ctx context.Context) (*agent.Project, error) {
	s := p.server
	if p.folder != nil {
		select {
		case <-p.folder.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	options := s.agentOptions(p.folder)
	s.mu.Lock()
	last := p.agent
	s.mu.Unlock()
	var now *agent.Project
	var err error
	if last == nil {
		now, err = agent.Open(p.root, options)
	} else if now, err = last.Reopen(options); err != nil && !errors.Is(err, agent.ErrNoProject) {
		complaint := err.Error() + ". The last good settings stay in use."
		s.showOnce(protocol.MessageTypeError, complaint)
		s.mu.Lock()
		defer s.mu.Unlock()
		p.complaint = complaint
		return last, nil
	}
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.said, p.complaint) // the same mistake may be made again
	p.agent, p.complaint = now, ""
	p.folder.settingsMayDiffer()
	return now, nil
}
