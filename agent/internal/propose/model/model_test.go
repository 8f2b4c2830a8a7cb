package model

import (
	"errors"
	"strings"
	"testing"
	"time"

	"selfrepair/agent/internal/recorder"
	"selfrepair/internal/config"
	"selfrepair/internal/journal"
	"selfrepair/internal/run"
)

func TestRunStopsAtItsTimeBudget(t *testing.T) {
	// With no client, a request would panic.
	p := &Proposer{Deadline: time.Now().Add(-time.Second), Limits: config.Repair{MaxAttempts: 1, MaxTokens: 10_000},
		Ledger: recorder.New(journal.In(t.TempDir()), journal.Record{}, strings.Clone)}
	_, err := p.call(t.Context(), run.Fixing, nil)
	if stop, ok := errors.AsType[*run.Stop](err); !ok || stop.Reason != run.TimeLimit {
		t.Errorf("got %v", err)
	}
}
