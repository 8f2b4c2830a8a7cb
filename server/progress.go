package server

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.lsp.dev/protocol"

	"selfrepair/internal/lines"
	"selfrepair/internal/run"
)

// wordsPerReport is about how many bytes of the model's words one report carries.
const wordsPerReport = 60

// progress shows a job's events as work-done progress. With no token it does nothing.
type progress struct {
	server *server
	token  protocol.ProgressToken
	phase  string
	// patch is the gist of the one that is being verified.
	patch string
	// words are the model's that have not been shown yet, and spoke is set once any were.
	words string
	spoke bool
}

// beginProgress uses the token that came with the command, or else asks the editor for one.
func (s *server) beginProgress(j *job) *progress {
	s.mu.Lock()
	p := &progress{server: s, token: j.token}
	s.mu.Unlock()
	if p.token == nil && s.editor.progress {
		token := protocol.String("selfrepair/" + uuid.NewString())
		ctx, cancel := context.WithTimeout(j.ctx, 2*time.Second)
		defer cancel()
		if s.client.WorkDoneProgressCreate(ctx, &protocol.WorkDoneProgressCreateParams{Token: token}) == nil {
			s.mu.Lock()
			p.token, j.token = token, token
			s.mu.Unlock()
		}
	}
	p.send(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: "Self-repair", Cancellable: new(true)})
	return p
}

func (p *progress) event(e run.Event) {
	switch e := e.(type) {
	case run.Phase:
		p.flush()
		if p.phase, p.spoke = e.Phase, false; e.Attempt > 0 {
			p.phase = fmt.Sprintf("%s, attempt %d", e.Phase, e.Attempt)
		}
		p.report(p.phase)
	case run.Data:
		if p.words += e.Text; len(p.words) >= wordsPerReport || !p.spoke {
			p.flush()
		}
	case run.Running:
		p.patch = cmp.Or(gist(e.Diff), p.patch)
		p.report(fmt.Sprintf("%s (%s): %s", p.phase, e, p.patch))
	case run.Build:
		p.flush()
		if e.Attempt > 0 && !e.Success {
			p.report(fmt.Sprintf("attempt %d failed: %s", e.Attempt, e.Message))
		}
	}
}

// gist is the first line that a diff adds or, failing that, removes.
func gist(diff string) string {
	_, hunks, _ := strings.Cut(diff, "\n@@")
	for _, mark := range []string{"+", "-"} {
		if _, rest, found := strings.Cut(hunks, "\n"+mark); found && !strings.HasPrefix(rest, mark+mark) {
			return mark + " " + strings.TrimSpace(lines.First(rest))
		}
	}
	return ""
}

func (p *progress) flush() {
	if words := strings.Join(strings.Fields(p.words), " "); words != "" {
		p.spoke = true
		p.report(p.phase + ": " + words)
	}
	p.words = ""
}

func (p *progress) report(message string) {
	p.send(&protocol.WorkDoneProgressReport{Kind: "report", Cancellable: new(true), Message: new(escapeLinks(lines.Clip(message, 300)))})
}

// end closes the progress. Only the first call counts, so a deferred one can stand guard.
func (p *progress) end(message string) {
	end := &protocol.WorkDoneProgressEnd{Kind: "end"}
	if message != "" {
		end.Message = new(escapeLinks(message))
	}
	p.send(end)
	p.token = nil
}

// send uses the server's context: the job's may be cancelled, and its end must still go out.
func (p *progress) send(value any) {
	if data, err := protocol.Marshal(value); err == nil && p.token != nil {
		_ = p.server.client.Progress(p.server.ctx, &protocol.ProgressParams{Token: p.token, Value: data})
	}
}
