package sse

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"selfrepair/agent"
	"selfrepair/internal/journal"
	"selfrepair/internal/run"
)

// A job is a run from its admission to its end. The run only ever appends to its
// events, so no reader can hold it up.
type job struct {
	// id is set before started is closed, and done before ended is.
	id   string
	done run.Done

	started, turn, ended chan struct{}
	cancel               context.CancelFunc

	mu     sync.Mutex // guards what follows
	events []journal.Event
	// news is closed by the next event.
	news chan struct{}
}

func (j *job) add(e journal.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events = append(j.events, e)
	close(j.news)
	j.news = make(chan struct{})
}

// after returns the events that follow the first n, and a channel that tells of more.
func (j *job) after(n int) ([]journal.Event, <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.events[min(n, len(j.events)):], j.news
}

func (j *job) waiting() bool {
	select {
	case <-j.turn:
		return false
	default:
		return true
	}
}

// start puts a run in its project's line, and returns once it is on record.
func (s *server) start(project *agent.Project, request agent.Request, host agent.Host) (*job, error) {
	ctx, cancel := context.WithCancel(s.ctx)
	j := &job{started: make(chan struct{}), turn: make(chan struct{}), ended: make(chan struct{}), news: make(chan struct{}), cancel: cancel}
	j.id = request.Resume
	if err := s.enter(j, project.Root()); err != nil {
		cancel()
		return nil, err
	}
	var stream *journal.Stream
	host.Started = func(id string) {
		stream = s.journal.NewStream(id)
		if request.Resume == "" {
			s.mu.Lock()
			j.id, s.live[id] = id, j
			s.mu.Unlock()
		}
		close(j.started)
	}
	host.Turn = func(ctx context.Context) error {
		select {
		case <-j.turn:
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	host.Events = func(e run.Event) {
		if done, last := e.(run.Done); last {
			j.done = done
		} else {
			stored := journal.Stored(e)
			stream.Add(stored)
			j.add(stored)
		}
	}
	go func() {
		defer s.work.Done()
		defer cancel()
		result := project.Repair(ctx, request, host)
		stream.Close()
		// Whoever hears of the end finds the run finished, and its place free.
		s.leave(j, project.Root())
		j.add(journal.Stored(j.done))
		close(j.ended)
		if s.Ended != nil {
			s.Ended(project.Root(), result)
		}
	}()
	<-j.started
	return j, nil
}

func (s *server) enter(j *job, root string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.stopping:
		return refuse(http.StatusServiceUnavailable, "the server is stopping")
	case s.live[j.id] != nil:
		return refuse(http.StatusConflict, "run %s is still going", j.id)
	case s.admitted >= s.MaxRuns:
		return refuse(http.StatusTooManyRequests, "%d runs are going or waiting, which is the limit (--max-runs); try again later", s.admitted)
	case j.id != "":
		s.live[j.id] = j
	}
	if s.lines[root] = append(s.lines[root], j); len(s.lines[root]) == 1 {
		close(j.turn)
	}
	s.admitted++
	s.work.Add(1)
	return nil
}

func (s *server) leave(j *job, root string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	line := slices.DeleteFunc(s.lines[root], func(other *job) bool { return other == j })
	if s.lines[root] = line; len(line) == 0 {
		delete(s.lines, root)
	} else if line[0].waiting() {
		close(line[0].turn)
	}
	delete(s.live, j.id)
	s.admitted--
}

func (s *server) job(id string) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.live[id]
}

// stop admits no more runs, and cancels those that have not begun.
func (s *server) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopping = true
	for _, line := range s.lines {
		for _, j := range line[1:] {
			j.cancel()
		}
	}
}
