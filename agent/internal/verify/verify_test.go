package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/agent/internal/project"
	"selfrepair/agent/internal/recorder"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/journal"
	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

func TestSlowTestsAreSparedAPatchThatDoesNotHelp(t *testing.T) {
	t.Setenv("SELFREPAIR_HOME", t.TempDir())
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("SLOW_LOG", log)
	const source = "package p\n\nfunc Half(n int) int { return n * 2 }\n"
	p, err := project.Finder{Toolchains: all.Toolchains}.Open(testkit.Folder(t, map[string]string{
		"go.mod": "module p\n\ngo 1.22\n",
		"p.go":   source,
		"p_test.go": `package p

import (
	"fmt"
	"os"
	"testing"
)

func TestHalf(t *testing.T) {
	if Half(8) != 4 {
		t.Error("wrong")
	}
}

func TestSlow(t *testing.T) {
	f, _ := os.OpenFile(os.Getenv("SLOW_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	fmt.Fprint(f, Half(8), " ")
}
`}), project.Options{Flags: map[string]any{"repair.sandbox": "off"}})
	if err != nil {
		t.Fatal(err)
	}
	view, err := p.Look(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	c := &Checker{Project: p, View: view, Recorder: recorder.New(p.Journal(), journal.Record{}, strings.Clone)}
	start, err := c.Start(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := range start.Report.Checks {
		start.Report.Checks[i].Took = slowTests
	}
	for _, step := range []struct {
		code     string
		rejected bool
	}{{"n * 3", true}, {"n / 2", false}} {
		change := patch.Change{Path: "p.go", Before: source, After: strings.Replace(source, "n * 2", step.code, 1)}
		if report, _, err := c.Screen(t.Context(), start, patch.Of(change)); err != nil || (report != nil) != step.rejected {
			t.Errorf("%s: got %v, %v", step.code, report, err)
		}
	}
	if seen, _ := os.ReadFile(log); string(seen) != "16 4 " {
		t.Errorf("the slow test saw %q", seen)
	}
}
