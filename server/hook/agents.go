// Package hook is the door for coding agents' hooks. When an agent ends its turn,
// it fixes by rule what is sure, and sends the agent back once with what remains.
package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"selfrepair/internal/config"
	"selfrepair/internal/ignore"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Timeout is how long an agent is told to wait for the hook.
const Timeout = 10 * time.Minute

// An Agent is a coding agent, as far as its hooks differ from the others'.
type Agent struct {
	Name, Title string
	// File has its hooks, from the project's root, and Event is its name for the end of a turn.
	File, Event string
	// Unit is that of its timeouts.
	Unit time.Duration
	// Flat is set where a hook stands directly under its event, and not in a group.
	Flat bool
	// decision is the one that sends it back to work. Without one, it takes a follow-up message.
	decision string
}

// Agents are those that have a hook.
var Agents = []Agent{
	{Name: "claude", Title: "Claude Code", File: ".claude/settings.json", Event: "Stop", Unit: time.Second, decision: "block"},
	{Name: "codex", Title: "Codex", File: ".codex/hooks.json", Event: "Stop", Unit: time.Second, decision: "block"},
	{Name: "gemini", Title: "Gemini CLI", File: ".gemini/settings.json", Event: "AfterAgent", Unit: time.Millisecond, decision: "deny"},
	{Name: "cursor", Title: "Cursor", File: ".cursor/hooks.json", Event: "stop", Unit: time.Second, Flat: true},
}

// An Event is the end of a turn. It has the fields of every agent, since one may run the hooks that were set for another.
type Event struct {
	Name         string   `json:"hook_event_name"`
	Session      string   `json:"session_id"`
	Conversation string   `json:"conversation_id"`
	Dir          string   `json:"cwd"`
	Roots        []string `json:"workspace_roots"`
	Active       bool     `json:"stop_hook_active"`
	Loops        int      `json:"loop_count"`
	Status       string   `json:"status"`
	Mode         string   `json:"permission_mode"`
}

// Read reads the agent's event. It does not wait for the input to end.
func (a Agent) Read(in io.Reader) (e Event, _ error) {
	// PowerShell puts a BOM before what it pipes.
	if err := json.NewDecoder(transform.NewReader(in, unicode.BOMOverride(transform.Nop))).Decode(&e); err != nil {
		return e, fmt.Errorf("standard input must hold %s's %s event, as JSON: %w", a.Title, a.Event, err)
	}
	if e.Name != "" && !strings.EqualFold(e.Name, a.Event) {
		return e, fmt.Errorf("this hook is for the event %s, not %s; move it there in %s", a.Event, e.Name, a.File)
	}
	return e, nil
}

// unfinished reports whether the turn was stopped, or was not to change any file.
func (e Event) unfinished() bool {
	return e.Status == "aborted" || e.Status == "error" || e.Mode == "plan"
}

// sentBack reports whether the turn is itself the answer to a hook.
func (e Event) sentBack() bool { return e.Active || e.Loops > 0 }

// folders returns those that an agent works in. Its current folder may follow it into another repository, such as a
// clone that it only reads. The hook was not set up for that, so the folder that it was started in counts then.
func (a Agent) folders(e Event) []string {
	if len(e.Roots) == 0 {
		dir, started := config.Canonical(cmp.Or(e.Dir, ".")), os.Getenv(strings.ToUpper(a.Name)+"_PROJECT_DIR")
		if started == "" {
			return []string{dir}
		}
		started = config.Canonical(started)
		here, _ := ignore.Repository(dir)
		if there, _ := ignore.Repository(started); here != there || !config.Within(started, dir) {
			dir = started
		}
		return []string{dir}
	}
	folders := slices.Clone(e.Roots)
	for i, root := range folders {
		// Cursor writes a Windows folder as /c:/src.
		if rest := strings.TrimPrefix(root, "/"); strings.HasSuffix(filepath.VolumeName(rest), ":") {
			folders[i] = rest
		}
	}
	return folders
}

// A Reply is what the hook has to say. Either part may be empty.
type Reply struct {
	// Work sends the agent back, and Notice is for the person.
	Work, Notice string
}

// Answer returns a reply in the agent's format, to be encoded as JSON.
func (a Agent) Answer(r Reply) any {
	var answer struct {
		Decision string `json:"decision,omitempty"`
		Reason   string `json:"reason,omitempty"`
		Notice   string `json:"systemMessage,omitempty"`
		FollowUp string `json:"followup_message,omitempty"`
	}
	switch {
	case a.decision == "":
		answer.FollowUp = r.Work
	case r.Work != "":
		answer.Decision, answer.Reason, answer.Notice = a.decision, r.Work, r.Notice
	default:
		answer.Notice = r.Notice
	}
	return answer
}
