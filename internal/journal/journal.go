// Package journal stores a record of each run, so that it can be shown, resumed and undone.
package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"selfrepair/internal/patch"
	"selfrepair/internal/run"
	"selfrepair/internal/safefile"
)

// Version is the format of a Record. A later format must keep reading this one.
const Version = 1

// The newest records are kept, up to both limits.
const (
	maxRecords = 200
	maxBytes   = 100 << 20
)

// The states of a record. Interrupted is never stored: it is a running record that no process holds.
const (
	Running     = "running"
	Finished    = "finished"
	Interrupted = "interrupted"
)

// A Record is a run as of its latest step.
type Record struct {
	Version int       `json:"version"`
	ID      string    `json:"runId"`
	Project string    `json:"project"`
	Started time.Time `json:"started"`
	State   string    `json:"state"`
	Task    run.Task  `json:"task"`
	// Background is set for a run that a save started.
	Background bool `json:"background,omitempty"`
	// Flags are the settings that the command line gave.
	Flags map[string]any `json:"flags,omitempty"`

	Steps []Step `json:"steps"`
	// Log is the output of the checks that failed at the start.
	Log      string        `json:"log,omitempty"`
	Attempts []run.Attempt `json:"attempts"`
	// Replies are those of the attempt under way. They are paid for, and a resumed run uses them.
	Replies []string `json:"replies,omitempty"`
	Best    *Best    `json:"best,omitempty"`
	// Drafted are the files that a run which generates code has written, and Passed the tests in each that have passed.
	Drafted []string            `json:"drafted,omitempty"`
	Passed  map[string][]string `json:"passed,omitempty"`
	// OldFailures name the problems from before the change that the model was, or was not again, asked about.
	OldFailures []string `json:"oldFailures,omitempty"`
	// Result has no outcome until the run ends. Its counts are always current.
	Result run.Result `json:"result"`

	// Spent is what the run had used up when it was last given new limits by a resume.
	Spent Spent `json:"spent,omitzero"`

	// Undo reverts the patch, once that has been applied.
	Undo   patch.Sealed `json:"undo,omitempty"`
	Undone bool         `json:"undone,omitempty"`
	// Unconfirmed reverts the files that were on their way to an editor when the process ended. Each may have arrived.
	Unconfirmed patch.Sealed `json:"unconfirmed,omitempty"`
	// Folders are those that the patch made, each before its parent.
	Folders []string `json:"folders,omitempty"`
}

// Spent counts attempts and tokens.
type Spent struct {
	Attempts int `json:"attempts"`
	Tokens   int `json:"tokens"`
}

// A Step is one stage on a run's path.
type Step struct {
	Time    time.Time `json:"time"`
	Attempt int       `json:"attempt"`
	Phase   string    `json:"phase"`
	Note    string    `json:"note,omitempty"`
}

// Best is the best verified patch so far.
type Best struct {
	Diff    string       `json:"diff"`
	Patch   patch.Sealed `json:"patch,omitempty"`
	Titles  []string     `json:"titles"`
	Doubts  []string     `json:"doubts,omitempty"`
	ByRules bool         `json:"byRules"`
	// Files names the content of the project that it was verified on.
	Files string `json:"files,omitempty"`
}

// A Journal is the folder of records.
type Journal struct{ dir string }

// In returns the journal under the user's state folder.
func In(state string) Journal { return Journal{filepath.Join(state, "runs")} }

func (j Journal) path(id string) string { return filepath.Join(j.dir, id+".json") }

// Hold marks a run as running until release is called or the process ends.
func (j Journal) Hold(id string) (release func(), err error) {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(j.path(id) + ".lock")
	ctx, cancel := context.WithTimeout(context.Background(), time.Second) // a reader holds it for an instant
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); ctx.Err() != nil && err != nil {
		return nil, fmt.Errorf("run %s is still going", id)
	} else if err != nil {
		return nil, err
	}
	return func() {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
		j.prune()
	}, nil
}

func (j Journal) held(id string) bool {
	lock := flock.New(j.path(id)+".lock", flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Unlock()
	return err == nil && !free
}

// Save writes a record.
func (j Journal) Save(r *Record) error {
	r.Version = Version
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return safefile.Write(j.path(r.ID), data)
}

// ids lists the records, newest first: a UUIDv7 sorts by time.
func (j Journal) ids() []string {
	entries, _ := os.ReadDir(j.dir)
	var ids []string
	for _, e := range slices.Backward(entries) {
		if id, ok := strings.CutSuffix(e.Name(), ".json"); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// Load reads the record with an id, or with the only id that starts or ends so.
func (j Journal) Load(id string) (*Record, error) {
	found := slices.DeleteFunc(j.ids(), func(full string) bool { return !strings.HasPrefix(full, id) && !strings.HasSuffix(full, id) })
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("there is no run %q; `selfrepair runs list` shows those that are kept", id)
	case 1:
		return j.Read(found[0])
	}
	return nil, fmt.Errorf("%d runs match %q; give more of the id", len(found), id)
}

// Read returns the record with exactly this id. The error for one that is not there is fs.ErrNotExist.
func (j Journal) Read(id string) (*Record, error) {
	if !filepath.IsLocal(id) || strings.ContainsAny(id, "/\\\x00") || len(id) > 100 {
		return nil, fs.ErrNotExist
	}
	running := j.held(id)
	data, err := os.ReadFile(j.path(id))
	if err != nil {
		return nil, err
	}
	r := new(Record)
	err = json.Unmarshal(data, r)
	switch {
	case r.Version > Version:
		return nil, fmt.Errorf("run %s was recorded by a newer selfrepair (format %d); upgrade this one", id, r.Version)
	case err != nil || r.ID != id:
		return nil, fmt.Errorf("the record %s is damaged; delete it", j.path(id))
	case r.State == Running && !running:
		r.State = Interrupted
	}
	return r, nil
}

// List returns the records that match, newest first and at most limit. It also
// returns an error for each record that it cannot read.
func (j Journal) List(limit int, match func(*Record) bool) (records []*Record, unreadable []error) {
	for _, id := range j.ids() {
		if len(records) == limit {
			break
		}
		r, err := j.Read(id)
		if err == nil && match(r) {
			records = append(records, r)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			unreadable = append(unreadable, err)
		}
	}
	return records, unreadable
}

func (j Journal) prune() {
	var size int64
	for i, id := range j.ids() {
		for _, file := range []string{j.path(id), j.streamPath(id)} {
			if info, err := os.Stat(file); err == nil {
				size += info.Size()
			}
		}
		if (i >= maxRecords || i > 0 && size > maxBytes) && !j.held(id) {
			_ = os.Remove(j.streamPath(id))
			_ = os.Remove(j.path(id))
			_ = os.Remove(j.path(id) + ".lock")
		}
	}
}

// Resumable says why the run cannot be resumed, or returns nil.
func (r *Record) Resumable() error {
	if r.State == Running {
		return fmt.Errorf("run %s is still going", r.ID)
	} else if r.Result.Applied {
		return fmt.Errorf("run %s was applied, so there is nothing to resume; start another", r.ID)
	}
	return nil
}

// Undoable reports whether the run changed files, and has not been undone.
func (r *Record) Undoable() bool { return len(r.Undo)+len(r.Unconfirmed) > 0 && !r.Undone }
