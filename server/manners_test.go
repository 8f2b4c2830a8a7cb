package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func TestAStaleDiagnosticDoesNotFailAGoodFix(t *testing.T) {
	e := start(t, setup{files: module("hello.go", typo), ours: true})
	e.openFile("hello.go")
	// The other tool never takes it back.
	e.forward(diagnostic{Range: span{position{5, 5}, position{5, 11}}, Severity: 1, Source: "gopls", Message: "undefined: fmt.Prinln"})
	if result := e.finish(e.execute("selfrepair.repair", object{"uri": e.uri("hello.go"), "scope": "file"}), run.Fixed, true); len(result.Remaining) > 0 {
		t.Errorf("remaining: %+v", result.Remaining)
	}
}

func TestTypingAndTheLightbulbRunNothingAndShowNothing(t *testing.T) {
	testkit.Need(t, "sh")
	runs := filepath.Join(t.TempDir(), "runs")
	command := "line=$(cat a.txt); echo $line >> '" + runs + "'; echo a.txt:1:1: $line; exit 1"
	e := start(t, setup{files: map[string]string{".selfrepair.toml": checkTable(command), "a.txt": "first\n"}, ours: true, replies: []testkit.Reply{},
		options: object{"repair": object{"sandbox": "off"}}})
	e.openFile("a.txt")
	d := e.diagnostic("a.txt", "first")
	e.rest()
	for i := range 50 {
		e.setText("a.txt", "typing"+strings.Repeat("g", i)+"\n")
		if actions := e.actions("a.txt", d.Range, d); len(actions) != 1 {
			t.Fatalf("actions: %+v", actions)
		}
	}
	e.setText("a.txt", "last\n")
	e.save("a.txt")
	e.diagnostic("a.txt", "last")
	// The check that the opening asked for may come late, and see one draft.
	if log, _ := os.ReadFile(runs); strings.Count(string(log), "typing") > 1 {
		t.Errorf("the checks saw:\n%s", log)
	}
	if n := e.count("window/showMessage") + e.count("window/showMessageRequest") + e.count("window/workDoneProgress/create") + e.count("selfrepair/result"); n > 0 || len(e.model.Requests()) > 0 {
		t.Errorf("%d pop-ups, and %d requests to the model", n, len(e.model.Requests()))
	}
}
