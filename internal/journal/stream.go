package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"selfrepair/internal/run"
)

// streamVersion is the format of a stream's file: a line with the version, then a line for each Event.
const streamVersion = 1

// An Event is one item of a stored stream. The last, `done`, is never stored: the record has it.
type Event struct {
	Kind string          `json:"event"`
	Data json.RawMessage `json:"data"`
}

// sound reports whether an event that was read can be sent as one, and does not end the stream.
func (e Event) sound() bool {
	return e.Kind != "" && e.Kind != (run.Done{}).Kind() && len(e.Data) > 0 && !strings.ContainsAny(e.Kind+string(e.Data), "\r\n")
}

// Stored returns an event in the form in which it is stored and sent.
func Stored(e run.Event) Event {
	data, _ := json.Marshal(e) // events are plain values
	return Event{e.Kind(), data}
}

func (j Journal) streamPath(id string) string { return filepath.Join(j.dir, id+".events") }

// A Stream stores the events of a run, so that they can be replayed after it.
type Stream struct{ file *os.File }

// NewStream begins a run's stream anew. One that cannot be written only makes a replay shorter.
func (j Journal) NewStream(id string) *Stream {
	file, _ := os.OpenFile(j.streamPath(id), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	s := &Stream{file}
	s.line(map[string]int{"version": streamVersion})
	return s
}

// Add stores an event. After one failure it stores no more, so that no event has another's place.
func (s *Stream) Add(e Event) { s.line(e) }

func (s *Stream) line(value any) {
	if s.file != nil && json.NewEncoder(s.file).Encode(value) != nil {
		s.Close()
	}
}

// Close ends the stream.
func (s *Stream) Close() {
	if s.file != nil {
		_ = s.file.Close()
		s.file = nil
	}
}

// Replay returns the events of a run that has ended: those that were stored, up
// to any line that a crash tore or that is damaged, and then `done`.
func (j Journal) Replay(r *Record) (events []Event, err error) {
	file, err := os.Open(j.streamPath(r.ID))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err == nil {
		defer func() { _ = file.Close() }()
		decoder := json.NewDecoder(bufio.NewReader(file))
		var head struct{ Version int }
		if decoder.Decode(&head) == nil && head.Version > streamVersion {
			return nil, fmt.Errorf("the events of run %s were stored by a newer selfrepair (format %d); upgrade this one", r.ID, head.Version)
		}
		for e := (Event{}); decoder.Decode(&e) == nil && e.sound(); e = (Event{}) {
			events = append(events, e)
		}
	}
	return append(events, Stored(r.Ending())), nil
}

// Ending is the run's result so far. That of one which was cut off reads as a cancelled one's.
func (r *Record) Ending() run.Done {
	result := r.Result
	if r.State != Finished {
		blank := run.Failure(errors.New("not finished yet"), false)
		result.Summary, result.Checks, result.Doubts, result.Remaining = blank.Summary, blank.Checks, blank.Doubts, blank.Remaining
	}
	if r.State == Interrupted && !result.Applied {
		result.Outcome, result.Summary = run.Cancelled, run.SummaryPrefix+"interrupted before it ended"
		result.Advice = "To go on from where it stopped: selfrepair runs resume " + r.ID
	} else if r.State == Interrupted {
		result = r.Result
	}
	return run.Done{Result: result, Success: result.Success()}
}
