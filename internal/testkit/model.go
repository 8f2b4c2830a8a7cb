package testkit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// A Reply is one answer of a scripted model.
type Reply struct {
	Text string
	// Thinking is streamed before Text, as a reasoning model's is.
	Thinking string
	// Finish is the reason for stopping, if not the normal one.
	Finish string
	// Input and Output are the reported token counts, if any.
	Input, Output int
	// Hold sends the start of Text and then waits for Release.
	Hold bool
	// With a Status, Text is the whole body, sent as it is with the Header.
	Status int
	Header map[string]string
}

// Edit returns a reply that replaces some lines of a file.
func Edit(path, search, replace string) Reply {
	return Reply{Text: fmt.Sprintf("{\"summary\": \"mend %s\"}\n\n%s\n<<<<<<< SEARCH\n%s\n=======\n%s\n>>>>>>> REPLACE\n", path, path, search, replace)}
}

// Held returns the reply with Hold set.
func (r Reply) Held() Reply {
	r.Hold = true
	return r
}

// A Request is what a scripted model was sent.
type Request struct {
	Path   string
	Query  string
	Header http.Header
	Body   string
	// Text is all of its messages, the system's included.
	Text string
	// MaxTokens is its limit on the reply, under whichever name.
	MaxTokens int
}

// A Model is a scripted model behind real HTTP. It speaks OpenAI's protocols at /v1/chat/completions,
// /v1/responses and Azure's paths for them, and Anthropic's at /v1/messages. Tests in other processes
// steer it with POST /script (a JSON list of replies, which replaces those
// left), GET /held, POST /release and GET /requests.
type Model struct {
	URL string
	// Holding receives a value when a held reply has begun.
	Holding chan struct{}

	server  *httptest.Server
	release chan struct{}

	mu       sync.Mutex // guards what follows
	replies  []Reply
	requests []Request
	respond  func(Request) Reply
}

// Respond has the model answer by a function instead of in order, for requests whose order is not known.
func (m *Model) Respond(with func(Request) Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.respond = with
}

// Use names the model in the environment, for the length of a test.
func (m *Model) Use(t testing.TB) *Model {
	t.Setenv("SELFREPAIR_BASE_URL", m.URL+"/v1")
	t.Setenv("SELFREPAIR_MODEL", "scripted")
	t.Cleanup(m.Close)
	return m
}

// Forget drops the requests so far, for a test that measures memory.
func (m *Model) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = nil
}

// StartModel serves the replies in order, on loopback. The caller must Close it.
func StartModel(replies ...Reply) *Model {
	m := &Model{replies: replies, Holding: make(chan struct{}, 100), release: make(chan struct{}, 100)}
	mux := http.NewServeMux()
	for _, path := range []string{
		"/v1/chat/completions", "/v1/responses", "/v1/messages", "/openai/v1/chat/completions",
		"/openai/v1/responses", "/openai/responses", "/openai/deployments/{name}/chat/completions",
	} {
		mux.HandleFunc("POST "+path, m.answer)
	}
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"data": [{"id": "scripted"}, {"id": "listed"}]}`)
	})
	mux.HandleFunc("POST /release", func(http.ResponseWriter, *http.Request) { m.Release() })
	mux.HandleFunc("GET /requests", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(m.Requests()) })
	mux.HandleFunc("GET /held", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-m.Holding:
		case <-r.Context().Done():
		}
	})
	mux.HandleFunc("POST /script", func(w http.ResponseWriter, r *http.Request) {
		var replies []Reply
		if err := json.NewDecoder(r.Body).Decode(&replies); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.replies = replies
	})
	m.server = httptest.NewServer(mux)
	m.URL = m.server.URL
	return m
}

// Close stops the server.
func (m *Model) Close() {
	m.server.CloseClientConnections()
	m.server.Close()
}

// Release lets one held reply finish.
func (m *Model) Release() { m.release <- struct{}{} }

// Requests returns what the model has been sent so far.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append([]Request{}, m.requests...)
}

func (m *Model) next(r *http.Request) Reply {
	body, _ := io.ReadAll(r.Body)
	var sent struct {
		System, Instructions string
		Messages, Input      []struct{ Content string }
		MaxTokens            int `json:"max_tokens"`
		MaxCompletion        int `json:"max_completion_tokens"`
		MaxOutput            int `json:"max_output_tokens"`
	}
	_ = json.Unmarshal(body, &sent)
	request := Request{Path: r.URL.Path, Query: r.URL.RawQuery, Header: r.Header, Body: string(body),
		Text: sent.System + sent.Instructions, MaxTokens: cmp.Or(sent.MaxTokens, sent.MaxCompletion, sent.MaxOutput)}
	for _, message := range append(sent.Messages, sent.Input...) {
		request.Text += "\n" + message.Content
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	if m.respond != nil {
		return m.respond(request)
	} else if len(m.replies) == 0 {
		return Reply{Status: http.StatusBadRequest, Text: `{"error": {"message": "the script has no more replies"}}`}
	}
	reply := m.replies[0]
	m.replies = m.replies[1:]
	return reply
}

func (m *Model) answer(w http.ResponseWriter, r *http.Request) {
	reply := m.next(r)
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	if reply.Status != 0 {
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, reply.Text)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(format string, args ...any) {
		_, _ = fmt.Fprintf(w, format+"\n\n", args...)
		w.(http.Flusher).Flush()
	}
	delta := `data: {"choices":[{"index":0,"delta":{"content":%s}}]}`
	thought := `data: {"choices":[{"index":0,"delta":{"reasoning_content":%s}}]}`
	end := fmt.Sprintf(`data: {"choices":[{"index":0,"delta":{},"finish_reason":%s}]}`+"\n\n"+
		`data: {"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`+"\n\ndata: [DONE]",
		strconv.Quote(cmp.Or(reply.Finish, "stop")), reply.Input, reply.Output)
	if strings.HasSuffix(r.URL.Path, "/messages") {
		send("event: message_start\n"+`data: {"type":"message_start","message":{"usage":{"input_tokens":%d,"output_tokens":0}}}`, reply.Input)
		send("event: ping\n" + `data: {"type":"ping"}`)
		delta = "event: content_block_delta\n" + `data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%s}}`
		thought = "event: content_block_delta\n" +
			`data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":%s}}`
		end = fmt.Sprintf("event: message_delta\n"+`data: {"type":"message_delta","delta":{"stop_reason":%s},"usage":{"output_tokens":%d}}`+
			"\n\nevent: message_stop\n"+`data: {"type":"message_stop"}`, strconv.Quote(cmp.Or(reply.Finish, "end_turn")), reply.Output)
	}
	if strings.HasSuffix(r.URL.Path, "/responses") {
		send("%s", responsesEvent("created", `"response":{"status":"in_progress","error":null,"usage":null}`))
		delta = responsesEvent("output_text.delta", `"delta":%s`)
		thought = responsesEvent("reasoning_summary_text.delta", `"delta":%s`)
		status, details := "completed", "null"
		if reply.Finish != "" {
			status, details = "incomplete", fmt.Sprintf(`{"reason":%q}`, reply.Finish)
		}
		end = responsesEvent(status, fmt.Sprintf(`"response":{"status":%q,"error":null,"incomplete_details":%s,`+
			`"usage":{"input_tokens":%d,"output_tokens":%d}}`, status, details, reply.Input, reply.Output))
	}
	if reply.Thinking != "" {
		text, _ := json.Marshal(reply.Thinking)
		send(thought, text)
	}
	for piece := range slices.Chunk([]rune(reply.Text), 24) {
		text, _ := json.Marshal(string(piece))
		if send(delta, text); reply.Hold {
			reply.Hold = false
			m.Holding <- struct{}{}
			select {
			case <-m.release:
			case <-r.Context().Done():
				return
			}
		}
	}
	send("%s", end)
}

func responsesEvent(kind, fields string) string {
	return fmt.Sprintf("event: response.%s\n"+`data: {"type":"response.%[1]s",%s}`, kind, fields)
}
