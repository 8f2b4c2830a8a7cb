package sse

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"selfrepair/agent"
	"selfrepair/internal/journal"
	"selfrepair/internal/run"
)

// maxBody bounds a request, of which the error log is the large part.
const maxBody = 1 << 20

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, handle func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				fail(w, err)
			}
		})
	}
	route("POST /v1/repairs", s.post)
	route("GET /v1/repairs/{id}", s.get)
	route("GET /v1/repairs/{id}/events", s.events)
	route("DELETE /v1/repairs/{id}", s.cancel)
	return mux
}

// An order is all that a request can say about a run.
type order struct {
	Dir      string `json:"dir"`
	DryRun   bool   `json:"dryRun"`
	Intent   string `json:"intent"`
	ErrorLog string `json:"errorLog"`
	Since    string `json:"since"`
	Accept   bool   `json:"accept"`
	Resume   string `json:"resume"`
}

func readOrder(w http.ResponseWriter, r *http.Request) (o order, err error) {
	// The deadline is for the body alone: one that passed during the run would end the request's context.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(patience))
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return o, refuse(http.StatusRequestEntityTooLarge, "the body has more than %d MB; send only the part of the log with the errors", maxBody>>20)
	} else if err != nil {
		return o, refuse(http.StatusBadRequest, "the body could not be read: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{})
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(strings.TrimSpace(string(data)), "{}")))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&o); err == nil && decoder.More() {
		err = errors.New("more follows the object")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = errors.New(cmp.Or(wrong.Field, "it") + " cannot be a JSON " + wrong.Value)
	}
	if err != nil {
		return o, refuse(http.StatusBadRequest, "the body must be a JSON object with dir, dryRun, intent, errorLog, since, accept or resume (%s); commands and settings come only from how the server was started",
			strings.TrimPrefix(err.Error(), "json: "))
	}
	return o, nil
}

// prepare turns an order into a request for a project.
func (s *server) prepare(o order) (*agent.Project, agent.Request, error) {
	request := agent.Request{Task: s.Task, Artifacts: s.Artifacts}
	if o.Resume == "" {
		request.Intent, request.Since = cmp.Or(o.Intent, s.Task.Intent), cmp.Or(o.Since, s.Task.Since)
		request.Goal.Log = strings.TrimSpace(o.ErrorLog)
		project, err := s.open(o.Dir)
		return project, request, err
	}
	record, err := s.record(o.Resume)
	if err != nil {
		return nil, request, err
	}
	if err := record.Resumable(); err != nil {
		return nil, request, refusal{http.StatusConflict, err}
	}
	if o.ErrorLog != "" || o.Since != "" {
		return nil, request, refuse(http.StatusBadRequest, "a resumed run keeps its goal and its baseline; leave out errorLog and since, or start another run")
	}
	request.Resume, request.Task = record.ID, run.Task{Intent: o.Intent, NoModel: s.Task.NoModel}
	project, err := s.openAt(record.Project, record.Task.Generate != nil)
	return project, request, err
}

func (s *server) post(w http.ResponseWriter, r *http.Request) error {
	o, err := readOrder(w, r)
	if err != nil {
		return err
	}
	project, request, err := s.prepare(o)
	if err != nil {
		return err
	}
	var host agent.Host
	if !o.DryRun && !s.DryRun {
		host = project.OnDisk(o.Accept || s.Accept)
	}
	j, err := s.start(project, request, host)
	if err != nil {
		return err
	}
	w.Header().Set("Location", "/v1/repairs/"+j.id)
	w.Header().Set("X-Run-Id", j.id)
	switch says := func(header, word string) bool {
		return strings.Contains(strings.ToLower(strings.Join(r.Header.Values(header), ",")), word)
	}; {
	case says("Accept", "text/event-stream"):
		follow(w, r, j, 0)
	case says("Prefer", "respond-async"):
		answer(w, http.StatusAccepted, s.status(j, &journal.Record{State: journal.Running, Result: run.Result{RunID: j.id}}))
	default:
		answerAtEnd(w, r, j)
	}
	return nil
}

// A status is a run's result so far, and where it stands.
type status struct {
	run.Done
	State string `json:"state"`
}

func (s *server) status(j *job, record *journal.Record) status {
	if j != nil && record.State == journal.Running && j.waiting() {
		return status{record.Ending(), "queued"}
	}
	return status{record.Ending(), record.State}
}

func answerAtEnd(w http.ResponseWriter, r *http.Request, j *job) {
	select {
	case <-j.ended:
		answer(w, http.StatusOK, status{j.done, journal.Finished})
	case <-r.Context().Done():
	}
}

// record returns the record of a run in one of the server's folders.
func (s *server) record(id string) (*journal.Record, error) {
	record, err := s.journal.Read(id)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !s.covers(record.Project) {
		return nil, refuse(http.StatusNotFound, "there is no run %q; only the newest are kept", id)
	}
	return record, err
}

func (s *server) get(w http.ResponseWriter, r *http.Request) error {
	record, err := s.record(r.PathValue("id"))
	if err == nil {
		answer(w, http.StatusOK, s.status(s.job(record.ID), record))
	}
	return err
}

// ended returns the record of a run that this server has no job for.
func (s *server) ended(id string) (*journal.Record, error) {
	record, err := s.record(id)
	if err == nil && record.State == journal.Running {
		return nil, refuse(http.StatusConflict, "run %s is going in another process", id)
	}
	return record, err
}

func (s *server) cancel(w http.ResponseWriter, r *http.Request) error {
	if j := s.job(r.PathValue("id")); j != nil {
		j.cancel()
		answerAtEnd(w, r, j)
		return nil
	}
	record, err := s.ended(r.PathValue("id"))
	if err == nil {
		answer(w, http.StatusOK, s.status(nil, record))
	}
	return err
}
