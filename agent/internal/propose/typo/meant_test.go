package typo

import (
	"cmp"
	"strings"
	"testing"

	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

// Each case reports its last mention of a name. want is the one concern of all that is offered.
func TestOnlyATypoIsRespelt(t *testing.T) {
	for name, c := range map[string]struct {
		file, text, unknown string
		// suggested is the compiler's guess, was the file before the user's change, and other a second file.
		suggested, was, other string
		want                  policy.Kind
	}{
		"a non-word":      {text: "int total;\nf(total, totl);\n", unknown: "totl"},
		"swapped letters": {text: "int from;\nf(from, form);\n", unknown: "form"},
		"a lost letter that leaves a word": {
			text: "int start;\nf(start, star);\n", unknown: "star", want: policy.Guess},
		"initials on the next key": {
			text: "int rx_bytes;\nf(rx_bytes, tx_bytes);\n", unknown: "tx_bytes", want: policy.Guess},
		"a class that is named like a variable": {file: "a.py", unknown: "Config", want: policy.Guess,
			text: "def load(config):\n    return Config(config)\n"},
		"an opposite, and its runner-up": {text: "int encode, recode;\nf(encode, recode, decode);\n",
			unknown: "decode", suggested: "encode", want: policy.Unfinished},
		"the compiler's sibling": {
			text: "int line1;\nf(line1, line2);\n", unknown: "line2", suggested: "line1", want: policy.Unfinished},
		"a word of the project's": {text: "int gat_n, gut_size;\nf(gat_n, gut_size, gut_n);\n",
			unknown: "gut_n", want: policy.Unfinished},
		"a declaration that nothing uses": {
			text: "int max_x;\nf(max_y, max_y);\n", unknown: "max_y", want: policy.Unfinished},
		"a rename that the change shows": {text: "int max_x;\nf(max_y);\n", unknown: "max_y",
			was: "int max_y;\nf(max_y);\n"},
		"a use that the change turned to a new name": {text: "int max_x;\nf(max_x, max_y);\n", unknown: "max_y",
			was: "int max_x;\nf(max_x, max_x);\n", want: policy.Unfinished},
		"a name that the change deleted": {text: "int total;\nf(total, totl);\n", unknown: "totl",
			was: "int totl;\nint total;\nf(total, totl);\n", want: policy.Elsewhere},
		"a name for another platform": {text: "int total;\nf(total, totl);\n", unknown: "totl",
			other: "#ifdef _WIN32\nint totl;\n#endif\n", want: policy.Elsewhere},
		"a helper that is named like its caller": {
			text: "void runs(int n) {\n    run(n);\n}\n", unknown: "run", want: policy.CallsItself},
		"a function that was recursive": {
			text: "void walk(int n) {\n    walk(n);\n    wakl(n);\n}\n", unknown: "wakl"},
		"a function that the change shows was recursive": {text: "void walk(int n) {\n    wakl(n);\n}\n",
			unknown: "wakl", was: "void walk(int n) {\n    walk(n);\n}\n"},
		"a function that may be recursive": {
			text: "void walk(int n) {\n    wakl(n);\n}\n", unknown: "wakl", want: policy.Guess},
		"a method on its own object": {file: "a.py", unknown: "Stop", want: policy.CallsItself,
			text: "class A:\n    def stop(self):\n        self.Stop()\n"},
		"a method that is given itself": {file: "a.ts", unknown: "save", suggested: "this.save",
			text: "class A {\n  save(row) {\n    save(row);\n  }\n}\n", want: policy.CallsItself},
		"a method that delegates": {file: "a.py", unknown: "Stop",
			text: "class A:\n    def stop(self):\n        self.inner.Stop()\nA().stop()\n"},
		"a variable that is named for its class": {file: "a.py", unknown: "request", want: policy.Guess,
			text: "class Request: pass\nRequest()\nf(body)\nf(request)\n"},
	} {
		file, stage := cmp.Or(c.file, "a.c"), problem.Build
		message := "'" + c.unknown + "' undeclared"
		if c.file == "a.ts" {
			message = "Cannot find name '" + c.unknown + "'."
		} else if c.file != "" {
			message, stage = "Undefined name `"+c.unknown+"`", problem.Lint
		}
		p := newProject(t, map[string]string{file: c.text, "b.c": c.other})
		reported := p.reportLast(file, c.unknown, message)
		reported.Stage = stage
		if c.suggested != "" {
			edit := patch.Edit{Start: reported.Start, End: reported.End, New: c.suggested}
			reported.Fixes = []problem.Fix{{Title: "use " + c.suggested, Edits: patch.Edits{file: {edit}}}}
		}
		if c.was != "" {
			p.change = patch.Of(patch.Change{Path: file, Before: c.was, After: c.text})
		}
		for _, offered := range p.candidates() {
			if got := offered.Concern; got.Kind != c.want || c.want != 0 && !strings.Contains(got.Text, c.unknown) {
				t.Errorf("%s: %q has %+v", name, offered.Titles, got)
			}
		}
	}
}

func TestARenameIsFinishedWhereAnImportWouldPassToo(t *testing.T) {
	const was, meant = "from b import load\nload()\n", "from b import fetch\nfetch()\n"
	for unknown, text := range map[string]string{
		"fetch": "from b import load\nfetch()\n", "load": "from b import fetch\nload()\n",
	} {
		p := newProject(t, map[string]string{"a.py": text, "b.py": "def fetch(): pass\n", "c.py": was})
		p.change = patch.Of(patch.Change{Path: "b.py", Before: "def load(): pass\n", After: p.text("b.py")})
		p.reportLast("a.py", unknown, "Undefined name `"+unknown+"`")
		if first := p.candidates()[0]; p.after(first, "a.py") != meant || !first.Concern.Sure() {
			t.Errorf("for %s: got %q, with %+v", unknown, first.Titles, first.Evidence)
		}
	}
}

func TestAnOwnerInTheWrongCaseIsRecased(t *testing.T) {
	p := newProject(t, map[string]string{"a.ts": "function object() {}\nobject.assign({}, {});\n"})
	p.reportLast("a.ts", "assign", "Property 'assign' does not exist on type '() => void'.")
	if first := p.candidates()[0]; first.Titles[0] != "object → Object" || !first.Concern.Sure() {
		t.Errorf("got %q, with %+v", first.Titles, first.Evidence)
	}
}
