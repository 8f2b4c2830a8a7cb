package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

// The tests here measure the whole process, so none is parallel.

// forget drops what the fake editor has noted, once the server rests, so that only the server's memory counts.
func (e *editor) forget() {
	e.rest()
	e.locked(func() {
		status := e.heard["selfrepair/status"]
		e.heard = map[string][]string{"selfrepair/status": {status[len(status)-1]}}
		e.replies, e.edits, e.received = map[string]message{}, nil, nil
		for token, messages := range e.progress {
			if len(messages) > 0 && !e.open[token] {
				delete(e.progress, token)
			}
		}
	})
}

// soak runs some rounds for what is made only once, and asserts that the others leave nothing.
func (e *editor) soak(warm, rounds, kilobytes int, round func(n int)) {
	e.t.Helper()
	var before testkit.Use
	for n := range warm + rounds {
		round(n)
		if e.forget(); n == warm-1 {
			before = testkit.Measure()
		} else if done := n + 1 - warm; done > 0 && done%100 == 0 {
			e.t.Logf("after %d rounds: %+v", done, testkit.Measure())
		}
	}
	testkit.Flat(e.t, before, kilobytes)
}

// printing is a project whose check prints a file of it, and fails.
func printing(t *testing.T, files map[string]string) *editor {
	testkit.Need(t, "sh")
	files[".selfrepair.toml"] = "[[check]]\nname = 'print'\nstage = 'build'\ncommand = 'cat output.txt; exit 1'\n"
	return launch(t, setup{files: files, ours: true})
}

func TestSoakEditSaveRepair(t *testing.T) {
	testkit.Need(t, "sh")
	t.Setenv("SELFREPAIR_SANDBOX", "off") // it would only add time, in other processes
	// The cheapest check that offers a fix: it finds a slip at the start of the file.
	const at = `"artifactLocation": {"uri": "a.txt"}`
	const slip = `{"startLine": 1, "startColumn": 1, "endColumn": 5}`
	e := launch(t, setup{ours: true, options: object{"repair": object{}}, files: map[string]string{"a.txt": "", ".selfrepair.toml": `[[check]]
name = "spelling"
stage = "build"
reader = "sarif"
command = """first=$(head -c 4 *.txt); if [ x$first = xwrod ]; then cat found.json; else echo '{"runs": []}'; fi"""
`, "found.json": `{"runs": [{"results": [{"level": "error", "message": {"text": "misspelt"}, "locations": [{"physicalLocation": {` + at + `, "region": ` + slip + `}}],
			"fixes": [{"artifactChanges": [{` + at + `, "replacements": [{"deletedRegion": ` + slip + `, "insertedContent": {"text": "word"}}]}]}]}]}]}`}})
	e.openFile("a.txt")
	// Ballast makes each text that is kept by mistake show.
	ballast := strings.Repeat("some more words\n", 250)
	e.soak(6, testkit.Soak(10, 1000), 300, func(n int) {
		e.locked(func() { delete(e.published, "a.txt") })
		e.setText("a.txt", fmt.Sprintf("wrod %d\n%s", n, ballast))
		e.save("a.txt")
		d := e.diagnostic("a.txt", "misspelt")
		// Every other fix is the one that the save prepared.
		if n%2 == 0 {
			e.rest()
		}
		var result run.Result
		if e.decode(e.reply(e.beginRepair("a.txt", d)), &result); !result.Applied || !strings.HasPrefix(e.text("a.txt"), fmt.Sprintf("word %d\n", n)) {
			t.Fatalf("round %d: %+v", n, result)
		}
		e.cleared("a.txt")
	})
}

func TestSoakOurDiagnostics(t *testing.T) {
	const files, each = 10, 1100
	project := map[string]string{"output.txt": ""}
	for i := range files {
		project[fmt.Sprint(i, ".txt")] = strings.Repeat("word\n", each)
	}
	e := printing(t, project)
	e.soak(1, testkit.Soak(2, 10), 1000, func(n int) {
		var output strings.Builder
		for i := range files * each {
			fmt.Fprintf(&output, "%d.txt:%d:1: round %03d.\n", i%files, i/files+1, n)
		}
		testkit.Write(t, e.root, map[string]string{"output.txt": output.String()})
		for i := range files {
			e.diagnostic(fmt.Sprint(i, ".txt"), fmt.Sprintf("round %03d.", n))
		}
		e.locked(func() {
			if got := len(e.published["0.txt"]); got != 500 {
				t.Errorf("a file has %d diagnostics", got)
			}
		})
	})
}

func TestSoakForwardedDiagnostics(t *testing.T) {
	e := printing(t, map[string]string{"a.txt": "word\n", "output.txt": "a.txt:1:1: ours\n"})
	e.diagnostic("a.txt", "ours")
	forward := func(name string, count int) {
		all := make([]diagnostic, count)
		for i := range all {
			all[i] = diagnostic{Range: span{position{i, 0}, position{i, 1}}, Severity: 1, Source: "other", Message: fmt.Sprint("fault number ", i, " of ", name)}
		}
		e.notify("selfrepair/diagnostics", object{"uri": e.uri(name), "diagnostics": all})
		e.actions(name, span{}) // they have arrived
	}
	e.soak(1, testkit.Soak(1, 20), 300, func(n int) {
		forward(fmt.Sprint(n, ".txt"), 10_000)
		forward(fmt.Sprint(n, ".txt"), 0)
	})
	// Of those that stay, only a file's share is kept.
	before := testkit.Measure()
	forward("a.txt", 10_000)
	testkit.Flat(t, before, 300)
}

func TestSoakBranchSwitch(t *testing.T) {
	// Above 500 files, the project and its copy are followed.
	files := testkit.Soak(600, 5000)
	e := printing(t, map[string]string{"a.txt": "word\n", "output.txt": ""})
	e.soak(2, testkit.Soak(2, 6), 1000, func(n int) {
		// Half of the files change in place, and the others go with their folders for new ones.
		branch := map[string]string{}
		for i := range files / 2 {
			branch[fmt.Sprintf("both/%d/%d.txt", i/25, i)] = fmt.Sprint(n, i)
			branch[fmt.Sprintf("only%03d/%d/%d.txt", n, i/25, i)] = fmt.Sprint(n, i)
		}
		if err := os.RemoveAll(filepath.Join(e.root, fmt.Sprintf("only%03d", n-1))); err != nil {
			t.Fatal(err)
		}
		testkit.Write(t, e.root, branch)
		testkit.Write(t, e.root, map[string]string{"output.txt": fmt.Sprintf("a.txt:1:1: branch %d.\n", n)})
		e.diagnostic("a.txt", fmt.Sprintf("branch %d.", n))
	})
}
