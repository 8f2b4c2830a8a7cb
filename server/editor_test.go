package server_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/textproto"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
	"selfrepair/server"
)

// This file is a strict fake editor. It shares no code with the server: it has
// its own framing and position arithmetic, refuses a wrong version or a position
// that does not exist, and fails the test over progress that breaks the rules.

func TestMain(m *testing.M) {
	cleanUp := testkit.Isolate()
	defer cleanUp()
	m.Run()
}

type object = map[string]any

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type diagnostic struct {
	Range    span   `json:"range"`
	Severity int    `json:"severity"`
	Source   string `json:"source"`
	Message  string `json:"message"`
}

type textEdit struct {
	Range   span
	NewText string
}

type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
	}
}

type buffer struct {
	text    string
	version int
}

// A setup says how an editor differs from the usual: trusted, with every capability.
type setup struct {
	files   map[string]string
	replies []testkit.Reply
	// options are added to initializationOptions.
	options   object
	untrusted bool
	// folders are the workspace folders under the root, if not the root itself.
	folders []string
	// basic leaves out every capability but code action literals and plain edits, and ours announces those of our own clients.
	basic, ours bool
	// initialize changes the parameters of that request.
	initialize func(e *editor, params object)
}

type editor struct {
	t     *testing.T
	root  string
	model *testkit.Model
	in    *io.PipeWriter
	ended chan error

	writing sync.Mutex
	mu      sync.Mutex // guards what follows
	changed *sync.Cond
	nextID  int
	replies map[string]message
	buffers map[string]*buffer
	// published has an entry for each file that ever got diagnostics.
	published map[string][]diagnostic
	// progress holds each token's messages, and open the tokens that have begun and not ended.
	progress map[string][]string
	open     map[string]bool
	// heard holds the parameters of everything else, by method.
	heard map[string][]string
	edits []textEdit
	// received is every message as it came.
	received [][]byte
	// section is the workspace's settings, and answer replies to a request; without it, the first choice is taken.
	section object
	answer  func(method string, params json.RawMessage) any
	// beforeEdit runs when a workspace edit arrives. lenient skips a stale edit and says it was applied, as Neovim does.
	beforeEdit func()
	lenient    bool
}

func start(t *testing.T, s setup) *editor {
	t.Parallel()
	return launch(t, s)
}

func launch(t *testing.T, s setup) *editor {
	e := &editor{t: t, root: filepath.Join(testkit.Folder(t, nil), "my project é"), ended: make(chan error, 1), replies: map[string]message{},
		buffers: map[string]*buffer{}, published: map[string][]diagnostic{}, progress: map[string][]string{}, open: map[string]bool{}, heard: map[string][]string{}}
	e.changed = sync.NewCond(&e.mu)
	testkit.Write(t, e.root, s.files)
	options := object{"trusted": !s.untrusted, "repair": object{"onSave": "off"}}
	if s.replies != nil {
		e.model = testkit.StartModel(s.replies...)
		t.Cleanup(e.model.Close)
		options["model"] = object{"name": "scripted", "baseUrl": e.model.URL}
	}
	for key, value := range s.options {
		options[key] = value
	}
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	e.in = in
	go func() {
		e.ended <- server.Serve(context.Background(), serverIn, serverOut, "test")
		close(e.ended)
		_ = serverOut.Close()
	}()
	read := make(chan struct{})
	go func() { defer close(read); e.read(bufio.NewReader(out)) }()
	t.Cleanup(func() {
		_ = in.Close()
		<-e.ended
		<-read
	})
	literals := object{"codeAction": object{"codeActionLiteralSupport": object{"codeActionKind": object{"valueSet": []string{"quickfix"}}}}}
	capabilities := object{"textDocument": literals, "workspace": object{"applyEdit": true}}
	if !s.basic {
		capabilities = object{"textDocument": literals, "window": object{"workDoneProgress": true}, "workspace": object{"applyEdit": true, "configuration": true,
			"workspaceEdit": object{"documentChanges": true, "resourceOperations": []string{"create", "delete"}}}}
	}
	if s.ours {
		capabilities["experimental"] = object{"selfrepair": object{"preview": true, "events": true, "status": true, "model": true}}
	}
	if s.folders == nil {
		s.folders = []string{""}
	}
	var folders []object
	for _, name := range s.folders {
		folders = append(folders, object{"uri": e.uri(name), "name": name})
	}
	params := object{"processId": nil, "workspaceFolders": folders, "capabilities": capabilities, "initializationOptions": options}
	if s.initialize != nil {
		s.initialize(e, params)
	}
	e.call("initialize", params, nil)
	e.notify("initialized", object{})
	return e
}

func (e *editor) uri(name string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(e.root, name)), "/")}).String()
}

func (e *editor) name(uri string) string {
	u, err := url.Parse(uri)
	rel, relErr := filepath.Rel(e.root, filepath.FromSlash(u.Path))
	if err != nil || relErr != nil {
		e.t.Errorf("the server named %q", uri)
	}
	return filepath.ToSlash(rel)
}

func (e *editor) sendRaw(body string) {
	e.writing.Lock()
	defer e.writing.Unlock()
	_, _ = fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

func (e *editor) send(m object) {
	m["jsonrpc"] = "2.0"
	data, _ := json.Marshal(m)
	e.sendRaw(string(data))
}

func (e *editor) notify(method string, params any) {
	e.send(object{"method": method, "params": params})
}

// request sends a request, and returns its id.
func (e *editor) request(method string, params any) (id int) {
	e.locked(func() { e.nextID++; id = e.nextID })
	e.send(object{"id": id, "method": method, "params": params})
	return id
}

func (e *editor) reply(id int) (m message) {
	e.t.Helper()
	e.await(fmt.Sprint("the reply to request ", id), func() (ok bool) { m, ok = e.replies[strconv.Itoa(id)]; return ok })
	return m
}

func (e *editor) decode(m message, result any) {
	e.t.Helper()
	if m.Error != nil {
		e.t.Fatalf("the server answered with an error: %s", m.Error.Message)
	}
	if err := json.Unmarshal(m.Result, result); result != nil && err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) call(method string, params, result any) {
	e.t.Helper()
	e.decode(e.reply(e.request(method, params)), result)
}

func (e *editor) locked(do func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	do()
	e.changed.Broadcast()
}

// await blocks until holds, which runs with the lock held, is true. The limit only turns a hang into a failure.
func (e *editor) await(what string, holds func() bool) {
	e.t.Helper()
	expired := false
	timer := time.AfterFunc(2*time.Minute, func() { e.locked(func() { expired = true }) })
	defer timer.Stop()
	e.mu.Lock()
	defer e.mu.Unlock()
	for !holds() {
		if expired {
			e.t.Fatalf("still waiting for %s\ndiagnostics: %v\nheard: %v", what, e.published, e.heard)
		}
		e.changed.Wait()
	}
}

func (e *editor) read(out *bufio.Reader) {
	for {
		header, err := textproto.NewReader(out).ReadMIMEHeader()
		if err != nil {
			return
		}
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, length)
		var m message
		if _, err := io.ReadFull(out, body); err != nil || json.Unmarshal(body, &m) != nil {
			e.t.Errorf("the server sent %q", body)
			return
		}
		e.locked(func() { e.received = append(e.received, body) })
		switch {
		case m.Method == "":
			e.locked(func() { e.replies[string(m.ID)] = m })
		case m.ID == nil:
			e.locked(func() { e.notified(m) })
		default:
			go func() { e.send(object{"id": m.ID, "result": e.asked(m)}) }()
		}
	}
}

func (e *editor) notified(m message) {
	var params struct {
		URI         string
		Diagnostics []diagnostic
		Token       any
		Value       struct{ Kind, Message string }
	}
	_ = json.Unmarshal(m.Params, &params)
	switch token := fmt.Sprint(params.Token); m.Method {
	case "textDocument/publishDiagnostics":
		if params.Diagnostics == nil {
			e.t.Errorf("diagnostics must be a list: %s", m.Params)
		}
		e.published[e.name(params.URI)] = params.Diagnostics
	case "$/progress":
		if _, created := e.progress[token]; !created || e.open[token] == (params.Value.Kind == "begin") {
			e.t.Errorf("progress out of order: %s", m.Params)
		}
		if e.open[token] = true; params.Value.Kind == "end" {
			delete(e.open, token)
		}
		e.progress[token] = append(e.progress[token], params.Value.Kind+" "+params.Value.Message)
	default:
		e.heard[m.Method] = append(e.heard[m.Method], string(m.Params))
	}
}

func (e *editor) asked(m message) (result any) {
	var params struct {
		Token   any
		Actions []object
	}
	_ = json.Unmarshal(m.Params, &params)
	var answer func(string, json.RawMessage) any
	e.locked(func() { e.heard[m.Method], answer = append(e.heard[m.Method], string(m.Params)), e.answer })
	switch m.Method {
	case "window/workDoneProgress/create":
		e.locked(func() { e.progress[fmt.Sprint(params.Token)] = nil })
	case "workspace/configuration":
		e.locked(func() { result = []any{e.section} })
	case "workspace/applyEdit":
		return e.applyEdit(m.Params)
	default:
		if answer != nil {
			return answer(m.Method, m.Params)
		}
		if len(params.Actions) > 0 {
			return params.Actions[0]
		}
	}
	return result
}

func (e *editor) applyEdit(data json.RawMessage) object {
	type change struct {
		Kind, URI    string
		TextDocument struct {
			URI     string
			Version *int
		}
		Edits []textEdit
	}
	var params struct {
		Edit struct {
			Changes         map[string][]textEdit
			DocumentChanges []change
		}
	}
	_ = json.Unmarshal(data, &params)
	changes := params.Edit.DocumentChanges
	for uri, edits := range params.Edit.Changes {
		c := change{Edits: edits}
		c.TextDocument.URI = uri
		changes = append(changes, c)
	}
	var hook func()
	if e.locked(func() { hook, e.beforeEdit = e.beforeEdit, nil }); hook != nil {
		hook()
	}
	stale, lenient := false, false
	e.locked(func() {
		lenient = e.lenient
		stale = slices.ContainsFunc(changes, func(c change) bool {
			return c.TextDocument.Version != nil && *c.TextDocument.Version != e.buffers[e.name(c.TextDocument.URI)].version
		})
	})
	if stale {
		return object{"applied": lenient}
	}
	for _, c := range changes {
		if c.Kind == "create" {
			testkit.Write(e.t, e.root, map[string]string{e.name(c.URI): ""})
			continue
		}
		name := e.name(c.TextDocument.URI)
		e.openFile(name)
		text := e.text(name)
		for _, edit := range slices.Backward(c.Edits) {
			text = text[:e.offset(text, edit.Range.Start)] + edit.NewText + text[e.offset(text, edit.Range.End):]
		}
		e.locked(func() { e.edits = append(e.edits, c.Edits...) })
		e.setText(name, text)
	}
	return object{"applied": true}
}

func (e *editor) offset(text string, p position) int {
	all := strings.SplitAfter(text, "\n")
	if p.Line >= len(all) {
		e.t.Errorf("there is no line %d", p.Line)
		return len(text)
	}
	units := utf16.Encode([]rune(strings.TrimRight(all[p.Line], "\r\n")))
	if p.Character > len(units) || p.Character < len(units) && units[p.Character]&0xfc00 == 0xdc00 {
		e.t.Errorf("%v is past the line's end, or inside a character", p)
		return len(text)
	}
	return len(strings.Join(all[:p.Line], "")) + len(string(utf16.Decode(units[:p.Character])))
}

func (e *editor) covered(name string, r span) string {
	text := e.text(name)
	return text[e.offset(text, r.Start):e.offset(text, r.End)]
}

func (e *editor) disk(name string) string {
	data, err := os.ReadFile(filepath.Join(e.root, name))
	if err != nil {
		e.t.Error(err)
	}
	return string(data)
}

func (e *editor) text(name string) (text string) {
	e.locked(func() { text = e.buffers[name].text })
	return text
}

func (e *editor) openFile(name string) {
	text, fresh := strings.TrimPrefix(e.disk(name), "\ufeff"), false
	e.locked(func() {
		if fresh = e.buffers[name] == nil; fresh {
			e.buffers[name] = &buffer{text, 1}
		}
	})
	if fresh {
		e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "languageId": "go", "version": 1, "text": text}})
	}
}

func (e *editor) setText(name, text string) {
	var version int
	e.locked(func() { e.buffers[name].text = text; e.buffers[name].version++; version = e.buffers[name].version })
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri(name), "version": version}, "contentChanges": []object{{"text": text}}})
}

// replace types over the first occurrence of old.
func (e *editor) replace(name, old, fresh string) {
	if !strings.Contains(e.text(name), old) {
		e.t.Errorf("%s has no %q", name, old)
	}
	e.setText(name, strings.Replace(e.text(name), old, fresh, 1))
}

func (e *editor) save(name string) {
	testkit.Write(e.t, e.root, map[string]string{name: e.text(name)})
	e.notify("textDocument/didSave", object{"textDocument": object{"uri": e.uri(name)}})
}

// diagnostic waits for one of a file's diagnostics to hold some words.
func (e *editor) diagnostic(name, words string) (found diagnostic) {
	e.t.Helper()
	e.await(fmt.Sprintf("%q in %s", words, name), func() bool {
		return slices.ContainsFunc(e.published[name], func(d diagnostic) bool { found = d; return strings.Contains(d.Message, words) })
	})
	return found
}

func (e *editor) cleared(name string) {
	e.t.Helper()
	e.await("no diagnostics in "+name, func() bool { return e.published[name] != nil && len(e.published[name]) == 0 })
}

// hears waits for a message of the server's that holds some words.
func (e *editor) hears(method, words string) {
	e.t.Helper()
	e.await(fmt.Sprintf("%s with %q", method, words), func() bool {
		return slices.ContainsFunc(e.heard[method], func(heard string) bool { return strings.Contains(heard, words) })
	})
}

func (e *editor) count(method string) (n int) {
	e.locked(func() { n = len(e.heard[method]) })
	return n
}

type action struct {
	Title, Kind string
	Command     struct {
		Command   string
		Arguments []any
	}
}

func (e *editor) actions(name string, at span, diagnostics ...any) (actions []action) {
	e.t.Helper()
	e.call("textDocument/codeAction", object{"textDocument": object{"uri": e.uri(name)}, "range": at, "context": object{"diagnostics": append([]any{}, diagnostics...)}}, &actions)
	return actions
}

func (e *editor) execute(command string, arguments ...any) int {
	return e.request("workspace/executeCommand", object{"command": command, "arguments": arguments})
}

// beginRepair picks the action on a diagnostic, and returns the id of its command.
func (e *editor) beginRepair(name string, d diagnostic) int {
	e.t.Helper()
	actions := e.actions(name, d.Range, d)
	if len(actions) != 1 || actions[0].Kind != "quickfix" || !strings.HasPrefix(actions[0].Title, "Self-repair") || actions[0].Command.Command != "selfrepair.repair" {
		e.t.Fatalf("actions: %+v", actions)
	}
	return e.execute(actions[0].Command.Command, actions[0].Command.Arguments...)
}

// finish waits for a repair, and asserts its outcome and that all progress has ended.
func (e *editor) finish(id int, outcome run.Outcome, applied bool) (result run.Result) {
	e.t.Helper()
	e.decode(e.reply(id), &result)
	if result.Outcome != outcome || result.Applied != applied {
		e.t.Fatalf("want %s with applied %t, got %+v", outcome, applied, result)
	}
	e.locked(func() {
		if len(e.open) > 0 {
			e.t.Errorf("progress never ended: %v", e.open)
		}
	})
	return result
}

func (e *editor) wantText(name, want string) {
	e.t.Helper()
	if got := e.text(name); got != want {
		e.t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
	}
}

// unchanged notes the project's files, and returns a function which asserts that they are still so.
func (e *editor) unchanged() func() {
	before, _ := testkit.Contents(e.root)
	return func() {
		e.t.Helper()
		if now, _ := testkit.Contents(e.root); !maps.Equal(now, before) {
			e.t.Errorf("the project changed on disk:\nwas %q\nnow %q", before, now)
		}
	}
}
