// Package recorder is the only writer of a run's record, its events and its spending.
package recorder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"selfrepair/internal/journal"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// maxWarnings is how many warnings a result has room for.
const maxWarnings = 20

// A Recorder follows one run, on the goroutine of that run.
type Recorder struct {
	journal journal.Journal
	record  *journal.Record
	redact  func(string) string
	events  func(run.Event)
	// unopened is why a stored run could not be resumed.
	unopened error

	// attended is set once a person waits for the run.
	attended       bool
	muted, resumed bool
	// attempting is set from the first request of an attempt to its end.
	attempting bool
	// standing is the build event for the start and the rules, which is sent once.
	standing  run.Build
	announced bool
	refusal   string
	// shown is the diff that a Running event last had.
	shown string
}

// New follows a run. Of record it needs the project, the task, the flags and whether a save started it.
// With an id too, it follows the stored run of that id further.
func New(runs journal.Journal, record journal.Record, redact func(string) string) *Recorder {
	r := &Recorder{journal: runs, record: &record, redact: redact, attended: !record.Background}
	if record.ID == "" {
		record.ID, record.Started, record.Attempts = uuid.Must(uuid.NewV7()).String(), time.Now(), []run.Attempt{}
	} else {
		r.unopened, r.resumed = r.resume(record.Task), true
	}
	r.record.State, r.record.Result.RunID = journal.Running, record.ID
	return r
}

// resume reads the stored run. Its task stays, but for what changes adds: a new intent, leave to edit
// tests, or a ban on the model. A run that had ended by itself gets its limits anew.
func (r *Recorder) resume(changes run.Task) error {
	record, err := r.journal.Read(r.record.ID)
	if err != nil {
		return err
	}
	if err := record.Resumable(); err != nil {
		return err
	}
	was := record.Result
	if record.State == journal.Finished && was.Outcome != run.Cancelled && was.Outcome != run.Error {
		record.Spent = journal.Spent{Attempts: was.Attempts, Tokens: was.Tokens.Total()}
	}
	record.Task.Intent = cmp.Or(changes.Intent, record.Task.Intent)
	record.Task.AllowTestEdits = record.Task.AllowTestEdits || changes.AllowTestEdits
	record.Task.NoModel = record.Task.NoModel || changes.NoModel
	record.Result, r.record = counts(was), record
	return nil
}

// counts returns a result with nothing but the id and the costs of another.
func counts(of run.Result) run.Result {
	return run.Result{RunID: of.RunID,
		Attempts: of.Attempts, CheckRuns: of.CheckRuns, ModelCalls: of.ModelCalls, Tokens: of.Tokens}
}

// RunID names the run.
func (r *Recorder) RunID() string { return r.record.ID }

// Task is what the run was asked for.
func (r *Recorder) Task() run.Task { return r.record.Task }

// Background reports whether nobody is waiting for the run.
func (r *Recorder) Background() bool { return !r.attended }

// Resumed reports whether a person has asked for the run to go on.
func (r *Recorder) Resumed() bool { return r.resumed }

// Attend notes that a person now waits for the run.
func (r *Recorder) Attend() { r.attended = true }

// WantTests makes the checks that wait to be asked for part of the goal.
func (r *Recorder) WantTests() { r.record.Task.Goal.Quick = false }

// Open marks the run as running, and sends its events to events, which may be nil. Its caller must call finish.
func (r *Recorder) Open(events func(run.Event)) (finish func(), err error) {
	r.events = events
	done := func() {
		if events != nil {
			events(run.Done{Result: journal.RedactWords(r.record.Result, r.redact), Success: r.record.Result.Success()})
		}
	}
	if r.unopened != nil {
		return done, r.unopened
	}
	release, err := r.journal.Hold(r.record.ID)
	if err != nil {
		return done, fmt.Errorf("cannot record the run: %w", err)
	}
	return func() {
		r.record.State = journal.Finished
		r.Checkpoint()
		release()
		done()
	}, nil
}

func (r *Recorder) emit(e run.Event) {
	if r.events != nil {
		r.events(e)
	}
}

// Checkpoint saves the record, without secrets. A run that cannot be recorded is still worth finishing.
func (r *Recorder) Checkpoint() {
	// Every failing save starts a run, and those would crowd out the records worth keeping.
	if r.Background() && r.record.Result.Tokens.Total() == 0 {
		return
	}
	if err := r.journal.Save(r.record.Redacted(r.redact)); err != nil {
		r.Warn("the run could not be recorded, so it cannot be resumed or undone: " + err.Error())
	}
}

// Enter announces a phase, and checkpoints the run.
func (r *Recorder) Enter(phase string) {
	if r.muted {
		return
	}
	// A run that checks its start again has left the attempt that was under way.
	r.attempting = r.attempting && phase != run.Checking
	attempt := len(r.record.Attempts)
	if r.attempting {
		attempt++
	}
	r.record.Steps = append(r.record.Steps, journal.Step{Time: time.Now(), Attempt: attempt, Phase: phase})
	r.Checkpoint()
	r.emit(run.Phase{Phase: phase, Attempt: attempt})
}

// Running tells of a slow check, and shows its patch once.
func (r *Recorder) Running(e run.Running) {
	if r.muted {
		return
	}
	if e.Diff == r.shown {
		e.Diff = ""
	} else {
		r.shown, e.Diff = e.Diff, r.redact(lines.Clip(e.Diff, 64<<10))
	}
	r.emit(e)
}

// Mute holds back further phases until unmute is called.
func (r *Recorder) Mute() (unmute func()) {
	r.muted = true
	return func() { r.muted = false }
}

// Note adds to what the record says of the current step.
func (r *Recorder) Note(format string, args ...any) {
	step := &r.record.Steps[len(r.record.Steps)-1]
	step.Note = strings.TrimSpace(step.Note + "\n" + r.redact(fmt.Sprintf(format, args...)))
}

// Warn adds to the result's warnings.
func (r *Recorder) Warn(text string) {
	if warnings := &r.record.Result.Warnings; !slices.Contains(*warnings, text) && len(*warnings) < maxWarnings {
		*warnings = append(*warnings, text)
	}
}

// Refused notes why a patch was refused.
func (r *Recorder) Refused(why error) { r.refusal = why.Error() }

// Refusal is the latest reason that Refused was given, or "".
func (r *Recorder) Refusal() string { return r.refusal }

// CountCheck counts one pass of the checks.
func (r *Recorder) CountCheck() { r.record.Result.CheckRuns++ }

// Stand says where the run stands before the model is asked.
func (r *Recorder) Stand(solved bool, message string) {
	r.standing = run.Build{Success: solved, Message: r.redact(message)}
}

// Announce sends the build event for where the run stands, unless it has been sent.
func (r *Recorder) Announce() {
	if !r.announced {
		r.announced = true
		r.emit(r.standing)
	}
}

// Start stores the output of the checks that fail on the user's files.
func (r *Recorder) Start(report *problem.Report) { r.record.Log = r.failedLogs(report) }

func (r *Recorder) failedLogs(report *problem.Report) string {
	var logs strings.Builder
	for _, c := range report.Checks {
		if c.Status == problem.Failed {
			logs.WriteString("$ " + c.Name + "\n" + lines.Clip(c.Log, 64<<10))
		}
	}
	return r.redact(logs.String())
}

// SetBest stores the best patch so far, with what best says of it.
func (r *Recorder) SetBest(p patch.Patch, best journal.Best) {
	best.Diff, best.Patch = r.redact(p.Diff()), p.Seal()
	r.record.Best = &best
}

// Best is the patch that was last kept, perhaps before a resume, or nil.
func (r *Recorder) Best() *journal.Best { return r.record.Best }

// Drafted returns the files that a run which generates code has written, and the tests in each that have passed.
func (r *Recorder) Drafted() (files []string, passed map[string][]string) {
	return r.record.Drafted, r.record.Passed
}

// SetDrafted stores what Drafted returns.
func (r *Recorder) SetDrafted(files []string, passed map[string][]string) {
	r.record.Drafted, r.record.Passed = files, passed
}

// Result is the result so far.
func (r *Recorder) Result() run.Result { return r.record.Result }

// End sets the result. fill gets one that has only the run's id, costs and warnings.
func (r *Recorder) End(fill func(*run.Result)) {
	result := counts(r.record.Result)
	result.Warnings = r.record.Result.Warnings
	fill(&result)
	r.record.Result = result
}

// Applied notes that the result's patch is now in the user's files, with the folders that it made.
func (r *Recorder) Applied(folders []string) {
	r.record.Folders, r.record.Unconfirmed, r.record.Undone = folders, nil, false
	r.record.Result.Applied, r.record.Undo = true, r.record.Result.Patch.Inverse().Seal()
	r.Checkpoint()
}

// Copied notes the artifacts that are now in the project.
func (r *Recorder) Copied(artifacts []string) { r.record.Result.Artifacts = artifacts }
