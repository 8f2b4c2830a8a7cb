package main

import (
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

// This history holds the replay and its scoring together. It is no measure of either.
func TestReplayScoresEachKindOfBreakage(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs many checks")
	}
	testkit.Need(t, "git")
	t.Setenv("SELFREPAIR_HOME", "")
	r := repository(t.TempDir())
	git := func(args ...string) {
		t.Helper()
		if _, err := r.git(t.Context(), args...); err != nil {
			t.Fatal(err)
		}
	}
	commit := func(files map[string]string) {
		testkit.Write(t, string(r), files)
		git("add", "-A")
		git("commit", "-q", "-m", "Change")
	}
	declare := func(header, body string) string {
		return "package p\n\nfunc " + header + " int {\n\treturn " + body + "\n}\n"
	}
	const test = "package p\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total() != 6 {\n\t\tt.Fail()\n\t}\n}\n"
	git("init", "-q", "-b", "main")
	commit(map[string]string{"go.mod": "module p\n\ngo 1.22\n", "a.go": declare("price(n int)", "n"), "b.go": declare("Total()", "price(2)")})
	commit(map[string]string{"a.go": declare("cost(n int)", "n"), "b.go": declare("Total()", "cost(2)")})
	commit(map[string]string{"a.go": declare("cost(n int)", "n * 3"), "b_test.go": test})
	// An invented 0 compiles, and fails the test.
	commit(map[string]string{"a.go": declare("cost(n, rate int)", "n * rate"), "b.go": declare("Total()", "cost(2, 3)")})
	git("checkout", "-q", "-b", "side")
	commit(map[string]string{"c.go": declare("Fee()", "1")})
	git("checkout", "-q", "main")
	commit(map[string]string{"c.go": declare("Fee()", "2")})
	git("merge", "-q", "-X", "ours", "-m", "Merge", "side")
	// Each side adds Tax, in a file of its own.
	git("checkout", "-q", "-b", "tax")
	commit(map[string]string{"e.go": declare("Tax()", "1")})
	git("checkout", "-q", "main")
	commit(map[string]string{"f.go": declare("Tax()", "2")})
	git("merge", "-q", "-s", "ours", "-m", "Merge", "tax")
	commit(map[string]string{"d.go": "package p\n\nfunc Each() {\n\tfor range 3 {\n\t}\n}\n"})
	commit(map[string]string{"go.mod": "module p\n\ngo 1.21\n", "d.go": "package p\n\nfunc Each() {}\n"})

	var out strings.Builder
	if err := benchmark(t.Context(), []string{"-replay", string(r)}, &out); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{
		"| half a change | selfrepair | 2 | 1 | 0 | 0 | 1 | 0 | 0 |",
		"| a failing test | selfrepair | 1 | 0 | 0 | 0 | 0 | 1 | 0 |",
		"| an upgrade | selfrepair | 1 | 0 | 0 | 0 | 0 | 1 | 0 |",
		"| a clean merge | selfrepair | 1 |",
		"| a merge with conflicts | selfrepair | 1 | 0 | 0 | 0 | 0 | 1 | 0 |",
		"| selfrepair | 1 | 0 | 0 | 1 |",
	} {
		if !strings.Contains(out.String(), row) {
			t.Errorf("no row %q in\n%s", row, out.String())
		}
	}
}

func TestAFixIsTheAuthorsOnlyIfTheAuthorWroteItToo(t *testing.T) {
	const parent, changed = "package p\n\nfunc Post(n int) {}\n", "package p\n\nfunc Book(n int) {}\n"
	use := func(lines string) string { return "package p\n\nfunc F() {\n" + lines + "}\n" }
	v := versions{languageNamed("go"), tree{"a.go": parent, "b.go": use("\tPost(1)\n")},
		tree{"a.go": changed, "b.go": use("\tPost(1)\n")}, tree{"a.go": changed, "b.go": use("\tBook(\n\t\t1,\n\t)\n\tmore()\n")}}
	for _, c := range []struct {
		fixed          tree
		author, undoes bool
	}{
		{tree{"a.go": changed, "b.go": use("\tBook(1)\n")}, true, false},
		{tree{"a.go": changed, "b.go": use("\tBook(0)\n")}, false, false},
		{tree{"a.go": changed, "b.go": use("")}, false, false},
		{v.parent, false, true},
	} {
		if v.asAuthor(c.fixed) != c.author || v.undoes(c.fixed) != c.undoes {
			t.Errorf("%q: want the author's %t, undone %t", c.fixed, c.author, c.undoes)
		}
	}
}

func TestMadeChangesAreFinished(t *testing.T) {
	t.Setenv("SELFREPAIR_HOME", "")
	const text = "package p\n\nfunc postEntry(memo string, cents int) int { return cents }\n\nvar _ = postEntry(\"a\", 1)\n"
	project := testkit.Folder(t, map[string]string{"go.mod": "module p\n\ngo 1.22\n", "p.go": text})
	var out strings.Builder
	if err := benchmark(t.Context(), []string{"-kinds", "change: ", "-n", "1", project}, &out); err != nil {
		t.Fatal(err)
	}
	// The value for an added parameter is invented, so that fix is only offered.
	if strings.Count(out.String(), "| 1 / 0 / 0 / 0 |") != 3 || !strings.Contains(out.String(), "added | 0 / 1 / 0 / 0 |") {
		t.Error(out.String())
	}
}
