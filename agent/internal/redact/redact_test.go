package redact

import (
	"fmt"
	"strings"
	"testing"

	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/config"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func treeOf(t testing.TB, files map[string]string) *shadow.Tree {
	t.Helper()
	options := shadow.Options{IgnoredLimit: 1 << 20}
	snap, err := shadow.Open(t.TempDir(), testkit.Folder(t, files), options).Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return snap.With(nil)
}

func secretsOf(tree *shadow.Tree) *Secrets {
	s := New(tree.Root(), config.Settings{}, nil, all.Toolchains)
	s.Learn(tree)
	return s
}

func TestALogKeepsItsErrorAndLosesTheData(t *testing.T) {
	s := secretsOf(treeOf(t, map[string]string{
		".gitignore": "*.csv\n*.log\n", "bank.py": "rows('name')",
		"people.csv": "name,ssn\nAda Madeup,000-12-3456,12.50,1,2\n", "old.log": "bank.py: ValueError: 'not priced'",
	}))
	s.BeThorough()
	for log, want := range map[string]string{
		"[['name'], ['Ada Madeup', '000-12-3456']]": "[['name'], ['# #', '#']]",
		"got [Ada Madeup 000-12-3456], want []":     "got [# # #], want []",
		"['Ada Mad...-3456', '12.50']":              "['# #...-#', '#']",
		"bank.py: ValueError: 'not priced'":         "bank.py: ValueError: 'not priced'",
		"assert 1 == 2":                             "assert 1 == 2",
	} {
		if got := strings.ReplaceAll(s.Redact(log), "[redacted]", "#"); got != want {
			t.Errorf("%s became %s", log, got)
		}
	}
}

// BenchmarkLearning is what redaction adds to a run with a compiler's error, and to one in which the code has run.
func BenchmarkLearning(b *testing.B) {
	files := map[string]string{".env": "DB_PASSWORD=made-up-7x9\nPORT=8080\n"}
	const line = "func f(key string) { g(key, \"some text\", 12) } // why\n"
	for i := range 300 {
		files[fmt.Sprintf("a%d.go", i)] = strings.Repeat(line, 150)
	}
	tree := treeOf(b, files)
	report := &problem.Report{Problems: []problem.Problem{{Path: "a1.go"}}}
	for _, thorough := range []bool{false, true} {
		b.Run(fmt.Sprint("thorough=", thorough), func(b *testing.B) {
			for b.Loop() {
				s := secretsOf(tree)
				s.thorough = thorough
				s.Notice(nil, report)
				s.Redact("a1.go:1:1: undefined: g")
			}
		})
	}
}
