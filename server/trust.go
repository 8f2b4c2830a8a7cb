package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/internal/lines"
)

var errUntrusted = errors.New("not trusted")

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

// folderCommands returns a project's commands and those of the others that are
// taken up with it, so that one question serves the folder.
func (p *project) folderCommands(project *agent.Project) []string {
	commands := project.Commands()
	if p.folder == nil || p.trustScope() != p.folder.path {
		return commands
	}
	roots := agent.Projects(p.folder.path)
	if len(roots) > fewProjects {
		return commands
	}
	for _, root := range roots {
		// A project that cannot be read reports that itself.
		if other, err := agent.Open(root, p.server.agentOptions(p.folder)); err == nil {
			for _, command := range other.Commands() {
				if !slices.Contains(commands, command) {
					commands = append(commands, command)
				}
			}
		}
	}
	return commands
}

// noteAsked reports whether the user has yet to be asked about any of the commands, and notes that they now are.
func (p *project) noteAsked(commands []string) (news bool) {
	for _, command := range commands {
		news = p.server.first("trust\x00"+p.trustScope()+"\x00"+command) || news
	}
	return news
}

// offerTrust asks in the background, once for each folder and command.
// The question may stay unanswered for good, so nothing waits for it.
func (p *project) offerTrust(project *agent.Project) {
	s := p.server
	s.offering.Lock()
	defer s.offering.Unlock()
	if !p.noteAsked(project.Commands()) {
		return
	}
	commands := p.folderCommands(project)
	p.noteAsked(commands)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spawn(func() {
		if _, err := p.askTrust(p.ctx, commands); err != nil && !errors.Is(err, context.Canceled) {
			s.show(protocol.MessageTypeError, err.Error())
		}
	})
}

// longestQuestion is where VS Code cuts a notification short, in UTF-16 units.
const longestQuestion = 1000

// trustQuestions shows every character of the commands, in as many questions as that takes.
func trustQuestions(folder string, commands []string) []string {
	const form = "Self-repair checks %s by running its code%s: %s. Do you trust this folder?"
	var shown []string
	for _, command := range commands {
		shown = append(shown, lines.Visible(command))
	}
	folder = lines.Clip(escapeLinks(lines.Visible(folder)), longestQuestion/4)
	// No character has more units than bytes.
	room := longestQuestion - len(form) - len(folder) - len(" (part 1000 of 1000)")
	parts := []string{""}
	for _, r := range escapeLinks(strings.Join(shown, "; ")) {
		if len(parts[len(parts)-1])+utf8.RuneLen(r) > room {
			parts = append(parts, "")
		}
		parts[len(parts)-1] += string(r)
	}
	for i, part := range parts {
		which := ""
		if len(parts) > 1 {
			which = fmt.Sprintf(" (part %d of %d)", i+1, len(parts))
		}
		parts[i] = fmt.Sprintf(form, folder, which, part)
	}
	return parts
}

// askTrust takes the place of any earlier question about the folder, which may have faded from the screen unanswered.
func (p *project) askTrust(ctx context.Context, commands []string) (bool, error) {
	s := p.server
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.mu.Lock()
	if earlier := s.questions[p.trustScope()]; earlier != nil {
		earlier()
	}
	s.questions[p.trustScope()] = cancel
	s.mu.Unlock()
	for _, question := range trustQuestions(p.trustScope(), commands) {
		if !s.confirm(ctx, question, "Trust", "Not now") {
			return false, ctx.Err()
		}
	}
	if err := s.dirs.Trust(p.trustScope(), commands); err != nil {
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
		commands := p.folderCommands(project)
		p.noteAsked(commands) // the background need not ask too
		p.setState(untrusted)
		if trusted, err = p.askTrust(ctx, commands); !trusted && err == nil {
			err = fmt.Errorf("%s is %w, so nothing was run", p.trustScope(), errUntrusted)
		}
	}
	return project, err
}
