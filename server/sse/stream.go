package sse

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"selfrepair/internal/journal"
	"selfrepair/internal/run"
)

// patience is how long a client may take to send its request, or to take in one write.
const patience = 30 * time.Second

// heartbeat is the longest silence on a stream, which proxies take for a dead one.
var heartbeat = 10 * time.Second

// events replays a run's stream after the event that the client last had, and follows it to its end.
func (s *server) events(w http.ResponseWriter, r *http.Request) error {
	had, err := strconv.Atoi(cmp.Or(strings.TrimSpace(r.Header.Get("Last-Event-ID")), "0"))
	if err != nil || had < 0 {
		return refuse(http.StatusBadRequest, "Last-Event-ID must be the id of an event, which is a number")
	}
	if j := s.job(r.PathValue("id")); j != nil {
		if all, _ := j.after(0); had > len(all) {
			had = 0 // an id from before the run was resumed
		}
		follow(w, r, j, had)
		return nil
	}
	record, err := s.ended(r.PathValue("id"))
	if err != nil {
		return err
	}
	all, err := s.journal.Replay(record)
	if err != nil {
		return err
	}
	if had == len(all) {
		w.WriteHeader(http.StatusNoContent) // which tells a browser not to connect again
		return nil
	}
	// A client may have heard more than could be stored, and still lacks `done`.
	follow(w, r, &job{events: all}, min(had, len(all)-1))
	return nil
}

// follow sends a job's events after the first n, until `done` or until the client has gone. Ids count from 1.
func follow(w http.ResponseWriter, r *http.Request, j *job, n int) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w)
	send := func(text string) bool {
		_ = control.SetWriteDeadline(time.Now().Add(patience))
		_, err := io.WriteString(w, text)
		return err == nil && control.Flush() == nil
	}
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for open := send(""); open; {
		events, news := j.after(n)
		for _, e := range events {
			if n++; !send(frame(n, e)) || e.Kind == (run.Done{}).Kind() {
				return
			}
		}
		select {
		case <-news:
		case <-beat.C:
			open = send(": heartbeat\n\n")
		case <-r.Context().Done():
			return
		}
	}
}

func frame(id int, e journal.Event) string {
	return fmt.Sprintf("id: %d\nevent: %s\ndata: %s\n\n", id, e.Kind, e.Data)
}
