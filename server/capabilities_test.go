package server_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

// complaining is a project whose one check prints a line and fails.
func complaining(t *testing.T, line, text string) map[string]string {
	testkit.Need(t, "sh")
	return map[string]string{".selfrepair.toml": "[[check]]\ncommand = 'cat log; exit 1'\n", "log": line + "\n", "a.txt": text}
}

func TestAnEditorWithNoCapabilitiesGetsNothingOptional(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo), initialize: func(e *editor, params object) {
		delete(params, "workspaceFolders")
		params["capabilities"], params["rootUri"], params["rootPath"] = object{}, nil, e.root
	}})
	d := e.diagnostic("hello.go", "Prinln")
	var commands []struct {
		Command   string
		Arguments []any
	}
	e.call("textDocument/codeAction", object{"textDocument": object{"uri": e.uri("hello.go")}, "range": d.Range, "context": object{"diagnostics": []any{d}}}, &commands)
	if len(commands) != 1 {
		t.Fatalf("commands: %v", commands)
	}
	e.openFile("hello.go")
	if result := e.finish(e.execute(commands[0].Command, commands[0].Arguments...), run.Error, false); !strings.Contains(result.Summary, "close hello.go") {
		t.Errorf("with the file open: %+v", result)
	}
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.uri("hello.go")}})
	e.finish(e.execute(commands[0].Command, commands[0].Arguments...), run.Fixed, true)
	if e.disk("hello.go") != hello {
		t.Errorf("hello.go is %q", e.disk("hello.go"))
	}
	for _, method := range []string{"workspace/applyEdit", "workspace/configuration", "window/workDoneProgress/create", "client/registerCapability", "selfrepair/status", "selfrepair/event", "selfrepair/result"} {
		if e.count(method) > 0 {
			t.Errorf("the server used %s", method)
		}
	}
}

func TestOnlyChoosesByKind(t *testing.T) {
	e := start(t, setup{files: complaining(t, "a.txt:1:1: wrong", "a\n")})
	d := e.diagnostic("a.txt", "wrong")
	for kind, want := range map[string]int{"quickfix": 1, "": 1, "quickfix.other": 0, "source.fixAll": 0, "refactor": 0} {
		var actions []action
		e.call("textDocument/codeAction", object{"textDocument": object{"uri": e.uri("a.txt")}, "range": d.Range, "context": object{"only": []string{kind}}}, &actions)
		if len(actions) != want {
			t.Errorf("only %q: %v", kind, actions)
		}
	}
}

func TestTheServerRegistersForChangesOfSettings(t *testing.T) {
	e := start(t, setup{files: map[string]string{"a.txt": ""}, initialize: func(_ *editor, params object) {
		params["capabilities"] = object{"workspace": object{"configuration": true, "didChangeConfiguration": object{"dynamicRegistration": true}}}
	}})
	e.hears("client/registerCapability", `"method":"workspace/didChangeConfiguration"`)
}

func TestPushedSettingsReachAFolderThatIsAddedLater(t *testing.T) {
	testkit.Need(t, "sh")
	e := start(t, setup{basic: true, files: map[string]string{"first/a.txt": "a\n", "later/a.txt": "a\n"}, folders: []string{"first"}})
	e.notify("workspace/didChangeConfiguration", object{"settings": object{"selfrepair": object{"checks": []object{{"command": "echo a.txt:1:1: pushed; exit 1"}}}}})
	e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": []object{{"uri": e.uri("later") + "/", "name": "later"}}, "removed": []object{}}})
	e.openFile("later/a.txt")
	e.diagnostic("later/a.txt", "pushed")
}

func TestALoneCarriageReturnEndsALine(t *testing.T) {
	e := start(t, setup{ours: true, files: complaining(t, "a.txt:2:1: wrong", "a\rb\nc\n")})
	e.openFile("a.txt")
	if d := e.diagnostic("a.txt", "wrong"); d.Range.Start != (position{2, 0}) {
		t.Errorf("the problem is at %v", d.Range)
	}
	e.rest()
	e.decode(e.reply(e.execute("selfrepair.pause")), nil)
	e.setText("a.txt", "typed\ra\rb\nc\n")
	if moved := (span{position{3, 0}, position{3, 0}}); len(e.actions("a.txt", moved)) != 1 {
		t.Error("the problem did not move with its line")
	}
}

func TestCancellingNoProgressCancelsNothing(t *testing.T) {
	e := start(t, setup{basic: true, files: module("half.go", half), replies: []testkit.Reply{mendHalf.Held()}})
	e.openFile("half.go")
	id := e.beginRepair("half.go", e.diagnostic("half.go", "mismatched"))
	<-e.model.Holding
	e.notify("window/workDoneProgress/cancel", object{})
	e.actions("half.go", span{}) // its answer shows that the notification has been handled
	e.model.Release()
	e.finish(id, run.Fixed, true)
}

func TestNothingIsServedAfterShutdown(t *testing.T) {
	e := start(t, setup{files: map[string]string{"a.txt": ""}})
	e.call("shutdown", nil, nil)
	if reply := e.reply(e.execute("selfrepair.cancel")); reply.Error == nil || reply.Error.Code != -32600 {
		t.Errorf("the answer was %+v", reply)
	}
}

func TestTheServerEndsWithTheEditorsProcess(t *testing.T) {
	parent := exec.Command(testkit.Need(t, "cat"))
	in, out, err := os.Pipe()
	if parent.Stdin = in; err != nil || parent.Start() != nil {
		t.Fatal("the stand-in for the editor did not start")
	}
	e := start(t, setup{files: map[string]string{"a.txt": ""}, initialize: func(_ *editor, params object) { params["processId"] = parent.Process.Pid }})
	_, _, _ = in.Close(), out.Close(), parent.Wait()
	if err := <-e.ended; err != nil {
		t.Error(err)
	}
}
