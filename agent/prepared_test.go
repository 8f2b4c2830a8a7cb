package agent_test

import (
	"context"
	"testing"

	"selfrepair/agent"
	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func TestAFixThatWasNeverPreparedDeliversNothing(t *testing.T) {
	t.Setenv("SELFREPAIR_HOME", t.TempDir())
	root := testkit.Folder(t, map[string]string{".selfrepair.toml": "[[check]]\ncommand = 'false'\n"})
	project, err := agent.Open(root, agent.Options{})
	if err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	result := project.Prepare(cancelled, agent.Request{}, nil).Deliver(t.Context(), project.OnDisk(true))
	if result.Outcome != run.Cancelled || result.Applied {
		t.Errorf("the outcome is %s, and applied is %t", result.Outcome, result.Applied)
	}
}
