//go:build unix

package verify

import (
	"context"
	"strings"
	"testing"
	"time"

	"selfrepair/agent/internal/project"
	"selfrepair/agent/internal/recorder"
	"selfrepair/internal/journal"
	"selfrepair/internal/patch"
	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func TestASlowCheckShowsItsPatchWhichACancelKeeps(t *testing.T) {
	t.Setenv("SELFREPAIR_HOME", t.TempDir())
	defer func(was time.Duration) { patience = was }(patience)
	patience = time.Millisecond
	endless := map[string]any{"check": []any{map[string]any{"name": "suite", "command": "tail -f /dev/null"}}}
	p, err := project.Finder{}.Open(testkit.Folder(t, map[string]string{"a": "slip\n"}), project.Options{Flags: endless})
	if err != nil {
		t.Fatal(err)
	}
	view, err := p.Look(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := &Checker{Project: p, View: view, Recorder: recorder.New(p.Journal(), journal.Record{}, strings.Clone)}
	var told []run.Running
	finish, _ := c.Recorder.Open(func(e run.Event) {
		if running, ok := e.(run.Running); ok {
			told = append(told, running)
		}
		if len(told) == 2 {
			cancel()
		}
	})
	defer finish()
	if _, err := c.Check(ctx, patch.Of(patch.Change{Path: "a", Before: "slip\n", After: "fix\n"})); err == nil || len(c.Unverified) != 1 {
		t.Fatalf("got %v, and kept %v", err, c.Unverified)
	}
	if told[0].Check != "suite" || !strings.Contains(told[0].Diff, "+fix") || told[1].Diff != "" {
		t.Errorf("told %+v", told)
	}
}
