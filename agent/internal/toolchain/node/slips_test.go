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
		p := problem.Problem{Start: strings.Index(before, "x")}
		p.Category, p.Symbol = problem.Unused, "x"
		got := "left"
		for _, m := range unusedMoves(&rules.Site{Problem: p, File: rules.NewFile("a.ts", before, syntax)}) {
			got, _ = patch.Apply(before, m.Edits["a.ts"])
			if !m.Concern.Sure() {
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
		for _, at := range promiseSources(rules.NewFile("a.ts", before, syntax), p) {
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
	for _, c := range []struct {
		at, inserted string
		doubted      bool
	}{{"a.b", "(await a)", true}, {"f()", "await (", true}, {"h()", "await ", false}} {
		e := patch.Edit{Start: strings.Index(before, c.at), End: strings.Index(before, c.at), New: c.inserted}
		if doubt := awaitDoubt(rules.NewFile("a.ts", before, syntax), []patch.Edit{e}); doubt.Sure() == c.doubted {
			t.Errorf("%s: %q", c.inserted, doubt.Text)
		}
	}
}
