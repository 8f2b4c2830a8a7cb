package agent

import (
	"testing"
	"time"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func TestRunStopsAtItsTimeBudget(t *testing.T) {
	model := testkit.StartModel(testkit.Edit("a.go", "var N int = text", "var N int = text // later"), testkit.Edit("a.go", "var N int = text", "var N = text"))
	defer model.Close()
	t.Setenv("SELFREPAIR_HOME", t.TempDir())
	t.Setenv("SELFREPAIR_PROVIDER", "openai")
	t.Setenv("SELFREPAIR_BASE_URL", model.URL)
	t.Setenv("SELFREPAIR_MODEL", "scripted")
	project, err := Open(testkit.Folder(t, map[string]string{
		"go.mod": "module p\n\ngo 1.22\n", "a.go": "package p\n\nconst text = \"a\"\n\nvar N int = text\n",
	}), Options{})
	if err != nil {
		t.Fatal(err)
	}
	var r *repair
	r = project.newRepair(Request{Events: func(e run.Event) {
		// The first attempt takes all the time there is.
		if build, ok := e.(run.Build); ok && build.Attempt == 1 {
			r.started = r.started.Add(-time.Duration(project.settings.Repair.MaxSeconds+1) * time.Second)
		}
	}})
	r.run(t.Context())
	if got := r.record.Result; got.Outcome != run.GaveUp || got.Reason != run.TimeLimit || len(model.Requests()) != 1 {
		t.Errorf("%s (%s) after %d requests: %s", got.Outcome, got.Reason, len(model.Requests()), got.Summary)
	}
}
