package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

type object = map[string]any

// An editor drives a real server process, just enough to time it.
type editor struct {
	root    string
	process *exec.Cmd
	conn    jsonrpc2.Conn
	version int
	// statuses are the server's, and edits the moments at which it sent one.
	statuses chan status
	edits    chan time.Time
	// errors is rung when the server publishes any.
	errors chan struct{}
}

type status struct {
	State, Prepared string
	// checked is how long the last check took.
	checked time.Duration
}

func startEditor(ctx context.Context, binary, root, onSave string, env ...string) (*editor, error) {
	e := &editor{root: root, process: exec.CommandContext(ctx, binary, "lsp"), statuses: make(chan status, 1000), edits: make(chan time.Time, 1)}
	e.process.Env, e.errors = append(os.Environ(), env...), make(chan struct{}, 1)
	in, _ := e.process.StdinPipe()
	out, _ := e.process.StdoutPipe()
	if err := e.process.Start(); err != nil {
		return nil, err
	}
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}))
	e.conn.Go(ctx, func(_ context.Context, r *jsonrpc2.Request) (any, error) {
		switch r.Method() {
		case "selfrepair/status":
			var s status
			_ = json.Unmarshal(r.Params(), &s)
			e.statuses <- s
		case "textDocument/publishDiagnostics":
			var published struct{ Diagnostics []any }
			_ = json.Unmarshal(r.Params(), &published)
			if len(published.Diagnostics) > 0 && len(e.errors) == 0 {
				e.errors <- struct{}{}
			}
		case "workspace/applyEdit":
			// The clock stops here. Refusing spares this editor from applying edits.
			e.edits <- time.Now()
			return nil, errors.New("only timing")
		}
		return nil, nil
	})
	literals := object{"codeActionKind": object{"valueSet": []string{"quickfix"}}}
	capabilities := object{
		"experimental": object{"selfrepair": object{"status": true}},
		"workspace":    object{"applyEdit": true, "workspaceEdit": object{"documentChanges": true}},
		"textDocument": object{"codeAction": object{"codeActionLiteralSupport": literals}},
	}
	_, err := e.conn.Call(ctx, "initialize", object{"rootUri": uri.File(root), "capabilities": capabilities,
		"initializationOptions": object{"trusted": true, "repair": object{"onSave": onSave}}}, nil)
	if err = errors.Join(err, e.conn.Notify(ctx, "initialized", object{})); err == nil {
		_, err = e.settle(ctx)
	}
	return e, err
}

func (e *editor) close() {
	_ = e.process.Process.Signal(os.Interrupt)
	_ = e.process.Wait()
}

// settle waits until a background check has ended and no other has followed it.
func (e *editor) settle(ctx context.Context) (last status, err error) {
	limit := time.After(10 * time.Minute)
	var began time.Time
	for {
		var rested <-chan time.Time
		if !began.IsZero() && last.State == "idle" {
			rested = time.After(400 * time.Millisecond)
		}
		select {
		case now := <-e.statuses:
			if now.State == "checking" && last.State != "checking" {
				began = time.Now()
			}
			last, last.checked = now, time.Since(began)
		case <-rested:
			return last, nil
		case <-limit:
			return last, errors.New("the server never came to rest")
		case <-ctx.Done():
			return last, ctx.Err()
		}
	}
}

func (e *editor) document(file string) object {
	return object{"uri": uri.File(filepath.Join(e.root, file))}
}

// saved tells the server of a file that was just written, and waits for it to come to rest.
func (e *editor) saved(ctx context.Context, file, text string) (status, error) {
	if err := e.tellOfSave(ctx, file, text); err != nil {
		return status{}, err
	}
	return e.settle(ctx)
}

func (e *editor) tellOfSave(ctx context.Context, file, text string) error {
	for len(e.statuses) > 0 {
		<-e.statuses
	}
	e.version++
	item := object{"uri": e.document(file)["uri"], "languageId": "go", "version": e.version, "text": text}
	return errors.Join(e.conn.Notify(ctx, "textDocument/didOpen", object{"textDocument": item}),
		e.conn.Notify(ctx, "textDocument/didSave", object{"textDocument": e.document(file)}))
}

type action struct{ Command json.RawMessage }

func (e *editor) actions(ctx context.Context, file string) (actions []action, err error) {
	var raw jsonrpc2.RawMessage
	whole := object{"start": object{"line": 0, "character": 0}, "end": object{"line": 1 << 20, "character": 0}}
	if _, err = e.conn.Call(ctx, "textDocument/codeAction", object{"textDocument": e.document(file), "range": whole, "context": object{"diagnostics": []any{}}}, &raw); err == nil {
		err = json.Unmarshal(raw, &actions)
	}
	return actions, err
}

// A commander returns the command that a user would give about a file, or nil if there is none.
type commander func(ctx context.Context, file string) (any, error)

func (e *editor) firstAction(ctx context.Context, file string) (any, error) {
	actions, err := e.actions(ctx, file)
	if err != nil || len(actions) == 0 {
		return nil, err
	}
	return jsonrpc2.RawMessage(actions[0].Command), nil
}

func (e *editor) projectRepair(_ context.Context, file string) (any, error) {
	return object{"command": "selfrepair.repair", "arguments": []any{e.document(file)}}, nil
}

// repair gives a command in a file, and returns the time to the edit, or 0 if
// none came. Meanwhile it asks for actions as a moving cursor would, and times those.
func (e *editor) repair(ctx context.Context, file string, choose commander, replies *[]float64) (time.Duration, error) {
	defer func() { _ = e.conn.Notify(ctx, "textDocument/didClose", object{"textDocument": e.document(file)}) }()
	began := time.Now()
	command, err := choose(ctx, file)
	if command == nil {
		return 0, err
	}
	done := make(chan error, 1)
	go func() {
		_, err := e.conn.Call(ctx, "workspace/executeCommand", command, nil)
		done <- err
	}()
	for {
		select {
		case err := <-done:
			if len(e.edits) == 0 {
				return 0, err
			}
			return (<-e.edits).Sub(began), err
		case <-time.After(20 * time.Millisecond):
			asked := time.Now()
			if _, err := e.actions(ctx, file); err == nil {
				*replies = append(*replies, milliseconds(time.Since(asked)))
			}
		}
	}
}

// usage reads, from Linux's /proc, the CPU time of a process without its children, and the bytes that it holds.
func usage(pid int) (cpu time.Duration, resident int) {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(data))
	if len(fields) <= 23 {
		return 0, 0
	}
	user, _ := strconv.Atoi(fields[13])
	system, _ := strconv.Atoi(fields[14])
	pages, _ := strconv.Atoi(fields[23])
	return time.Duration(user+system) * 10 * time.Millisecond, pages * os.Getpagesize()
}

// idle says what the server holds and spends while nothing happens.
func (e *editor) idle() string {
	time.Sleep(4 * time.Second)
	before, _ := usage(e.process.Process.Pid)
	time.Sleep(5 * time.Second)
	after, resident := usage(e.process.Process.Pid)
	return fmt.Sprintf("%d MB, %d ms of CPU in 5 s", resident>>20, (after - before).Milliseconds())
}
