//go:build unix

package check

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestEndlessOutputTakesFlatMemory(t *testing.T) {
	// Each burst is more than is kept, so that all buffers are full after the first.
	for name, c := range map[string]struct{ burst, redirect string }{
		"lines":    {fmt.Sprintf("yes %s | head -c %d", strings.Repeat("x", 99), 2_000_000), ">&2"},
		"one line": {fmt.Sprintf("head -c %d /dev/zero", maxLine+1<<20), ""},
	} {
		t.Run(name, func(t *testing.T) {
			pass(t, Scope{}, command("build", "true")) // what the runtime opens once
			idle, bursts := testkit.Measure(), 0
			var first, last testkit.Use
			report := pass(t, Scope{}, Check{Run: func(ctx context.Context, s *Session) (Findings, error) {
				ctx, stop := context.WithCancel(ctx)
				defer stop()
				exit, err := s.Exec(ctx, Cmd{Shell: "while :; do " + c.burst + c.redirect + "; echo burst >&2; done", Stdout: func(string) {}, Lines: func(line string) {
					if line != "burst" || ctx.Err() != nil {
						return
					}
					if last, bursts = testkit.Measure(), bursts+1; bursts == 1 {
						first = last
					} else if bursts == testkit.Soak(4, -1) {
						stop()
					}
				}})
				return Findings{Failed: true, Log: exit.Log}, err
			}})
			t.Logf("after the first burst: %+v, after %d: %+v; %v", first, bursts, last, report.Problems[0].Code)
			if bursts < 4 || last.Kilobytes > first.Kilobytes+1000 || last.Kilobytes > idle.Kilobytes+2*maxLine>>10 {
				t.Error("the heap grew with the output")
			}
			testkit.Flat(t, idle, 1000)
		})
	}
}
