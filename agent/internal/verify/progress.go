package verify

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// patience is how long a patch may be verified before the user is told what takes the time, and then told again.
var patience = 3 * time.Second

// try is CheckIn for a patch that may become the fix. If that is slow, it shows the patch and the check that is running.
func (c *Checker) try(ctx context.Context, p patch.Patch, scope check.Scope) (*problem.Report, error) {
	if len(p) == 0 {
		return c.CheckIn(ctx, p, scope)
	}
	type began struct {
		check string
		at    time.Time
	}
	var latest atomic.Pointer[began]
	scope.Begins = func(name string) { latest.Store(&began{name, time.Now()}) }
	// The run's own goroutine waits for the checks meanwhile, so the events stay in order.
	var telling sync.WaitGroup
	done := make(chan struct{})
	telling.Go(func() {
		ticker := time.NewTicker(patience)
		defer ticker.Stop()
		diff := sync.OnceValue(p.Diff)
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				if now := latest.Load(); now != nil {
					c.Recorder.Running(run.Running{Check: now.check, Seconds: int(time.Since(now.at).Seconds()), Diff: diff()})
				}
			}
		}
	})
	defer telling.Wait()
	defer close(done)
	report, err := c.CheckIn(ctx, p, scope)
	if ctx.Err() != nil {
		c.Unverified = p
	}
	return report, err
}
