//go:build realmodel

package agent_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"selfrepair/agent"
	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

// A bug is a small Go package with one fault that no rule fixes, and a condition that holds once it is repaired.
type bug struct{ name, source, holds string }

// tuningBugs are those whose replies shaped the prompt and the reader. reportedBugs never did.
var tuningBugs = []bug{
	{"overwritten sum", "func Total(prices []int) int {\n\ttotal := 0\n\tfor _, p := range prices {\n\t\ttotal = p\n\t}\n\treturn total\n}", "Total([]int{3, 4}) == 7"},
	{"string for int", "func Half(n int) int {\n\treturn n / \"2\"\n}", "Half(8) == 4"},
}

var reportedBugs = []bug{
	{"turned comparison", "func Larger(a, b int) int {\n\tif a < b {\n\t\treturn a\n\t}\n\treturn b\n}", "Larger(3, 9) == 9 && Larger(9, 3) == 9"},
	{"skipped first", "func Sum(xs []int) int {\n\tsum := 0\n\tfor i := 1; i < len(xs); i++ {\n\t\tsum += xs[i]\n\t}\n\treturn sum\n}", "Sum([]int{5, 6}) == 11"},
	{"unhandled result", "import \"strconv\"\n\nfunc Parse(s string) int {\n\tn := strconv.Atoi(s)\n\treturn n\n}", `Parse("12") == 12`},
	{"missing argument", "import \"strings\"\n\nfunc Words(ws []string) string {\n\t// The words are separated by spaces.\n\treturn strings.Join(ws)\n}", `Words([]string{"a", "b"}) == "a b"`},
	{"dropped append", "func Evens(xs []int) []int {\n\tvar out []int\n\tfor _, x := range xs {\n\t\tif x%2 == 0 {\n\t\t\tappend(out, x)\n\t\t}\n\t}\n\treturn out\n}", "len(Evens([]int{2, 3, 4})) == 2"},
	{"number in text", "func Label(n int) string {\n\treturn \"item \" + n\n}", `Label(12) == "item 12"`},
	{"wrong remainder", "func IsEven(n int) bool {\n\treturn n%2 == 1\n}", "IsEven(4) && !IsEven(5)"},
	{"missing error", "func Half(n int) (int, error) {\n\treturn n / 2\n}\n\nfunc First(n int, _ error) int { return n }", "First(Half(8)) == 4"},
	{"zero product", "func Product(xs []int) int {\n\tproduct := 0\n\tfor _, x := range xs {\n\t\tproduct *= x\n\t}\n\treturn product\n}", "Product([]int{3, 4}) == 12"},
	{"bytes for text", "func Text(data []byte) string {\n\treturn data\n}", `Text([]byte("hi")) == "hi"`},
}

// TestRealModel measures a real model, and is run only on request: see docs/models.md.
// A low rate is a finding, not a failure. A run that ends in an error is one.
func TestRealModel(t *testing.T) {
	name, address := os.Getenv("SELFREPAIR_TEST_MODEL"), os.Getenv("SELFREPAIR_TEST_BASE_URL")
	if name == "" || address == "" {
		t.Fatal("set SELFREPAIR_TEST_MODEL and SELFREPAIR_TEST_BASE_URL")
	}
	t.Setenv("SELFREPAIR_HOME", t.TempDir())
	flags := map[string]any{"model.name": name, "model.base_url": address, "model.max_output_tokens": 250, "repair.max_attempts": 1, "model.timeout_seconds": 900}
	for set, bugs := range map[string][]bug{"tuning": tuningBugs, "reported": reportedBugs} {
		t.Run(set, func(t *testing.T) {
			fixed := 0
			for _, b := range bugs {
				if result := repairBug(t, b, flags); result.Success() {
					fixed++
				}
			}
			t.Logf("%s fixed %d of %d", name, fixed, len(bugs))
		})
	}
}

func repairBug(t *testing.T, b bug, flags map[string]any) run.Result {
	dir := testkit.Folder(t, map[string]string{
		"go.mod":       "module example.com/calc\n\ngo 1.22\n",
		"calc.go":      "package calc\n\n" + b.source + "\n",
		"calc_test.go": fmt.Sprintf("package calc\n\nimport \"testing\"\n\nfunc TestCalc(t *testing.T) {\n\tif ok := %s; !ok {\n\t\tt.Error(%q)\n\t}\n}\n", b.holds, "want "+b.holds),
	})
	project, err := agent.Open(dir, agent.Options{Flags: flags})
	if err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	result := project.Repair(t.Context(), agent.Request{Task: run.Task{NoRules: true}}, agent.Host{Events: func(e run.Event) {
		switch e := e.(type) {
		case run.Data:
			said.WriteString(e.Text)
		case run.Build:
			t.Logf("%s\n=> %s, attempt %d: %s", said.String(), b.name, e.Attempt, e.Message)
			said.Reset()
		}
	}})
	t.Logf("%s\n=> %s: %s %s, %d tokens\n%s", said.String(), b.name, result.Outcome, result.Reason, result.Tokens.Total(), result.Diff)
	if result.Outcome == run.Error {
		t.Error(result.Summary)
	}
	return result
}
