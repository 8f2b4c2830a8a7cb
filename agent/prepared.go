package agent

import (
	"context"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/run"
)

// A Prepared fix is one that was found and verified before anybody asked for it.
// It can be delivered once.
type Prepared struct {
	// Result is what the run came to, with nothing applied.
	Result run.Result
	repair *repair
}

// Prepare runs the loop in the background: at low priority, without the checks
// that wait to be asked for, and without delivering. The run is recorded only
// once it spends tokens or is delivered.
func (p *Project) Prepare(ctx context.Context, request Request) *Prepared {
	request.Goal.Quick, request.Deliver = true, nil
	r := p.newRepair(request)
	r.record.Background = true
	return &Prepared{r.conduct(ctx, r.run), r}
}

// Unobtrusive reports whether the fix may be applied unasked: a rule found it,
// nothing speaks against it, every check then passes, and it takes nothing away
// from work in progress.
func (f *Prepared) Unobtrusive() bool {
	return f.Result.Outcome == run.Fixed && f.Result.Success() && f.Result.ByRules && len(f.Result.Remaining) == 0 &&
		!guard.Intrudes(f.Result.Patch, all.Toolchains)
}

// Deliver finishes the run with the request's Buffers, Started, Events and Deliver.
// It verifies the fix again if any file has changed since, or if a model wrote
// it, since that must meet the tests too.
func (f *Prepared) Deliver(ctx context.Context, request Request) run.Result {
	r := f.repair
	r.request, r.asked = request, true
	return r.conduct(ctx, func(ctx context.Context) {
		if now, err := r.snapshot(ctx, request.Buffers); err != nil || now.Key() != r.snap.Key() || r.best.byModel {
			if err := r.carry(ctx); err != nil {
				r.result(ctx, err)
				return
			}
			r.result(ctx, nil)
		}
		r.offer(ctx, nil)
	})
}
