package node

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

func TestUnusedImportsGoAndNothingElse(t *testing.T) {
	for before, want := range map[string]string{
		"import { x } from 'a'\nf()":                "f()",
		"import * as x from 'a'; f()":               " f()",
		"import { x, b } from 'a'":                  "import { b } from 'a'",
		"import { b, type c as x } from 'a'":        "import { b } from 'a'",
		"import {\n  b,\n  x,\n} from 'a'":          "import {\n  b,\n} from 'a'",
		"import {\n  b,\n  x,\n  c,\n} from 'a'":    "import {\n  b,\n  c,\n} from 'a'",
		"import x, { b } from 'a'":                  "import { b } from 'a'",
		"import b, { x } from 'a'":                  "import b from 'a'",
		"import {\n  b, // why\n  x,\n} from 'a'":   "left",
		"import { b } from 'a'\nconst x = launch()": "left",
		"import { x } from 'a'\nX()":                "doubted",
	} {
		p := problem.Problem{Message: "'x' is defined but never used.", Start: strings.Index(before, "x")}
		got := "left"
		for _, m := range unusedMoves(rules.Site{Problem: p, Text: before}) {
			if got, _ = patch.Apply(before, m.Edits); m.Doubt != "" {
				got = "doubted"
			}
		}
		if got != want {
			t.Errorf("%q became %q, not %q", before, got, want)
		}
	}
}

func TestAwaitIsOfferedWhereThePromiseIsMade(t *testing.T) {
	// The problem is at "size".
	for before, want := range map[string]string{
		"const n = (this.all()).size;":              "this.all",
		"const v = (one()) ?? 0;\nuse(v?.size);":    "one",
		"const v = ok ? one() : [];\nuse(v.size);":  "one",
		"const v = seen ?? one(f());\nuse(v.size);": "one",
		"const v = await one();\nuse(v.size);":      "",
		"use(one(two()).size);":                     "",
	} {
		p := problem.Problem{}
		p.SetRange(before, strings.Index(before, "size"), strings.Index(before, "size")+4)
		got := ""
		for _, at := range promiseSources(before, p) {
			call, _, _ := strings.Cut(before[at:], "(")
			got += call
		}
		if got != want {
			t.Errorf("%q: awaits %q, not %q", before, got, want)
		}
	}
}

func TestAwaitingOneUseOfAVariableIsDoubted(t *testing.T) {
	const before = "const a = f(); g(a.b, h());"
	for after, doubted := range map[string]bool{
		"const a = f(); g((await a).b, h());": true,
		"const a = await (f()); g(a.b, h());": true,
		"const a = f(); g(a.b, await h());":   false,
	} {
		if doubts := awaitDoubt(patch.Of(patch.Change{Path: "a.ts", Before: before, After: after})); (doubts != nil) != doubted {
			t.Errorf("%s: %v", after, doubts)
		}
	}
}

func TestESLintFixesThatHideALostAwaitAreDoubted(t *testing.T) {
	const text = "async () => { f() }"
	for fix, doubted := range map[eslintFix]bool{{[2]int{14, 14}, "void "}: true, {[2]int{0, 6}, ""}: true, {[2]int{14, 14}, "await "}: false} {
		if doubt := fix.fix("", "a.ts", text).Doubt; (doubt != "") != doubted {
			t.Errorf("%v: %q", fix, doubt)
		}
	}
}

func TestAnImportWithNoLanguageServiceFollowsTheSourceNotTheTests(t *testing.T) {
	corpus := &rules.Corpus{Files: []rules.File{
		{Path: "src/a.ts", Text: "export const four = double(2);\n"},
		{Path: "src/double.ts", Text: "export function double(n) {}\n"},
		{Path: "test/a.ts", Text: "import { double } from '../src/index.js';\n"},
	}}
	site := rules.Site{Problem: problem.Problem{Path: "src/a.ts", Message: "Cannot find name 'double'."}, Text: corpus.Files[0].Text, Corpus: func() *rules.Corpus { return corpus }}
	site.Name.Text = "double"
	moves := importMoves(site)
	if len(moves) != 2 || !strings.Contains(moves[0].Title, `"./double.js"`) || moves[0].Cost >= moves[1].Cost {
		t.Errorf("%+v", moves)
	}
}
