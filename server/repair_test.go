package server_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

const (
	goMod = "module example.com/p\n\ngo 1.22\n"
	hello = "package p\n\nimport \"fmt\"\n\nfunc Hello() {\n\tfmt.Println(\"hello\")\n}\n"
	// No rule can fix half.
	half     = "package p\n\n// Half halves.\nfunc Half(n int) int {\n\treturn n / \"2\"\n}\n"
	halfTest = "package p\n\nimport \"testing\"\n\nfunc TestHalf(t *testing.T) {\n\tif Half(8) != 4 {\n\t\tt.Error(\"wrong half\")\n\t}\n}\n"
)

var (
	typo     = strings.Replace(hello, "Println", "Prinln", 1)
	halved   = strings.Replace(half, `"2"`, "2", 1)
	mendHalf = testkit.Edit("half.go", `	return n / "2"`, "	return n / 2")
)

func module(pairs ...string) map[string]string {
	files := map[string]string{"go.mod": goMod}
	for pair := range slices.Chunk(pairs, 2) {
		files[pair[0]] = pair[1]
	}
	return files
}

// heldRepair starts a repair of half.go, and returns once the model is in mid-reply.
func heldRepair(t *testing.T) (e *editor, id int) {
	e = start(t, setup{files: module("half.go", half), replies: []testkit.Reply{mendHalf.Held()}})
	e.openFile("half.go")
	id = e.beginRepair("half.go", e.diagnostic("half.go", "mismatched types"))
	<-e.model.Holding
	return e, id
}

func TestRuleRepairsCRLFAfterEmojiWithATinyEdit(t *testing.T) {
	good := "package p\r\n\r\nimport \"fmt\"\r\n\r\nfunc Hello() {\r\n\tfmt.Print(\"😀é😀\"); fmt.Println(\"hello\")\r\n}"
	e := start(t, setup{files: module("hello.go", "\ufeff"+strings.Replace(good, "Println", "Prinln", 1))})
	untouched := e.unchanged()
	e.openFile("hello.go")
	d := e.diagnostic("hello.go", "undefined: fmt.Prinln")
	if got := e.covered("hello.go", d.Range); got != "Prinln" || d.Source != "selfrepair" || d.Severity != 1 {
		t.Errorf("the diagnostic %+v covers %q", d, got)
	}
	e.finish(e.beginRepair("hello.go", d), run.Fixed, true)
	e.wantText("hello.go", good)
	if len(e.edits) != 1 || e.edits[0].NewText != "t" || e.edits[0].Range.Start != e.edits[0].Range.End {
		t.Errorf("edits: %+v", e.edits)
	}
	e.cleared("hello.go")
	e.hears("window/showMessage", "Prinln → Println · passed go build, go vet · no tokens")
	untouched()
}

func TestRepairWorksOnUnsavedText(t *testing.T) {
	e := start(t, setup{files: module("hello.go", hello), basic: true})
	untouched := e.unchanged()
	e.openFile("hello.go")
	e.replace("hello.go", `"hello"`, `strings.ToUpper("hello")`)
	e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("hello.go")}), run.Fixed, true)
	e.wantText("hello.go", "package p\n\nimport (\n\t\"fmt\"\n\t\"strings\"\n)\n\nfunc Hello() {\n\tfmt.Println(strings.ToUpper(\"hello\"))\n}\n")
	untouched()
}

func TestFixInAFileThatIsNotOpen(t *testing.T) {
	e := start(t, setup{files: module("a.go", "package p\n", "b.go", "\ufeffpackage p; import \"fmt\"; var _ = fmt.Sprnt(1)\n")})
	e.openFile("a.go")
	e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("a.go")}), run.Fixed, true)
	e.wantText("b.go", "package p; import \"fmt\"; var _ = fmt.Sprint(1)\n")
	e.hears("window/showMessage", "may be unsaved: b.go")
}

func TestOnlyTheChosenProblemIsRepaired(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo+"\nvar _ = fmt.Sprnt(1)\n")})
	e.openFile("hello.go")
	result := e.finish(e.beginRepair("hello.go", e.diagnostic("hello.go", "Prinln")), run.Fixed, true)
	e.wantText("hello.go", hello+"\nvar _ = fmt.Sprnt(1)\n")
	if len(result.Remaining) != 1 || !strings.Contains(result.Remaining[0].Message, "Sprnt") {
		t.Errorf("remaining: %v", result.Remaining)
	}
}

func TestProgressShowsPhaseAttemptAndWords(t *testing.T) {
	wrong := testkit.Edit("half.go", `	return n / "2"`, "	return n / two")
	e := start(t, setup{files: module("half.go", half), replies: []testkit.Reply{wrong, mendHalf}})
	e.openFile("half.go")
	e.finish(e.beginRepair("half.go", e.diagnostic("half.go", "mismatched types")), run.Fixed, true)
	e.wantText("half.go", halved)
	all := fmt.Sprint(slices.Collect(maps.Values(e.progress)))
	for _, want := range []string{"begin", "report checking", "fixing, attempt 1", "attempt 1 failed", "fixing, attempt 2: {\"summary\": \"mend half", "verifying, attempt 2", "end half.go: mend"} {
		if !strings.Contains(all, want) {
			t.Errorf("progress lacks %q: %s", want, all)
		}
	}
	if second := e.model.Requests()[1].Text; !strings.Contains(second, "undefined: two") {
		t.Errorf("the second request lacks the new error:\n%s", second)
	}
}

func TestModelsPatchMeetsTheTestsThatItAffects(t *testing.T) {
	compiles := testkit.Edit("half.go", "	return n / 2", "	return n / 3")
	e := start(t, setup{files: module("half.go", halved, "half_test.go", halfTest), replies: []testkit.Reply{
		testkit.Edit("half.go", `	return n / "2"`, "	return n / 3"), compiles, mendHalf}})
	e.openFile("half.go")
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("half.go")})), nil) // records that the test passes
	e.replace("half.go", "2", `"2"`)
	e.save("half.go")
	result := e.finish(e.beginRepair("half.go", e.diagnostic("half.go", "mismatched types")), run.Fixed, true)
	e.wantText("half.go", halved)
	if !strings.Contains(e.model.Requests()[1].Text, "TestHalf passed when it last ran") || result.Checks[2].Status != "passed" {
		t.Errorf("checks: %+v\nsecond request: %s", result.Checks, e.model.Requests()[1].Text)
	}
}

func TestADoubtIsShownBeforeAnythingIsApplied(t *testing.T) {
	e := start(t, setup{files: module("half.go", half, "half_test.go", halfTest), replies: []testkit.Reply{testkit.Edit("half.go", `	return n / "2"`, "	return n / 3")}})
	e.locked(func() { e.answer = func(string, json.RawMessage) any { return object{"title": "Reject"} } })
	e.openFile("half.go")
	e.finish(e.beginRepair("half.go", e.diagnostic("half.go", "mismatched types")), run.Fixed, false)
	e.hears("window/showMessageRequest", "TestHalf fails with the patch")
	e.wantText("half.go", half)
}

func TestFailingTestShowsOnlyWhenAskedForAndIsRepaired(t *testing.T) {
	wrong := strings.Replace(half, `/ "2"`, "* 2", 1)
	e := start(t, setup{files: module("half.go", wrong, "half_test.go", halfTest, "vet.go", "package p\n\nfunc f(x int) int {\n\tx = x\n\treturn x\n}\n"),
		replies: []testkit.Reply{testkit.Edit("half.go", "	return n * 2", "	return n / 2")}})
	e.openFile("half_test.go")
	if d := e.diagnostic("vet.go", "self-assignment"); d.Severity != 2 {
		t.Errorf("a vet finding has severity %d", d.Severity)
	}
	e.locked(func() {
		if len(e.published["half_test.go"]) > 0 {
			t.Errorf("tests ran in the background: %v", e.published)
		}
	})
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("half.go")})), nil)
	e.finish(e.beginRepair("half_test.go", e.diagnostic("half_test.go", "wrong half")), run.Fixed, true)
	e.wantText("half.go", halved)
	e.cleared("half_test.go")
}

func TestWithNoModelItSaysHowToSetOneUp(t *testing.T) {
	e := start(t, setup{files: module("half.go", half)})
	e.openFile("half.go")
	if result := e.finish(e.beginRepair("half.go", e.diagnostic("half.go", "mismatched types")), run.GaveUp, false); result.Reason != run.NoModel {
		t.Errorf("reason: %s", result.Reason)
	}
	e.hears("window/showMessage", "no model is set up (model.name)")
}

func TestCancel(t *testing.T) {
	t.Run("request", func(t *testing.T) {
		e, id := heldRepair(t)
		untouched := e.unchanged()
		e.notify("$/cancelRequest", object{"id": id})
		if reply := e.reply(id); reply.Error == nil || reply.Error.Code != -32800 || len(e.open) > 0 {
			t.Errorf("reply: %+v, open progress: %v", reply, e.open)
		}
		e.wantText("half.go", half)
		untouched()
	})
	t.Run("progress", func(t *testing.T) {
		e, id := heldRepair(t)
		var token string
		e.await("progress", func() bool {
			for token = range e.open {
				return true
			}
			return false
		})
		e.notify("window/workDoneProgress/cancel", object{"token": token})
		e.finish(id, run.Cancelled, false)
	})
	t.Run("command", func(t *testing.T) {
		e, id := heldRepair(t)
		e.decode(e.reply(e.execute("selfrepair.cancel")), nil)
		e.finish(id, run.Cancelled, false)
	})
}

func TestTypingDuringARepair(t *testing.T) {
	const added = "package p\n\nconst Added = 1\n"
	t.Run("elsewhere", func(t *testing.T) {
		e, id := heldRepair(t)
		e.replace("half.go", "package p\n", added)
		if len(e.actions("half.go", span{}, diagnostic{Message: "anything"})) != 1 {
			t.Error("no action during a repair")
		}
		e.model.Release()
		result := e.finish(id, run.Fixed, true)
		e.wantText("half.go", strings.Replace(halved, "package p\n", added, 1))
		if result.ModelCalls != 1 {
			t.Errorf("%d model calls", result.ModelCalls)
		}
	})
	t.Run("same line", func(t *testing.T) {
		e, id := heldRepair(t)
		e.replace("half.go", `"2"`, `"3"`)
		e.actions("half.go", span{})
		e.model.Release()
		e.finish(id, run.Conflict, false)
		e.hears("window/showMessage", "same lines of half.go changed")
		e.wantText("half.go", strings.Replace(half, `"2"`, `"3"`, 1))
	})
	t.Run("so that the patch no longer passes", func(t *testing.T) {
		e, id := heldRepair(t)
		e.replace("half.go", "(n int) int", "(n string) int")
		e.actions("half.go", span{})
		e.model.Release()
		e.finish(id, run.Conflict, false)
	})
	for name, lenient := range map[string]bool{"as the edit arrives": false, "in an editor that hides a stale edit": true} {
		t.Run(name, func(t *testing.T) {
			e, id := heldRepair(t)
			e.locked(func() { e.lenient, e.beforeEdit = lenient, func() { e.replace("half.go", "package p\n", added) } })
			e.model.Release()
			e.finish(id, run.Fixed, true)
			e.wantText("half.go", strings.Replace(halved, "package p\n", added, 1))
		})
	}
}

func TestEditorGoesAwayDuringARepair(t *testing.T) {
	e, _ := heldRepair(t)
	untouched := e.unchanged()
	_ = e.in.Close()
	if err := <-e.ended; err != nil {
		t.Error(err)
	}
	untouched()
}

func TestNewFileIsPreviewedAndCreated(t *testing.T) {
	reply := testkit.Reply{Text: "two.go\n<<<<<<< SEARCH\n=======\npackage p\n\nconst divisor = 2\n>>>>>>> REPLACE\n"}
	e := start(t, setup{files: module("half.go", strings.Replace(half, `"2"`, "divisor", 1)), replies: []testkit.Reply{reply}})
	e.openFile("half.go")
	e.finish(e.beginRepair("half.go", e.diagnostic("half.go", "divisor")), run.Fixed, true)
	e.hears("window/showMessageRequest", "+const divisor = 2")
	e.wantText("two.go", "package p\n\nconst divisor = 2\n")
}

func TestUndoKeepsLaterTyping(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo)})
	e.openFile("hello.go")
	e.finish(e.beginRepair("hello.go", e.diagnostic("hello.go", "Prinln")), run.Fixed, true)
	e.replace("hello.go", "package p", "// Package p greets.\npackage p")
	e.decode(e.reply(e.execute("selfrepair.undo")), nil)
	e.wantText("hello.go", "// Package p greets.\n"+typo)
	if again := e.reply(e.execute("selfrepair.undo")); again.Error == nil {
		t.Error("a second undo succeeded")
	}
}

func TestTwoUndosAtOnceSendOneEdit(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo), basic: true})
	e.openFile("hello.go")
	e.finish(e.beginRepair("hello.go", e.diagnostic("hello.go", "Prinln")), run.Fixed, true)
	arrived, release := make(chan struct{}), make(chan struct{})
	e.locked(func() { e.beforeEdit = func() { close(arrived); <-release } })
	first := e.execute("selfrepair.undo")
	<-arrived
	second := e.execute("selfrepair.undo")
	// An undo that waits its turn gives no sign, so a slower command lets it get that far.
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("hello.go")})), nil)
	close(release)
	if (e.reply(first).Error == nil) == (e.reply(second).Error == nil) || e.count("workspace/applyEdit") != 2 {
		t.Errorf("the repair and its undo took %d edits", e.count("workspace/applyEdit"))
	}
	e.wantText("hello.go", typo)
}

func TestRejectingOneOfTwoEqualFixesOffersTheOther(t *testing.T) {
	const text = "package p\n\nvar loadn, loads = 1, 2\n\nvar _, _, _ = loadn, loads, load\n"
	e := start(t, setup{files: module("p.go", text), ours: true})
	e.locked(func() {
		e.answer = func(_ string, params json.RawMessage) any {
			return object{"accepted": strings.Contains(string(params), `"message":"p.go: load → loads`)}
		}
	})
	e.openFile("p.go")
	e.finish(e.beginRepair("p.go", e.diagnostic("p.go", "undefined")), run.Fixed, true)
	if e.wantText("p.go", strings.Replace(text, "load\n", "loads\n", 1)); e.count("selfrepair/preview") != 2 {
		t.Errorf("%d previews", e.count("selfrepair/preview"))
	}
}
