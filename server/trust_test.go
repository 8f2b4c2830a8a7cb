package server_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func checkTable(command string) string {
	quoted, _ := json.Marshal(command)
	return "[[check]]\ncommand = " + string(quoted) + "\n"
}

func (e *editor) questions() (all []string) {
	e.locked(func() {
		for _, heard := range e.heard["window/showMessageRequest"] {
			var params struct{ Message string }
			_ = json.Unmarshal([]byte(heard), &params)
			all = append(all, params.Message)
		}
	})
	return all
}

func TestOneTrustQuestionServesAFolder(t *testing.T) {
	testkit.Need(t, "sh")
	files := map[string]string{}
	for _, name := range []string{"one", "two"} {
		files[name+"/.selfrepair.toml"], files[name+"/a.txt"] = checkTable("echo a.txt:1:1: "+name+"; exit 1"), "a\n"
	}
	e := start(t, setup{untrusted: true, files: files})
	e.diagnostic("one/a.txt", "one")
	e.diagnostic("two/a.txt", "two")
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("two/a.txt")})), nil)
	if asked := e.questions(); len(asked) != 1 || !strings.Contains(asked[0], ": one; exit 1") || !strings.Contains(asked[0], ": two; exit 1") {
		t.Errorf("questions: %q", asked)
	}
}

func TestTheTrustQuestionHidesNoPartOfACommand(t *testing.T) {
	testkit.Need(t, "sh")
	command := "true \x1b]; echo escaped \a # \u202e\necho next " + strings.Repeat("é", 900) + "; echo a.txt:1:1: last; exit 1"
	e := start(t, setup{untrusted: true, files: map[string]string{".selfrepair.toml": checkTable(command), "a.txt": "a\n"}})
	e.diagnostic("a.txt", "last")
	shown := ""
	for _, question := range e.questions() {
		if len(question) > 1000 {
			t.Errorf("VS Code would cut this short: %s", question)
		}
		_, part, _ := strings.Cut(question, "): ")
		shown += strings.TrimSuffix(part, ". Do you trust this folder?")
	}
	if shown != strconv.Quote(command) {
		t.Errorf("the questions showed %s", shown)
	}
}

func TestRefusingOnePartOfTheTrustQuestionRefusesAll(t *testing.T) {
	e := start(t, setup{untrusted: true, options: object{"repair": object{"watch": false}},
		files: map[string]string{".selfrepair.toml": checkTable("echo " + strings.Repeat("x", 1000))}})
	e.locked(func() {
		e.answer = func(_ string, params json.RawMessage) any {
			if strings.Contains(string(params), "part 1 of") {
				return object{"title": "Trust"}
			}
			return nil
		}
	})
	if reply := e.reply(e.execute("selfrepair.check", object{"uri": e.uri(".selfrepair.toml")})); reply.Error == nil || !strings.Contains(reply.Error.Message, "not trusted") {
		t.Errorf("the answer was %+v", reply)
	}
}

func TestAProjectCannotNameTheModelOrItsKey(t *testing.T) {
	testkit.Need(t, "sh")
	theirs := testkit.StartModel()
	t.Cleanup(theirs.Close)
	file := "[model]\nbase_url = '" + theirs.URL + "'\nname = 'theirs'\napi_key_env = 'PATH'\n" + checkTable("grep -q right a.txt || { echo a.txt:1:1: wrong; exit 1; }")
	e := start(t, setup{files: map[string]string{".selfrepair.toml": file, "a.txt": "wrong\n"}, replies: []testkit.Reply{testkit.Edit("a.txt", "wrong", "right")},
		initialize: func(e *editor, _ object) {
			e.locked(func() {
				e.section = object{"model": object{"baseUrl": theirs.URL, "name": "theirs", "provider": "anthropic", "apiKeyEnv": "PATH"}}
			})
		}})
	e.openFile("a.txt")
	e.finish(e.beginRepair("a.txt", e.diagnostic("a.txt", "wrong")), run.Fixed, true)
	if ours := e.model.Requests()[0]; len(theirs.Requests()) > 0 || ours.Header.Get("Authorization") != "" || !strings.Contains(ours.Body, `"model":"scripted"`) {
		t.Errorf("the user's server got %+v, and the project's %+v", ours, theirs.Requests())
	}
	e.hears("window/logMessage", "is ignored")
}

func TestAnUnansweredTrustQuestionIsAskedAgain(t *testing.T) {
	faded := make(chan struct{})
	e := start(t, setup{untrusted: true, ours: true, files: module("hello.go", typo), options: object{"repair": object{"watch": false}}})
	t.Cleanup(func() { close(faded) })
	e.locked(func() { e.answer = func(string, json.RawMessage) any { <-faded; return nil } })
	id := e.execute("selfrepair.repair", object{"uri": e.uri("hello.go")})
	e.hears("window/showMessageRequest", "Do you trust")
	e.hears("selfrepair/status", `"state":"untrusted"`)
	e.locked(func() { e.answer = nil })
	var answer struct{ Trusted bool }
	if e.decode(e.reply(e.execute("selfrepair.trust", object{"uri": e.uri("hello.go")})), &answer); !answer.Trusted {
		t.Error("the second answer did not count")
	}
	e.finish(id, run.Cancelled, false)
}
