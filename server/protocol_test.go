package server_test

import (
	"testing"

	"selfrepair/internal/run"
)

func TestActionOnOtherToolsDiagnostics(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo), options: object{"repair": object{"watch": false}}})
	e.openFile("hello.go")
	line := span{position{5, 5}, position{5, 11}}
	hint := diagnostic{Range: line, Severity: 4, Source: "gopls", Message: "a hint"}
	if actions := e.actions("hello.go", line, hint); len(actions) != 0 {
		t.Errorf("a hint got %v", actions)
	}
	odd := object{"range": object{"start": object{"line": -1, "character": -1}, "end": nil}, "code": 1e30, "severity": "high", "message": object{"kind": "markdown", "value": "odd"}}
	if actions := e.actions("hello.go", line, odd); len(actions) != 1 {
		t.Errorf("an odd diagnostic got %v", actions)
	}
	e.finish(e.beginRepair("hello.go", diagnostic{Range: line, Severity: 1, Source: "gopls", Message: "Prinln not declared by package fmt"}), run.Fixed, true)
	e.wantText("hello.go", hello)
}

func TestBadMessagesDoNotEndTheSession(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo)})
	e.sendRaw(`{"jsonrpc": "2.0", "id": `)
	e.await("a parse error", func() bool { return e.replies["null"].Error != nil && e.replies["null"].Error.Code == -32700 })
	e.notify("$/unknown", object{})
	e.notify("textDocument/didOpen", object{"textDocument": 7})
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:One", "languageId": "go", "version": 1, "text": "x"}})
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri("never-opened.go"), "version": 2}, "contentChanges": []object{{"text": ""}}})
	for code, id := range map[int]int{
		-32601: e.request("textDocument/hover", object{}),
		-32602: e.execute("selfrepair.repair", 7),
		-32600: e.request("initialize", object{}),
	} {
		if reply := e.reply(id); reply.Error == nil || reply.Error.Code != code {
			t.Errorf("want error %d, got %+v", code, reply.Error)
		}
	}
	e.diagnostic("hello.go", "Prinln")
}

func TestRangedChangesAreApplied(t *testing.T) {
	e := start(t, setup{files: module("hello.go", hello)})
	e.openFile("hello.go")
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri("hello.go"), "version": 2},
		"contentChanges": []object{{"range": span{position{5, 9}, position{5, 10}}, "text": ""}}})
	e.notify("textDocument/didSave", object{"textDocument": object{"uri": e.uri("hello.go")}})
	e.diagnostic("hello.go", "Prinln")
}

func TestExitStatusFollowsShutdown(t *testing.T) {
	for name, orderly := range map[string]bool{"after shutdown": true, "without shutdown": false} {
		t.Run(name, func(t *testing.T) {
			e := start(t, setup{files: module("hello.go", hello)})
			if orderly {
				e.call("shutdown", nil, nil)
			}
			e.notify("exit", nil)
			if err := <-e.ended; (err == nil) != orderly {
				t.Errorf("Serve returned %v", err)
			}
		})
	}
}
