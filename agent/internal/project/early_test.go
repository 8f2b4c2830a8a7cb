package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func TestAMissedEventNeverGivesAFalseClean(t *testing.T) {
	testkit.Need(t, "sh")
	t.Setenv("SELFREPAIR_HOME", t.TempDir())
	t.Setenv("SELFREPAIR_INOTIFY", "off")
	t.Setenv("SELFREPAIR_SANDBOX", "off")
	runs := filepath.Join(testkit.Folder(t, map[string]string{"runs": ""}), "runs")
	files := map[string]string{"near/a": "", "far/a": "", ".selfrepair.toml": fmt.Sprintf(
		"[[check]]\ncommand = 'echo >> %s; touch litter; ! grep broken near/a far/a'\n", runs)}
	for i := range 2_000 {
		files[fmt.Sprint("many/", i)] = ""
	}
	p, err := finder.Open(testkit.Folder(t, files), Options{})
	if err != nil {
		t.Fatal(err)
	}
	scope := check.Scope{Quick: true, Background: true}
	for _, step := range []struct {
		name, file, text     string
		hinted, early, green bool
		runs                 int
	}{
		{name: "the first check", file: "near/a", green: true, runs: 1},
		{name: "a break that is told", file: "near/a", text: "broken", hinted: true, early: true, runs: 1},
		{name: "a cure that is told", file: "near/a", hinted: true, green: true, runs: 1},
		{name: "a break that is missed", file: "far/a", text: "broken", runs: 2},
		{name: "a cure that is missed", file: "far/a", early: true, green: true, runs: 2},
	} {
		testkit.Write(t, p.root, map[string]string{step.file: step.text})
		if step.hinted {
			p.Hint([]string{filepath.Join(p.root, step.file)})
		}
		early := false
		report, err := p.CheckEarly(t.Context(), nil, scope, false, func(*problem.Report) { early = true })
		if err != nil {
			t.Fatal(err)
		}
		log, _ := os.ReadFile(runs)
		if ran := strings.Count(string(log), "\n"); early != step.early || report.Green() != step.green || ran != step.runs {
			t.Errorf("%s: early %t, green %t, after %d runs", step.name, early, report.Green(), ran)
		}
		if recalled, err := p.Check(t.Context(), nil, scope, true); err != nil || recalled.Green() != step.green {
			t.Errorf("%s: the next check disagrees (%v)", step.name, err)
		}
		testkit.Write(t, filepath.Dir(runs), map[string]string{"runs": ""})
		p.Tidy(t.Context(), nil)
	}
}
