// Package sse offers repairs over HTTP, with server-sent events. It holds no
// repair logic: it admits requests, has runs wait their turn, and relays what they say.
package sse

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/internal/journal"
	"selfrepair/internal/run"
)

// Options are what the server is started with. No request can change them.
type Options struct {
	// Folders hold all of the projects that may be repaired. They are absolute, and without links.
	Folders []string
	// Token is the bearer token. It must not be empty.
	Token string
	// Hosts and Origins are accepted beside the server's own.
	Hosts, Origins []string
	// Project and Task are the start of every run's.
	Project agent.Options
	Task    run.Task
	// DryRun and Accept hold for every run. Artifacts has a success copy the checks' artifacts back.
	DryRun, Accept, Artifacts bool
	// MaxRuns is how many runs may be going or waiting at one time.
	MaxRuns int
	// Grace is how long runs may go on once the server is told to stop. They can be resumed after that.
	Grace time.Duration
	// Ended, when set, is told of each run that ends. It may be called concurrently.
	Ended func(project string, result run.Result)
}

type server struct {
	Options
	journal journal.Journal
	keeper  agent.Keeper
	// ctx is that of the runs, which outlive the requests that start them.
	ctx  context.Context
	work sync.WaitGroup

	mu sync.Mutex // guards what follows
	// lines has each project's runs in turn, and live the same runs by id.
	lines    map[string][]*job
	live     map[string]*job
	admitted int
	stopping bool
}

// Serve answers on a listener until ctx ends, and returns once every run and every stream has.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	dirs, err := config.UserDirs()
	if err != nil {
		return err
	} else if options.Token == "" {
		return errors.New("the token is empty")
	}
	runs, cancelRuns := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelRuns()
	s := &server{Options: options, journal: journal.In(dirs.State), ctx: runs, lines: map[string][]*job{}, live: map[string]*job{}}
	for _, folder := range s.Folders {
		_, _ = s.open(folder) // so that there are good settings to keep; a request gets any error
	}
	web := &http.Server{Handler: s.admit(s.routes()), ReadHeaderTimeout: patience, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	s.stop()
	defer time.AfterFunc(options.Grace, cancelRuns).Stop()
	s.work.Wait()
	// The streams have only `done` left to send.
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = web.Shutdown(last)
	return errors.Join(err, web.Close())
}

// A refusal is an error with the status that it is answered with.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

func answer(w http.ResponseWriter, status int, value any) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(patience))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client has gone
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	}
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	answer(w, status, map[string]string{"error": err.Error()})
}
