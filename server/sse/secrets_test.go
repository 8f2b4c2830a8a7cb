package sse

import (
	"fmt"
	"strings"
	"testing"

	"selfrepair/internal/config"
	"selfrepair/internal/journal"
	"selfrepair/internal/testkit"
)

const password = "Madeup-Pw-77"

func TestALogFromElsewhereIsRedactedBeforeItsRunBegins(t *testing.T) {
	model := testkit.StartModel(mend("hello").Held()).Use(t)
	files := project(".", "hello")
	files["config/.env"] = "DB_PASS=" + password
	c := serve(t, Options{Folders: []string{testkit.Folder(t, files)}})
	c.begin("")
	<-model.Holding
	waiting := c.begin(`{"errorLog": "cannot log in with ` + password + `"}`)
	record := must(journal.In(must(config.UserDirs()).State).Read(strings.TrimPrefix(waiting, "/v1/repairs/")))
	model.Release()
	if got := record.Task.Goal.Log; got != "cannot log in with [redacted]" {
		t.Errorf("the record has %q", got)
	}
}

func TestDoneIsRedactedButForItsDiff(t *testing.T) {
	testkit.StartModel(mend("hello")).Use(t)
	files := project(".", "hello")
	files[".env"] = "DB_PASS=" + password
	files["greet"] = "# " + password + "\n" + files["greet"]
	files[".selfrepair.toml"] += "[[check]]\ncommand = 'cat .env; exit 1'\nstage = 'test'\n" +
		"[repair]\nmax_attempts = 1\n"
	c := serve(t, Options{Folders: []string{testkit.Folder(t, files)}})
	events := c.stream("POST", "/v1/repairs", `{"dryRun": true}`).rest()
	done := events[len(events)-1].object()
	if !strings.Contains(fmt.Sprint(done["diff"]), password) {
		t.Errorf("the diff would not apply: %v", done)
	}
	delete(done, "diff")
	if said := fmt.Sprint(done); strings.Contains(said, password) || !strings.Contains(said, "=[redacted]") {
		t.Errorf("got %s", said)
	}
}
