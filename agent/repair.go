package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"selfrepair/agent/internal/model"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/journal"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// A Request asks for one run.
type Request struct {
	run.Task
	Buffers Buffers
	// MaxTokens, when set, lowers the run's budget.
	MaxTokens int
	// EditorModel asks the editor's own model, for the provider "editor".
	EditorModel func(ctx context.Context, messages []Message, maxTokens int, text func(string)) (string, error)
	// Resume continues a recorded run with its own task. An Intent replaces the recorded one.
	Resume *journal.Record
	// Started is told the run's id before the first event.
	Started func(id string)
	// Turn, when set, is called once the run is on record, and returns when it may begin.
	Turn func(context.Context) error
	// Artifacts has a success copy the checks' artifacts into the project. A dry run never does.
	Artifacts bool
	// Events receives the run's stream, on the goroutine that called Repair.
	Events func(run.Event)
	// Deliver is offered a result that has a patch, verified against the files as
	// they are now, and reports whether it applied it. If it finds that they have
	// changed once more it returns ErrChanged, and is offered the patch again.
	// Nil makes a dry run.
	Deliver func(context.Context, run.Result) (applied bool, err error)
}

// A Message is one turn of a request to a model.
type Message = model.Message

// A repair is the state of one run. Only the goroutine of Repair touches it.
type repair struct {
	*Project
	request Request
	record  *journal.Record
	// asked is set once a person has asked for a run that began in the background.
	asked    bool
	started  time.Time
	client   *model.Client
	withheld withheld

	// others is found when the first patch meets the goal.
	others *dependents

	snap *shadow.Snapshot
	// start is the user's own state, ruled the state after the rules, and best the furthest so far.
	start, ruled, best *state
	// abandoned are the patches of states that the model has seen or made and may still be writing against.
	abandoned []patch.Patch
	// flaky says of each test that was rerun whether it passed then.
	flaky     map[problem.Unit]bool
	announced bool
	built     built
	// refusal is the latest thing that the guard refused.
	refusal string
}

// Repair runs the loop. It always returns a result, which is also the last event.
func (p *Project) Repair(ctx context.Context, request Request) run.Result {
	r := p.newRepair(request)
	return r.conduct(ctx, r.run)
}

// conduct holds the run's record while its steps are taken, and ends its stream.
func (r *repair) conduct(ctx context.Context, steps func(context.Context)) run.Result {
	release, err := r.journal().Hold(r.record.ID)
	if err == nil && r.request.Turn != nil {
		r.checkpoint()
	}
	if r.request.Started != nil {
		r.request.Started(r.record.ID)
	}
	if err != nil {
		r.result(ctx, fmt.Errorf("cannot record the run: %w", err))
	} else {
		steps(ctx)
		r.record.State = journal.Finished
		r.checkpoint()
		release()
	}
	result := r.record.Result
	r.emit(run.Done{Result: result, Success: result.Success()})
	return result
}

// background reports whether nobody is waiting for the run.
func (r *repair) background() bool { return r.record.Background && !r.asked }

func (p *Project) newRepair(request Request) *repair {
	r := &repair{Project: p, request: request, record: request.Resume, started: time.Now(), flaky: map[problem.Unit]bool{}}
	if r.record == nil {
		id := uuid.Must(uuid.NewV7()).String()
		r.record = &journal.Record{ID: id, Project: p.root, Started: r.started, Task: request.Task, Flags: p.options.Flags, Attempts: []run.Attempt{}}
	} else {
		if r.record.State == journal.Finished && r.record.Result.Outcome != run.Cancelled && r.record.Result.Outcome != run.Error {
			r.record.Spent = journal.Spent{Attempts: r.record.Result.Attempts, Tokens: r.record.Result.Tokens.Total()}
		}
		r.asked = true
		r.record.Task.Intent = cmp.Or(request.Intent, r.record.Task.Intent)
	}
	was := r.record.Result
	r.record.State = journal.Running
	r.record.Result = run.Result{RunID: r.record.ID, Attempts: was.Attempts, CheckRuns: was.CheckRuns, ModelCalls: was.ModelCalls, Tokens: was.Tokens}
	r.withheld = p.newWithheld()
	if p.settings.Model.Name != "" && !r.record.Task.NoModel {
		r.client = newClient(p.settings.Model, request.EditorModel)
	}
	return r
}

func (r *repair) run(ctx context.Context) {
	if r.request.Turn != nil {
		if err := r.request.Turn(ctx); err != nil {
			r.result(ctx, err)
			return
		}
		r.started = time.Now()
	}
	err := r.loop(ctx)
	for restarts := 0; errors.Is(err, shadow.ErrStale) && restarts < maxRestarts; restarts++ {
		err = r.loop(ctx)
	}
	r.result(ctx, err)
	r.offer(ctx, err)
	r.bringBack(ctx)
}

// offer delivers the result's patch, if it has one. end is how the loop ended.
func (r *repair) offer(ctx context.Context, end error) {
	if len(r.record.Result.Patch) > 0 {
		if failure := r.deliver(ctx, end); failure != nil {
			r.result(ctx, failure)
		}
	}
}
