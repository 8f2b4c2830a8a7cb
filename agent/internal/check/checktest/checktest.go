// Package checktest lets a reader of a tool's output be tested without the tool.
package checktest

import (
	"fmt"
	"strings"
	"testing"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/problem"
)

// Session returns a session for a check at the build stage, on a copy of the project in root.
func Session(t testing.TB, root string) *check.Session {
	t.Helper()
	s := shadow.Open(t.TempDir(), root, shadow.Options{})
	snap, err := s.Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	held, err := s.Checkout(t.Context(), snap.With(nil))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(held.Close)
	return &check.Session{Tree: snap.With(nil), Copy: held, Check: check.Check{Dir: ".", Stage: problem.Build}}
}

// Show gives each problem a line: its place, the text that it covers, its code and its message.
func Show(s *check.Session, problems []problem.Problem) string {
	var all []string
	for _, p := range problems {
		all = append(all, fmt.Sprintf("%s:%d «%s» %s: %s", p.Path, p.Line, s.Text(p.Path)[p.Start:p.End], p.Code, p.Message))
	}
	return strings.Join(all, "\n")
}
