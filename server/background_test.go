package server_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func TestSavePublishesAndClears(t *testing.T) {
	e := start(t, setup{files: module("hello.go", hello)})
	e.openFile("hello.go")
	e.setText("hello.go", typo)
	e.save("hello.go")
	e.diagnostic("hello.go", "Prinln")
	e.setText("hello.go", hello)
	e.save("hello.go")
	e.cleared("hello.go")
}

func TestChangesOnDiskInNewAndRenamedFolders(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo)})
	e.diagnostic("hello.go", "Prinln")
	testkit.Write(t, e.root, map[string]string{"a/b/b.go": "package b\n\nvar _ = first\n"})
	e.diagnostic("a/b/b.go", "first")
	if err := os.Rename(filepath.Join(e.root, "a"), filepath.Join(e.root, "z")); err != nil {
		t.Fatal(err)
	}
	e.diagnostic("z/b/b.go", "first")
	e.cleared("a/b/b.go")
	testkit.Write(t, e.root, map[string]string{"z/b/b.go": "package b\n\nvar _ = second\n"})
	e.diagnostic("z/b/b.go", "second")
}

func TestSeveralFoldersAndProjects(t *testing.T) {
	files := map[string]string{}
	for _, dir := range []string{"one/a", "one/b", "two", "three"} {
		files[dir+"/go.mod"], files[dir+"/hello.go"] = goMod, typo
	}
	e := start(t, setup{files: files, folders: []string{"one", "two"}})
	for _, dir := range []string{"one/a", "one/b", "two"} {
		e.diagnostic(dir+"/hello.go", "Prinln")
	}
	e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{
		"added": []object{{"uri": e.uri("three"), "name": "three"}}, "removed": []object{{"uri": e.uri("two"), "name": "two"}}}})
	e.diagnostic("three/hello.go", "Prinln")
	e.cleared("two/hello.go")
}

func TestFailureWithNoLocationShowsInTheOpenFile(t *testing.T) {
	testkit.Need(t, "sh")
	e := start(t, setup{files: map[string]string{".selfrepair.toml": "[[check]]\ncommand = 'echo the gears are jammed; exit 1'\n", "notes.txt": "one\ntwo\n"}})
	e.diagnostic(".selfrepair.toml", "the gears are jammed")
	e.openFile("notes.txt")
	if d := e.diagnostic("notes.txt", "the gears are jammed"); e.covered("notes.txt", d.Range) != "one" {
		t.Errorf("range: %v", d.Range)
	}
}

func TestSettingsChangeWhileRunning(t *testing.T) {
	testkit.Need(t, "sh")
	e := start(t, setup{files: module("hello.go", typo)})
	e.diagnostic("hello.go", "Prinln")
	e.locked(func() {
		e.section = object{"check": []object{{"command": "echo hello.go:1:1: from the editor; exit 1"}}}
	})
	e.notify("workspace/didChangeConfiguration", object{"settings": nil})
	e.diagnostic("hello.go", "from the editor")

	testkit.Write(t, e.root, map[string]string{".selfrepair.toml": "[repair]\nmax_atempts = 2\n"})
	e.hears("window/showMessage", ".selfrepair.toml:2: repair.max_atempts is not a setting; the nearest is repair.max_attempts")
	var report struct{ Problems []struct{ Message string } }
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("hello.go")})), &report)
	if len(report.Problems) != 1 || report.Problems[0].Message != "from the editor" {
		t.Errorf("the last good settings were not kept: %+v", report)
	}
}

func TestNothingRunsUntilTrusted(t *testing.T) {
	testkit.Need(t, "sh")
	settings := func(word string) map[string]string {
		return map[string]string{".selfrepair.toml": "trusted = true\n[[check]]\ncommand = 'echo a.txt:1:1: " + word + "; exit 1'\n", "a.txt": "a\n"}
	}
	e := start(t, setup{untrusted: true, files: map[string]string{"a.txt": "a\n"}})
	choose := func(title string) {
		e.locked(func() { e.answer = func(string, json.RawMessage) any { return object{"title": title} } })
	}
	choose("Not now")
	e.locked(func() { e.section = object{"trusted": true} })
	e.notify("workspace/didChangeConfiguration", object{"settings": nil})
	testkit.Write(t, e.root, settings("first"))
	e.openFile("a.txt")
	e.hears("window/showMessageRequest", "echo a.txt:1:1: first")
	result := e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("a.txt")}), run.Error, false)
	if !strings.Contains(result.Summary, "not trusted") || result.CheckRuns != 0 || len(e.published) != 0 {
		t.Errorf("result: %+v, diagnostics: %v", result, e.published)
	}

	choose("Trust")
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("a.txt")})), nil)
	e.diagnostic("a.txt", "first")
	testkit.Write(t, e.root, settings("second"))
	e.hears("window/showMessageRequest", "echo a.txt:1:1: second")
	e.diagnostic("a.txt", "second")
}

func TestASaveDuringACommandDatesItsFailingTests(t *testing.T) {
	wrong := strings.Replace(half, `/ "2"`, "* 2", 1)
	e := start(t, setup{files: module("half.go", wrong, "half_test.go", halfTest), replies: []testkit.Reply{mendHalf.Held()}})
	e.openFile("half.go")
	id := e.execute("selfrepair.repair", object{"uri": e.uri("half.go")})
	<-e.model.Holding
	// The disk is left alone: its event could come after the command, and hide a lost save.
	e.setText("half.go", halved)
	e.notify("textDocument/didSave", object{"textDocument": object{"uri": e.uri("half.go")}})
	e.decode(e.reply(e.execute("selfrepair.cancel")), nil)
	e.finish(id, run.Cancelled, false)
	e.diagnostic("half_test.go", "not run since your last change")
}

func TestAModuleThatJoinsAWorkspaceIsCheckedOnce(t *testing.T) {
	e := start(t, setup{ours: true, files: map[string]string{"a/go.mod": goMod, "a/hello.go": typo}})
	e.diagnostic("a/hello.go", "Prinln")
	testkit.Write(t, e.root, map[string]string{"go.work": "go 1.22\n\nuse ./a\n"})
	testkit.Write(t, e.root, map[string]string{"a/more.go": "package p\n\nvar _, _ = first, second\n"})
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("a/more.go")})), nil)
	e.await("three problems", func() bool {
		all := e.heard["selfrepair/status"]
		return strings.Contains(all[len(all)-1], `"state":"idle","problems":3`) && len(e.published["a/hello.go"]) == 1 && len(e.published["a/more.go"]) == 2
	})
}

func TestAProjectThatGoesCanComeBack(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo)})
	e.diagnostic("hello.go", "Prinln")
	if err := os.Remove(filepath.Join(e.root, "go.mod")); err != nil {
		t.Fatal(err)
	}
	e.cleared("hello.go")
	testkit.Write(t, e.root, module())
	e.diagnostic("hello.go", "Prinln")
}

func TestRestEndsWithAMergeThatChangedNoFile(t *testing.T) {
	e := start(t, setup{ours: true, files: module("hello.go", typo, ".git/HEAD", "")})
	e.diagnostic("hello.go", "Prinln")
	e.rest()
	testkit.Write(t, e.root, map[string]string{".git/MERGE_HEAD": ""})
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("hello.go")})), nil)
	e.hears("selfrepair/status", "resting")
	if err := os.Remove(filepath.Join(e.root, ".git", "MERGE_HEAD")); err != nil {
		t.Fatal(err)
	}
	e.rest()
}

func TestWithNoWorkspaceAProjectGoesWithItsLastFile(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo), folders: []string{}})
	e.openFile("hello.go")
	e.diagnostic("hello.go", "Prinln")
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.uri("hello.go")}})
	e.cleared("hello.go")
}

func TestATabWhoseFileWasDeletedIsNoLongerSource(t *testing.T) {
	e := start(t, setup{files: module("hello.go", hello, "old.go", "package p\n\nvar _ = gone\n")})
	e.openFile("old.go")
	e.diagnostic("old.go", "gone")
	if err := os.Remove(filepath.Join(e.root, "old.go")); err != nil {
		t.Fatal(err)
	}
	e.cleared("old.go")
}

func TestAnErrorThatIsMendedByHandGoesWithNoSave(t *testing.T) {
	e := start(t, setup{files: module("a.go", "package p\n\nvar _ = answer\n", "b.go", "package p\n")})
	e.diagnostic("a.go", "undefined: answer")
	e.openFile("b.go")
	e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("a.go")})), nil)
	e.setText("b.go", "package p\n\nconst answer = 42\n")
	e.cleared("a.go")
}

func TestAFailingTestStaysUntilItRunsAgain(t *testing.T) {
	wrong := strings.Replace(half, `/ "2"`, "* 2", 1)
	e := start(t, setup{files: module("half.go", wrong, "half_test.go", halfTest, "hello.go", hello)})
	check := func() { e.decode(e.reply(e.execute("selfrepair.check", object{"uri": e.uri("half.go")})), nil) }
	check()
	e.saveHello(typo)
	e.diagnostic("hello.go", "Prinln")
	e.diagnostic("half_test.go", "wrong half (not run since your last change)")
	e.saveHello(hello)
	e.openFile("half.go")
	e.setText("half.go", halved)
	check()
	e.cleared("half_test.go")
}

func TestTheStatusNamesSourceThatNoCheckReads(t *testing.T) {
	e := start(t, setup{ours: true, files: module("hello.go", hello, "site.rb", "puts 1\n")})
	e.hears("selfrepair/status", `"unchecked":".rb"`)
}
