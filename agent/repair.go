package agent

import (
	"context"

	"selfrepair/agent/internal/deliver"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/llm"
	"selfrepair/agent/internal/propose/suggested"
	"selfrepair/agent/internal/repair"
	"selfrepair/internal/run"
)

// A Request asks for one run.
type Request struct {
	run.Task
	// Resume is the id of a run to continue. That keeps its task, but for Intent, AllowTestEdits and NoModel.
	Resume string
	// MaxTokens, when set, lowers the run's budget.
	MaxTokens int
	// Artifacts has a success copy the checks' artifacts into the project. A dry run never does.
	Artifacts bool
	// EditorModel asks the editor's own model, for the provider "editor".
	EditorModel func(ctx context.Context, messages []Message, maxTokens int, text func(string)) (string, error)
	// QuickFixes asks the editor's other language servers.
	QuickFixes Lender
}

// A Lender returns the quick fixes that the editor has for some lines of a file.
type Lender = suggested.Lender

// A Message is one turn of a request to a model.
type Message = llm.Message

// A Host is whoever asks for a run: what the run may read of it, tell it and ask it.
type Host = repair.Host

// OnDisk returns a host that writes a result's patch to disk if that is sure, or with accept whatever it is.
func (p *Project) OnDisk(accept bool) Host {
	return Host{
		Approve: func(_ context.Context, result run.Result) bool { return accept || result.Sure() },
		Apply: func(_ context.Context, result run.Result) error {
			return p.inner.Disk().Write(result.Patch, deliver.Receipt{Run: result.RunID})
		},
	}
}

// Repair runs the loop. It always returns a result, which is also the last event.
func (p *Project) Repair(ctx context.Context, request Request, host Host) run.Result {
	return p.newRun(ctx, request, false).Repair(ctx, host)
}

// A Prepared fix is one that was found and verified before anybody asked for it. It can be delivered once.
type Prepared struct {
	// Result is what the run came to, with nothing applied.
	Result run.Result
	run    *repair.Run
}

// Prepare runs the loop in the background: at low priority, without the checks that wait to be
// asked for, and without delivering. The run is recorded only once it spends tokens or is delivered.
func (p *Project) Prepare(ctx context.Context, request Request, buffers Buffers) *Prepared {
	request.Goal.Quick = true
	r := p.newRun(ctx, request, true)
	return &Prepared{r.Repair(ctx, Host{Buffers: buffers}), r}
}

// Unobtrusive reports whether the fix may be applied with nobody asking: a rule found it, nothing speaks
// against it, nothing then fails that did not before, and it takes nothing away from work in progress.
func (f *Prepared) Unobtrusive() bool {
	r := f.Result
	rest := r.Outcome == run.Partial || r.Outcome == run.Fixed && len(r.Remaining) == 0
	return rest && r.Sure() && r.ByRules && !guard.Intrudes(r.Patch, finder.Toolchains)
}

// Deliver finishes the run. It verifies the fix again if any file has changed since, or if a model wrote it.
func (f *Prepared) Deliver(ctx context.Context, host Host) run.Result {
	return f.run.Deliver(ctx, host)
}
