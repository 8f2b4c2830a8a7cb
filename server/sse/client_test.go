package sse

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"
	"testing"

	"selfrepair/internal/testkit"
)

func TestMain(m *testing.M) {
	cleanUp := testkit.Isolate()
	code := m.Run()
	cleanUp()
	os.Exit(code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// project is one whose shell script does not parse. word tells it from others.
func project(dir, word string) map[string]string {
	return map[string]string{
		path.Join(dir, ".selfrepair.toml"): "[[check]]\ncommand = 'sh -n greet'\nstage = 'build'\n",
		path.Join(dir, "greet"):            "echo '" + word + "\n",
	}
}

func mend(word string) testkit.Reply { return testkit.Edit("greet", "echo '"+word, "echo '"+word+"'") }

type client struct {
	t    *testing.T
	url  string
	web  *http.Client
	stop func()
}

func serve(t *testing.T, o Options) *client {
	o.Token = "sesame"
	if o.MaxRuns == 0 {
		o.MaxRuns = 100
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, listener, o) }()
	c := &client{t, "http://" + listener.Addr().String(), &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}, sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})}
	t.Cleanup(c.stop)
	return c
}

// send makes a request with the token and some more headers, given as names and values in turn.
func (c *client) send(method, path, body string, headers ...string) *http.Response {
	r := must(http.NewRequest(method, c.url+path, strings.NewReader(body)))
	r.Header.Set("Authorization", "Bearer sesame")
	for i := 0; i < len(headers); i += 2 {
		if r.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	return must(c.web.Do(r))
}

func (c *client) object(status int, method, path, body string, headers ...string) map[string]any {
	c.t.Helper()
	r := c.send(method, path, body, headers...)
	defer func() { _ = r.Body.Close() }()
	data, object := must(io.ReadAll(r.Body)), map[string]any{}
	if err := json.Unmarshal(data, &object); err != nil || r.StatusCode != status {
		c.t.Errorf("%s %s %.100s: got %d %s, want %d", method, path, body, r.StatusCode, data, status)
	}
	return object
}

// begin starts a run without waiting for it, and returns its path.
func (c *client) begin(body string) string {
	c.t.Helper()
	id, _ := c.object(202, "POST", "/v1/repairs", body, "Prefer", "respond-async")["runId"].(string)
	return "/v1/repairs/" + id
}

type event struct{ id, kind, data string }

func (e event) object() (object map[string]any) {
	_ = json.Unmarshal([]byte(e.data), &object)
	return object
}

type stream struct {
	*http.Response
	lines *bufio.Reader
}

func (c *client) stream(method, path, body string, headers ...string) stream {
	r := c.send(method, path, body, append(headers, "Accept", "text/event-stream")...)
	c.t.Cleanup(func() { _ = r.Body.Close() })
	return streamOf(r)
}

func streamOf(r *http.Response) stream { return stream{r, bufio.NewReader(r.Body)} }

// until reads up to an event of a kind, or to the end. A comment is an event of the kind ":".
func (s stream) until(kind string) (events []event) {
	for e := (event{}); ; {
		line, err := s.lines.ReadString('\n')
		switch name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case err != nil:
			return events
		case line == "\n" && e.kind == kind:
			return append(events, e)
		case line == "\n" && e.kind != ":":
			events, e = append(events, e), event{}
		case name == "" && value != "":
			e.kind = ":"
		case name == "id":
			e.id = value
		case name == "event":
			e.kind = value
		case name == "data":
			e.data = value
		}
	}
}

func (s stream) rest() []event { return s.until("none") }

func expect(t *testing.T, object map[string]any, pairs ...any) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := object[pairs[i].(string)]; got != pairs[i+1] {
			t.Errorf("%s is %v, want %v, in %v", pairs[i], got, pairs[i+1], object)
		}
	}
}
