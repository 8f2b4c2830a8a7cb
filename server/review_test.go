package server_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

// answerPreviews gives the answers in turn, and then rejects.
func (e *editor) answerPreviews(answers ...object) {
	e.locked(func() {
		e.answer = func(string, json.RawMessage) any {
			if n := e.count("selfrepair/preview"); n <= len(answers) {
				return answers[n-1]
			}
			return object{"accepted": false}
		}
	})
}

func TestAPartOfAPreviewIsVerifiedAndNotCalledFixed(t *testing.T) {
	e := onSave(t, object{"apply": "preview"}, module("hello.go", typo, "b.go", strings.Replace(typo, "Hello", "Bye", 1)))
	e.answerPreviews(object{"accepted": true, "paths": []string{"hello.go"}})
	result := e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("hello.go")}), run.Partial, true)
	e.wantText("hello.go", hello)
	if len(result.Remaining) != 1 || result.Remaining[0].Path != "b.go" || strings.Contains(result.Diff, "b.go") || result.Reason != run.Part {
		t.Errorf("result: %+v", result)
	}
}

func TestAPartThatDoesNotWorkAloneBringsTheWholeBack(t *testing.T) {
	reply := testkit.Edit("half.go", `	return n / "2"`, "	return n / two")
	reply.Text += "\ntwo.go\n<<<<<<< SEARCH\n=======\npackage p\n\nconst two = 2\n>>>>>>> REPLACE\n"
	e := onSave(t, object{}, module("half.go", half), reply)
	e.answerPreviews(object{"accepted": true, "paths": []string{"half.go"}})
	e.openFile("half.go")
	e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("half.go")}), run.Fixed, false)
	e.hears("selfrepair/preview", "The part in half.go does not work alone")
	e.wantText("half.go", half)
}

func TestTypingUnderAPreviewDoesNotBringItBack(t *testing.T) {
	e := onSave(t, object{"apply": "preview"}, module("hello.go", typo))
	e.openFile("hello.go")
	e.locked(func() {
		e.answer = func(string, json.RawMessage) any {
			e.replace("hello.go", "func Hello", "// Hello greets.\nfunc Hello")
			return object{"accepted": e.count("selfrepair/preview") == 1}
		}
	})
	e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("hello.go")}), run.Fixed, true)
}

func TestAFixWaitsForAHalfTypedLine(t *testing.T) {
	e, id := heldRepair(t)
	e.setText("half.go", half+"\nfunc Added(")
	e.actions("half.go", span{})
	e.model.Release()
	e.await("the wait", func() bool {
		for _, steps := range e.progress {
			return slices.ContainsFunc(steps, func(step string) bool { return strings.Contains(step, "waits for you") })
		}
		return false
	})
	e.setText("half.go", half+"\nfunc Added() {}\n")
	if result := e.finish(id, run.Fixed, true); result.ModelCalls != 1 {
		t.Errorf("%d model calls", result.ModelCalls)
	}
	e.wantText("half.go", halved+"\nfunc Added() {}\n")
}

func TestAFixThatTypingSpoiltCanBeTakenUpAgain(t *testing.T) {
	e, id := heldRepair(t)
	e.replace("half.go", `"2"`, `"3"`)
	e.actions("half.go", span{})
	e.model.Release()
	lost := e.finish(id, run.Conflict, false)
	e.setText("half.go", half)
	e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("half.go"), "runId": lost.RunID}), run.Fixed, true)
	e.wantText("half.go", halved)
}

func TestALimitNamesItsSettingAndTheRunGoesOn(t *testing.T) {
	e := onSave(t, object{"maxAttempts": 1}, module("half.go", half), testkit.Edit("half.go", `	return n / "2"`, "	return n / two"), mendHalf)
	e.openFile("half.go")
	stopped := e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("half.go")}), run.GaveUp, false)
	e.hears("selfrepair/result", `attempts (repair.maxAttempts).","result"`)
	e.hears("selfrepair/result", `"setting":"repair.maxAttempts","resumable":true`)
	e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("half.go"), "runId": stopped.RunID, "intent": "use a number"}), run.Fixed, true)
	if !strings.Contains(e.model.Requests()[1].Text, "use a number") {
		t.Error("the model was not given the hint")
	}
}

func TestModelsAreListedAndTried(t *testing.T) {
	e := start(t, setup{files: module(), replies: []testkit.Reply{{Status: 404, Text: `{"error": "unknown model"}`}, {Text: "ready"}}})
	var list struct{ Models []string }
	for _, provider := range []string{"anthropic", "openai"} {
		e.notify("selfrepair/options", object{"options": object{"model": object{"provider": provider, "name": "x", "baseUrl": e.model.URL}}})
		if e.call("selfrepair/models", object{}, &list); !slices.Equal(list.Models, []string{"listed", "scripted"}) {
			t.Errorf("%s lists %q", provider, list.Models)
		}
	}
	if reply := e.reply(e.request("selfrepair/tryModel", object{})); reply.Error == nil || !strings.HasSuffix(reply.Error.Message, "correct model.name") {
		t.Errorf("reply: %+v", reply.Error)
	}
	e.call("selfrepair/tryModel", object{}, nil)

	for status, fails := range map[int]bool{http.StatusNotFound: false, http.StatusUnauthorized: true} {
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		e.notify("selfrepair/options", object{"options": object{"model": object{"baseUrl": other.URL}}})
		if reply := e.reply(e.request("selfrepair/models", object{})); fails != (reply.Error != nil) {
			t.Errorf("an endpoint that answers %d gave %s, %+v", status, reply.Result, reply.Error)
		}
		other.Close()
	}
}
