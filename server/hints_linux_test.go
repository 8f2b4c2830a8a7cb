package server_test

import (
	"fmt"
	"testing"

	"selfrepair/internal/testkit"
)

func TestALargeProjectIsCheckedRightlyOnHintsAlone(t *testing.T) {
	testkit.Need(t, "sh")
	t.Setenv("SELFREPAIR_INOTIFY", "off")
	files := map[string]string{"near/a.txt": "wrong at first\n", "far/b.txt": "\n",
		".selfrepair.toml": "[[check]]\ncommand = '! grep -n wrong near/a.txt far/b.txt | sed \"s/:1:/:1:1: /\" | grep .'\n"}
	for i := range 2_000 {
		files[fmt.Sprint("many/", i)] = ""
	}
	e := launch(t, setup{files: files, initialize: func(_ *editor, params object) {
		workspace := params["capabilities"].(object)["workspace"].(object)
		workspace["didChangeWatchedFiles"] = object{"dynamicRegistration": true}
	}})
	e.hears("client/registerCapability", "workspace/didChangeWatchedFiles")
	e.diagnostic("near/a.txt", "at first")
	write := func(text string) {
		testkit.Write(t, e.root, map[string]string{"near/a.txt": text})
		e.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": e.uri("near/a.txt"), "type": 2}}})
	}
	write("wrong again\n")
	e.diagnostic("near/a.txt", "again")
	testkit.Write(t, e.root, map[string]string{"far/b.txt": "wrong unheard\n"})
	write("right\n")
	e.diagnostic("far/b.txt", "unheard")
	e.cleared("near/a.txt")

	e.notify("selfrepair/options", object{"options": object{"trusted": true, "repair": object{"watch": false}}})
	e.hears("client/unregisterCapability", "workspace/didChangeWatchedFiles")
}

func TestAWatcherThatFallsShortIsToldOf(t *testing.T) {
	t.Setenv("SELFREPAIR_INOTIFY", "off")
	launch(t, setup{files: complaining(t, "a.txt:1:1: wrong", "a\n")}).hears("window/showMessage", "seen at the next save")
}
