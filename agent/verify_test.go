package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func TestSlowTestsAreSparedAPatchThatDoesNotHelp(t *testing.T) {
	t.Setenv("SELFREPAIR_HOME", t.TempDir())
	defer func(was time.Duration) { slowTests = was }(slowTests)
	slowTests = 0
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("SLOW_LOG", log)
	const line = "func Half(n int) int { return n * 2 }"
	model := testkit.StartModel(
		testkit.Edit("p.go", line, "func Half(n int) int { return n * 3 }"),
		testkit.Edit("p.go", line, "func Half(n int) int { return n / 2 }"))
	defer model.Close()
	project, err := Open(testkit.Folder(t, map[string]string{
		"go.mod": "module p\n\ngo 1.22\n",
		"p.go":   "package p\n\n" + line + "\n",
		"p_test.go": "package p\n\nimport (\n\t\"fmt\"\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestHalf(t *testing.T) {\n\tif Half(8) != 4 {\n\t\tt.Error(\"wrong\")\n\t}\n}\n\n" +
			"func TestSlow(t *testing.T) {\n\tf, _ := os.OpenFile(os.Getenv(\"SLOW_LOG\"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)\n\tfmt.Fprint(f, Half(8), \" \")\n}\n",
	}), Options{Flags: map[string]any{"model.name": "scripted", "model.base_url": model.URL, "repair.sandbox": "off"}})
	if err != nil {
		t.Fatal(err)
	}
	result := project.Repair(t.Context(), Request{})
	seen, _ := os.ReadFile(log)
	if result.Outcome != run.Fixed || result.Attempts != 2 || !strings.HasPrefix(string(seen), "16 4 ") || result.Checks[2].TestsRun != 2 {
		t.Errorf("the slow test saw %q; result: %+v", seen, result)
	}
}
