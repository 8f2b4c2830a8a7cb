package server_test

import (
	"encoding/json"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

// forward sends other tools' diagnostics for hello.go.
func (e *editor) forward(diagnostics ...diagnostic) {
	e.notify("selfrepair/diagnostics", object{"uri": e.uri("hello.go"), "diagnostics": diagnostics})
}

func TestOursGiveWayToTheUsersLanguageServer(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo), ours: true})
	theirs := diagnostic{Range: span{position{5, 5}, position{5, 11}}, Severity: 1, Source: "gopls", Message: "no Prinln"}
	e.openFile("hello.go")
	e.diagnostic("hello.go", "Prinln")
	e.forward(theirs)
	e.cleared("hello.go")
	if len(e.actions("hello.go", theirs.Range)) != 1 {
		t.Error("the line has lost its action")
	}
	// Theirs came first this time.
	e.saveHello(typo + "\nvar _ = second\n")
	e.diagnostic("hello.go", "second")
	e.locked(func() {
		if len(e.published["hello.go"]) != 1 {
			t.Errorf("diagnostics: %v", e.published)
		}
	})
	theirs.Severity = 2
	e.forward(theirs)
	e.diagnostic("hello.go", "Prinln")
}

func TestAProblemThatNoCheckSeesIsUnverifiedAndPreviewed(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo), ours: true, replies: []testkit.Reply{testkit.Edit("hello.go", "func Hello() {", "// Hello greets.\nfunc Hello() {")}})
	e.locked(func() { e.answer = func(string, json.RawMessage) any { return object{"accepted": true} } })
	e.openFile("hello.go")
	e.forward(diagnostic{Range: span{position{4, 5}, position{4, 10}}, Severity: 2, Source: "revive", Message: "exported function needs a comment"})
	e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("hello.go"), "scope": "file"}), run.Unverified, true)
	e.hears("selfrepair/preview", "no check can see the problem")
	e.wantText("hello.go", strings.Replace(hello, "func Hello", "// Hello greets.\nfunc Hello", 1))
	if request := e.model.Requests()[0].Text; !strings.Contains(request, "needs a comment (revive)") {
		t.Errorf("request: %s", request)
	}
}

func TestOptionsChangeWhileRunningAndAPreviewCanBeRejected(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo), ours: true})
	e.locked(func() { e.answer = func(string, json.RawMessage) any { return object{"accepted": false} } })
	e.notify("selfrepair/options", object{"options": object{"trusted": true, "repair": object{"apply": "preview"}}})
	e.openFile("hello.go")
	e.finish(e.beginRepair("hello.go", e.diagnostic("hello.go", "Prinln")), run.Fixed, false)
	e.hears("selfrepair/preview", `"after":"package p`)
	e.hears("selfrepair/result", "not applied")
	e.wantText("hello.go", typo)
}

func TestTheEditorsOwnModel(t *testing.T) {
	e := start(t, setup{files: module("half.go", half), ours: true, options: object{"model": object{"provider": "editor", "name": "lent"}}})
	e.locked(func() {
		e.answer = func(_ string, data json.RawMessage) any {
			var params struct{ Stream string }
			_ = json.Unmarshal(data, &params)
			e.notify("selfrepair/modelText", object{"stream": params.Stream, "text": "thinking aloud"})
			return object{"text": mendHalf.Text}
		}
	})
	e.openFile("half.go")
	e.finish(e.beginRepair("half.go", e.diagnostic("half.go", "mismatched")), run.Fixed, true)
	e.hears("selfrepair/model", `"model":"lent"`)
	e.hears("selfrepair/event", "thinking aloud")
	e.wantText("half.go", halved)
}

func TestOursStayHiddenWhenTypingMovesTheLine(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo), ours: true})
	e.openFile("hello.go")
	e.diagnostic("hello.go", "Prinln")
	e.rest()
	e.decode(e.reply(e.execute("selfrepair.pause")), nil)
	e.replace("hello.go", "func Hello", "// Hello greets.\nfunc Hello")
	e.forward(diagnostic{Range: span{position{6, 5}, position{6, 11}}, Severity: 1, Source: "gopls", Message: "no Prinln"})
	e.cleared("hello.go")
}
