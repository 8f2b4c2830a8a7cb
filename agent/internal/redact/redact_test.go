package redact

import (
	"fmt"
	"path/filepath"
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

func TestWhatACheckCanReadOfTheRepositoryIsRedacted(t *testing.T) {
	repository := testkit.Folder(t, map[string]string{
		".git/HEAD": "", ".gitignore": "*.csv\nlocal.yml\nmounted/\n*.log\n", "apps/web/app.py": "",
		"backend/.env":                 "DB_PASS=poppy\nAWS_SECRET=/Kq8ZxT2mLw9RvB4nYc7HdJ1",
		"backend/db.py":                `connect(password="aster")`,
		"backend/old.log":              "db.py: ValueError: 'not priced'",
		"local.yml":                    "password: daisy",
		"data/people.csv":              "Ada Madeup,000-12-3456",
		"apps/web/uploads.csv":         "app.py,000-65-4321",
		"apps/web/mounted/db_password": "tulip\n",
		"apps/web/.pgpass":             "db:5432:shop:app:lupin\n",
		"apps/web/.netrc":              "machine db login app password peony\n",
	})
	options := shadow.Options{IgnoredLimit: 1 << 20}
	snap, err := shadow.Open(t.TempDir(), filepath.Join(repository, "apps", "web"), options).Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	s := secretsOf(snap.With(nil))
	s.Notice(nil, &problem.Report{Problems: []problem.Problem{{Message: "the build failed"}}})
	for log, want := range map[string]string{
		"poppy tulip lupin peony /Kq8ZxT2mLw9RvB4nYc7HdJ1": "# # # # #",
		"password: daisy":                                  "password: #",
		"000-12-3456 and 000-65-4321":                      "# and #",
		`../../backend/db.py:1: connect(password="aster")`: `../../backend/db.py:1: connect(password="#")`,
		"ValueError: 'not priced'":                         "ValueError: 'not priced'",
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

func TestASecretThatHoldsAnotherGoesWhole(t *testing.T) {
	s := secretsOf(treeOf(t, map[string]string{".env": "A_TOKEN=k3vq81zmx7\nB_TOKEN=k3vq81zmx7-w9\nC_TOKEN=z5-k3vq81zmx7\n"}))
	if got := s.Redact("sent k3vq81zmx7-w9 and z5-k3vq81zmx7"); got != "sent [redacted] and [redacted]" {
		t.Error(got)
	}
}
