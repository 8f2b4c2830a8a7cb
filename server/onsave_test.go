package server_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func onSave(t *testing.T, repair object, files map[string]string, replies ...testkit.Reply) *editor {
	return start(t, setup{files: files, ours: true, options: object{"repair": repair}, replies: replies})
}

func (e *editor) saveHello(text string) {
	const name = "hello.go"
	e.openFile(name)
	e.setText(name, text)
	e.save(name)
}

// rest waits until the server is idle, and returns the title of the fix that it
// has prepared. A diagnostic from the check in question must have been seen first.
func (e *editor) rest() string {
	e.t.Helper()
	var status struct{ State, Prepared string }
	e.await("the server to rest", func() bool {
		all := e.heard["selfrepair/status"]
		status.Prepared = ""
		return len(all) > 0 && json.Unmarshal([]byte(all[len(all)-1]), &status) == nil && status.State == "idle"
	})
	return status.Prepared
}

// saveFailing saves a text whose diagnostic has some words, and returns what rest does.
func (e *editor) saveFailing(name, text, words string) string {
	e.t.Helper()
	e.openFile(name)
	e.setText(name, text)
	// The disk is left alone: its event could start a second check after the one awaited here.
	e.notify("textDocument/didSave", object{"textDocument": object{"uri": e.uri(name)}})
	e.actions(name, span{}) // the save has arrived
	e.locked(func() { delete(e.published, name) })
	e.diagnostic(name, words)
	return e.rest()
}

func TestSuggestNamesTheFixAndAppliesItWithNoFurtherCheck(t *testing.T) {
	e := onSave(t, object{}, module("hello.go", hello))
	e.saveHello(typo)
	d := e.diagnostic("hello.go", "Prinln")
	e.hears("selfrepair/status", `"prepared":"Prinln → Println"`)
	e.rest()
	if actions := e.actions("hello.go", d.Range, d); actions[0].Title != "Self-repair: Prinln → Println" {
		t.Errorf("actions: %+v", actions)
	}
	e.wantText("hello.go", typo)
	e.finish(e.beginRepair("hello.go", d), run.Fixed, true)
	e.wantText("hello.go", hello)
	if e.count("selfrepair/event") != 0 {
		t.Errorf("the prepared fix ran again: %v", e.heard["selfrepair/event"])
	}
	e.decode(e.reply(e.execute("selfrepair.undo")), nil)
	e.wantText("hello.go", typo)
}

func TestSuggestOffersThePartThatRulesCanFix(t *testing.T) {
	e := onSave(t, object{}, module("hello.go", hello, "half.go", half))
	if prepared := e.saveFailing("hello.go", typo, "Prinln"); prepared != "Prinln → Println" {
		t.Fatalf("prepared %q", prepared)
	}
	other := e.diagnostic("half.go", "mismatched")
	if actions := e.actions("half.go", other.Range, other); actions[0].Title != "Self-repair this problem" {
		t.Errorf("actions: %+v", actions)
	}
	// Typing since the save means that the fix is verified again.
	e.replace("hello.go", "func Hello", "const Added = 1\n\nfunc Hello")
	e.finish(e.beginRepair("hello.go", e.diagnostic("hello.go", "Prinln")), run.Fixed, true)
	e.hears("selfrepair/event", "checking")
	e.wantText("hello.go", strings.Replace(hello, "func Hello", "const Added = 1\n\nfunc Hello", 1))
}

func TestApplyFixesOnceAndRespectsAnUndo(t *testing.T) {
	e := onSave(t, object{"onSave": "apply"}, module("hello.go", hello))
	e.saveHello(typo)
	e.hears("selfrepair/result", `"applied":true`)
	e.wantText("hello.go", hello)
	if prepared := e.saveFailing("hello.go", typo, "Prinln"); prepared == "" || e.count("workspace/applyEdit") != 1 {
		t.Errorf("after an undo it prepared %q and sent %d edits", prepared, e.count("workspace/applyEdit"))
	}
	if e.count("window/workDoneProgress/create") != 0 {
		t.Error("background work showed progress")
	}
}

func TestApplyFixesTheSameTypoAgain(t *testing.T) {
	again := func(e *editor, retype func()) {
		e.saveHello(typo)
		e.hears("selfrepair/result", `"applied":true`)
		retype()
		e.save("hello.go")
		e.await("a second fix", func() bool { return len(e.heard["selfrepair/result"]) == 2 })
		e.wantText("hello.go", hello)
	}
	t.Run("typed in steps", func(t *testing.T) {
		e := onSave(t, object{"onSave": "apply"}, module("hello.go", hello))
		again(e, func() { e.replace("hello.go", "Println", "Prin"); e.replace("hello.go", "Prin", "Prinln") })
	})
	t.Run("with one key, in an editor that tells of an undo", func(t *testing.T) {
		e := start(t, setup{files: module("hello.go", hello), ours: true, options: object{"repair": object{"onSave": "apply"}},
			initialize: func(_ *editor, params object) {
				params["capabilities"].(object)["experimental"].(object)["selfrepair"].(object)["undos"] = true
			}})
		again(e, func() { e.setText("hello.go", typo) })
		e.setText("hello.go", typo)
		e.notify("selfrepair/undone", object{"uri": e.uri("hello.go")})
		if prepared := e.saveFailing("hello.go", typo, "Prinln"); prepared == "" || e.count("workspace/applyEdit") != 2 {
			t.Errorf("after an undo it prepared %q and sent %d edits", prepared, e.count("workspace/applyEdit"))
		}
	})
}

func TestApplyLeavesWorkInProgressAlone(t *testing.T) {
	tie := "package p\n\nvar cats, bats = 1, 2\n\nvar _ = hats\n"
	for name, c := range map[string]struct {
		file, text, words, prepared string
		others                      []string
		reason                      int
	}{
		"an import not used yet":   {file: "hello.go", text: "package p\n\nimport \"os\"\n", words: "not used", prepared: "remove"},
		"an import in its place":   {file: "hello.go", text: "package p\n\nimport (\n\t\"os\"\n)\n\nvar _ = fmt.Sprint()\n", words: "not used", prepared: "import"},
		"a test":                   {file: "a_test.go", text: "package p\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { t.Loggf(\"\") }\n", words: "Loggf", prepared: "Logf"},
		"two equal candidates":     {file: "hello.go", text: tie, words: "hats", prepared: "hats →"},
		"another check that fails": {file: "hello.go", text: typo, words: "Prinln", prepared: "Println", others: []string{"half.go", half}},
		"a timed auto-save":        {file: "hello.go", text: typo, words: "Prinln", prepared: "Println", reason: 2},
		"a change of focus":        {file: "hello.go", text: typo, words: "Prinln", prepared: "Println", reason: 3},
	} {
		t.Run(name, func(t *testing.T) {
			e := onSave(t, object{"onSave": "apply"}, module(append(c.others, c.file, c.text)...))
			e.diagnostic(c.file, c.words)
			e.rest()
			if c.reason != 0 {
				e.notify("textDocument/willSave", object{"textDocument": object{"uri": e.uri(c.file)}, "reason": c.reason})
			}
			if prepared := e.saveFailing(c.file, c.text, c.words); !strings.Contains(prepared, c.prepared) {
				t.Errorf("prepared %q", prepared)
			}
			e.wantText(c.file, c.text)
		})
	}
}

func TestASaveSpendsTokensOnlyWhenAllowed(t *testing.T) {
	t.Run("not by default", func(t *testing.T) {
		e := onSave(t, object{}, module("half.go", halved), mendHalf)
		if prepared := e.saveFailing("half.go", half, "mismatched"); prepared != "" || len(e.model.Requests()) != 0 {
			t.Errorf("prepared %q with %d requests", prepared, len(e.model.Requests()))
		}
	})
	t.Run("never applied unasked, and tested when asked", func(t *testing.T) {
		e := onSave(t, object{"onSave": "apply", "onSaveModel": true}, module("half.go", halved, "half_test.go", halfTest), mendHalf)
		if prepared := e.saveFailing("half.go", half, "mismatched"); prepared != "mend half.go" {
			t.Fatalf("prepared %q", prepared)
		}
		e.wantText("half.go", half)
		result := e.finish(e.beginRepair("half.go", e.diagnostic("half.go", "mismatched")), run.Fixed, true)
		if result.ModelCalls != 1 || result.Checks[2].Status != "passed" {
			t.Errorf("result: %+v", result)
		}
	})
}

// The cap is shared by all saves of a user, so this test has a home of its own.
func TestHourlyCap(t *testing.T) {
	t.Setenv("SELFREPAIR_HOME", t.TempDir())
	costly := mendHalf
	costly.Input, costly.Output = 4000, 900
	e := launch(t, setup{files: module("half.go", halved), ours: true, replies: []testkit.Reply{costly, costly},
		options: object{"repair": object{"onSaveModel": true, "onSaveTokensPerHour": 5000}}})
	first, second := e.saveFailing("half.go", half, "mismatched"), e.saveFailing("half.go", half+"\nvar A = 1\n", "mismatched")
	if first == "" || second != "" || len(e.model.Requests()) != 1 {
		t.Errorf("prepared %q and %q with %d requests", first, second, len(e.model.Requests()))
	}
}

func TestItsOwnEditAndAFormattersPassStartNothing(t *testing.T) {
	both := typo + "\nfunc Half(n int) int {\n\treturn n / \"2\"\n}\n"
	e := onSave(t, object{"onSaveModel": true}, module("hello.go", both), testkit.Reply{Text: `{"decline": "unclear"}`})
	e.openFile("hello.go")
	e.finish(e.beginRepair("hello.go", e.diagnostic("hello.go", "Prinln")), run.Fixed, true)
	e.saveFailing("hello.go", e.text("hello.go"), "mismatched")
	e.saveFailing("hello.go", strings.ReplaceAll(e.text("hello.go"), "\t", "    "), "mismatched")
	if n := len(e.model.Requests()); n != 0 {
		t.Fatalf("%d requests", n)
	}
	e.saveFailing("hello.go", e.text("hello.go")+"\nvar Mine = 1\n", "mismatched")
	if n := len(e.model.Requests()); n != 1 {
		t.Errorf("%d requests after the user's own edit", n)
	}
}

func TestANewerSaveSupersedesAnOlderOne(t *testing.T) {
	e := onSave(t, object{"onSaveModel": true}, module("half.go", halved), mendHalf.Held())
	e.openFile("half.go")
	e.setText("half.go", half)
	e.notify("textDocument/didSave", object{"textDocument": object{"uri": e.uri("half.go")}})
	<-e.model.Holding
	if prepared := e.saveFailing("half.go", typo, "Prinln"); prepared != "Prinln → Println" {
		t.Errorf("prepared %q", prepared)
	}
}

func TestBurstsEndInOneCurrentResult(t *testing.T) {
	e := onSave(t, object{}, module("hello.go", hello))
	for i := range 30 {
		e.notify("textDocument/willSave", object{"textDocument": object{"uri": e.uri("hello.go")}, "reason": 2})
		e.saveHello(fmt.Sprintf("package p\n\nvar _ = draft%d\n", i))
	}
	branch := map[string]string{}
	for i := range 300 {
		branch[fmt.Sprintf("docs/d%d/page%d.txt", i%20, i)] = "text"
	}
	testkit.Write(t, e.root, branch)
	e.saveHello(typo)
	e.hears("selfrepair/status", `"problems":1,"prepared":"Prinln → Println"`)
	e.diagnostic("hello.go", "Prinln")
}

func TestPauseAndRebaseHoldBackgroundWork(t *testing.T) {
	t.Run("pause", func(t *testing.T) {
		e := onSave(t, object{}, module("hello.go", typo))
		e.diagnostic("hello.go", "Prinln")
		e.decode(e.reply(e.execute("selfrepair.pause")), nil)
		e.hears("selfrepair/status", "paused")
		e.saveHello(strings.Replace(typo, "Prinln", "Printn", 1))
		// What is asked for still runs, and nothing was prepared meanwhile.
		e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("hello.go")})), nil)
		if d := e.diagnostic("hello.go", "Printn"); e.actions("hello.go", d.Range, d)[0].Title != "Self-repair this problem" {
			t.Error("a fix was prepared during the pause")
		}
		e.decode(e.reply(e.execute("selfrepair.pause")), nil)
		e.hears("selfrepair/status", `"prepared":"Printn →`)
	})
	t.Run("rebase", func(t *testing.T) {
		e := onSave(t, object{}, module("hello.go", typo, ".git/rebase-merge/onto", ""))
		e.hears("selfrepair/status", `"state":"resting","problems":0`)
		if err := os.RemoveAll(filepath.Join(e.root, ".git", "rebase-merge")); err != nil {
			t.Fatal(err)
		}
		e.diagnostic("hello.go", "Prinln")
	})
}

func TestAPreparedFixIsVerifiedAgainAfterAChangeThatNoEventTold(t *testing.T) {
	e := onSave(t, object{}, module("hello.go", hello, "half.go", half))
	e.openFile("half.go")
	e.setText("half.go", halved)
	if prepared := e.saveFailing("hello.go", typo, "Prinln"); prepared == "" {
		t.Fatal("nothing was prepared")
	}
	e.decode(e.reply(e.execute("selfrepair.pause")), nil)
	// The unsaved text that made half.go compile goes with its buffer.
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.uri("half.go")}})
	if result := e.finish(e.beginRepair("hello.go", e.diagnostic("hello.go", "Prinln")), run.Partial, false); len(result.Remaining) == 0 {
		t.Errorf("the result tells of checks on text that is gone: %+v", result)
	}
}

func TestApplyLeavesABufferThatChangedSinceItsSave(t *testing.T) {
	e := onSave(t, object{"onSave": "apply"}, module("hello.go", hello))
	e.decode(e.reply(e.execute("selfrepair.pause")), nil)
	e.saveHello(typo)
	e.replace("hello.go", `"hello"`, `"hello!"`)
	e.decode(e.reply(e.execute("selfrepair.pause")), nil)
	e.diagnostic("hello.go", "Prinln")
	if prepared := e.rest(); prepared == "" || e.count("workspace/applyEdit") != 0 {
		t.Errorf("prepared %q and sent %d edits", prepared, e.count("workspace/applyEdit"))
	}
}
