package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

// A sample is a source file in which NAME is replaced by a name of its own, and
// the pairs of wrong and right text that a rule and a model are to mend.
type sample struct {
	extension, tool, text string
	project               map[string]string
	rule                  []string
	// model is a whole line, without its indentation.
	model [2]string
	// without is a form that the language itself forbids.
	without string
}

var samples = map[string]sample{
	"go": {extension: ".go", tool: "go", without: "cp1252", project: map[string]string{"go.mod": "module p\n\ngo 1.22\n"},
		text:  "package p\n\nimport (\n    \"fmt\"\n    \"strconv\"\n)\n\n// café\nfunc NAME(n int) {\n    fmt.Println(\"é\", strconv.Itoa(n))\n    _ = n / 2 // é\n}\n\n// the end\n",
		rule:  []string{"", "    \"strconv\"\n"},
		model: [2]string{`_ = n / "2" // é`, "_ = n / 2 // é"}},
	"python": {extension: ".py", tool: "python3", project: map[string]string{"pyproject.toml": "[project]\nname = 'p'\n"},
		text:  "# coding: CODING\n# café\ndef NAME(n):\n    if n == \"é\":\n        return n / 2  # é\n\n# the end\n",
		rule:  []string{"\"é\"\n", "\"é\":\n"},
		model: [2]string{"return n over two $ ?  # é", "return n / 2  # é"}},
	"c": {extension: ".c", tool: "cc", project: map[string]string{"Makefile": "all:\n\tfor f in *.c; do cc -fsyntax-only \"$$f\" || s=1; done; exit $${s:-0}\n"},
		text: "// café\nint NAME(int total) {\n    total += total + total;\n    /* é */ return total;\n}\n// the end\n",
		rule: []string{"return totl", "return total"}},
	"typescript": {extension: ".ts", tool: "node", project: map[string]string{"package.json": `{"scripts": {"typecheck": "tsc --noEmit"}}`, "tsconfig.json": `{"compilerOptions": {"types": [], "lib": ["es5"], "skipLibCheck": true}}`},
		text: "// café\nexport function NAME(total: number) {\n    total += total + total;\n    /* é */ return total;\n}\n// the end\n",
		rule: []string{"return totl", "return total"}},
}

// saved returns the sample in every form, with one piece of its text replaced.
func (s sample) saved(old, fresh string) map[string]string {
	files := maps.Clone(s.project)
	for i, name := range slices.Sorted(maps.Keys(testkit.SavedForms)) {
		coding := "utf-8"
		if name == "cp1252" {
			coding = name
		}
		if name != s.without {
			text := strings.NewReplacer("NAME", "F"+string(rune('a'+i)), "CODING", coding).Replace(strings.Replace(s.text, old, fresh, 1))
			files[name+s.extension] = testkit.SavedForms[name](text)
		}
	}
	return files
}

// fixThroughALink runs fix on a project that is named by a link, and returns what it printed.
func fixThroughALink(t *testing.T, s sample, files, want map[string]string, model *testkit.Model, flags ...string) string {
	testkit.Need(t, s.tool)
	root, link := filepath.Join(testkit.Folder(t, nil), "my project é"), filepath.Join(t.TempDir(), "link")
	testkit.Write(t, root, files)
	links := map[string]string{link: root}
	if s.tool == "node" {
		modules := os.Getenv("SELFREPAIR_TEST_NODE")
		if modules == "" {
			testkit.Lacks(t, "the tools that .ci/run installs and names in SELFREPAIR_TEST_NODE")
		}
		testkit.Write(t, root, map[string]string{"node_modules/.bin/.keep": ""})
		links[filepath.Join(root, "node_modules/typescript")] = filepath.Join(modules, "typescript")
		links[filepath.Join(root, "node_modules/.bin/tsc")] = "../typescript/bin/tsc"
	}
	for name, target := range links {
		if err := os.Symlink(target, name); err != nil {
			testkit.Lacks(t, "the right to make links")
		}
	}
	out, _ := command(t, t.TempDir(), model, append([]string{"fix", "--stage", "build", link}, flags...)...).CombinedOutput()
	for name, text := range want {
		if got, _ := os.ReadFile(filepath.Join(root, name)); string(got) != text {
			t.Fatalf("%s is\n%.300q, want\n%.300q\n%.3000s", name, got, text, out)
		}
	}
	return string(out)
}

func TestFilesAsPeopleSaveThemKeepEveryOtherByte(t *testing.T) {
	for language, s := range samples {
		t.Run(language+" by rule", func(t *testing.T) {
			t.Parallel()
			fixThroughALink(t, s, s.saved(s.rule[1], s.rule[0]), s.saved("", ""), scripted(t), "--no-model")
		})
		if s.model[0] == "" {
			continue
		}
		t.Run(language+" by model", func(t *testing.T) {
			t.Parallel()
			files, reply := s.saved(s.model[1], s.model[0]), testkit.Reply{}
			for name := range files {
				block := testkit.Edit(name, s.model[0], s.model[1]).Text
				if strings.HasPrefix(name, "cp1252") {
					block = strings.ReplaceAll(block, "é", "\ufffd") // as the model is shown it
				}
				if filepath.Ext(name) == s.extension {
					reply.Text += block
				}
			}
			fixThroughALink(t, s, files, s.saved("", ""), scripted(t, reply))
		})
	}
}

func TestAnEncodingThatTheLanguageForbidsIsRefusedWithTheCause(t *testing.T) {
	for name, c := range map[string]struct {
		language string
		form     func(string) string
		want     string
	}{
		"go UTF-16":     {"go", testkit.UTF16, "a.go is saved as UTF-16"},
		"python UTF-16": {"python", testkit.UTF16, "a.py is saved as UTF-16"},
		"go CR":         {"go", strings.NewReplacer("\n", "\r").Replace, "a.go ends its lines with CR alone"},
		"go cp1252":     {"go", testkit.SavedForms["cp1252"], "a.go is not saved as UTF-8"},
		"python cp1252": {"python", testkit.SavedForms["cp1252"], "a.py is not saved as UTF-8"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, model := samples[c.language], scripted(t)
			files := maps.Clone(s.project)
			files["a"+s.extension] = c.form(strings.Replace(s.text, "CODING", "utf-8", 1))
			if out := fixThroughALink(t, s, files, files, model); !strings.Contains(out, c.want) || len(model.Requests()) > 0 {
				t.Errorf("after %d requests: %s", len(model.Requests()), out)
			}
		})
	}
}
