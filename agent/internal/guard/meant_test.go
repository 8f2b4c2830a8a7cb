package guard_test

import (
	"cmp"
	"strings"
	"testing"

	"selfrepair/agent/internal/baseline"
	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

// A sequel is a patch to one file, after the user has changed a file from was to now.
type sequel struct {
	name string
	// changed is the path of the user's file, and path that of the patch's if it is another, whose text is text.
	changed, was, now string
	path, text        string
	// from and to are the patch. Without from, to is added at the end.
	from, to string
	// fault is where a check reports an error, and testsFail makes that a test's failure.
	fault            string
	testsFail        bool
	refused, doubted string
}

func reviewSequels(t *testing.T, cases []sequel) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			files := map[string]string{c.changed: c.now}
			path := cmp.Or(c.path, c.changed)
			files[path] = cmp.Or(c.text, c.now)
			g := newGuard(t, testkit.Folder(t, files))
			g.Meant = guard.Read(all.Toolchains, baseline.Change{
				Patch: patch.Of(patch.Change{Path: c.changed, Before: c.was, After: c.now})})
			step := patch.Change{Path: path, Before: files[path], After: files[path] + c.to}
			if c.from != "" {
				step.After = strings.Replace(step.Before, c.from, c.to, 1)
			}
			if step.Before == step.After {
				t.Fatalf("the text has no %q", c.from)
			}
			p := problem.Problem{Stage: problem.Build}
			if c.testsFail {
				p.Stage = problem.Test
			}
			if start := strings.Index(step.Before, c.fault); c.fault != "" {
				p.Path, p.Message = path, "cannot use "+c.fault
				p.SetRange(step.Before, start, start+len(c.fault))
			}
			g.Problems = []problem.Problem{p}
			doubts, err := verdict(g, step)
			expect(t, doubts, err, c.doubted, c.refused)
		})
	}
}

func TestTheUsersChangeIsNotUndone(t *testing.T) {
	const (
		total  = "package p\n\nfunc Total(p []int) int {\n\treturn p[0] + p[1]\n}\n"
		audit  = "\nfunc audit(p []int) {\n\tfor _, n := range p {\n\t\trecord(n)\n\t}\n}\n"
		python = "def total(prices):\n    return sum(prices)\n"
		script = "export function post(url: string) {\n  return fetch(url);\n}\n"
		crate  = "pub struct Cart {\n    pub items: u32,\n}\n"
		pins   = "{\n  \"dependencies\": {\n    \"router\": \"^5.3.0\"\n  }\n}\n"
	)
	with := strings.ReplaceAll
	failing := with(with(total, ") int", ") (int, error)"), "p[1]", "p[1], nil")
	renamed, retried := with(python, "total", "grand_sum"), with(script, "string)", "string, tries: number)")
	reviewSequels(t, []sequel{
		{name: "a result", changed: "a.go", was: total, now: failing, from: failing, to: total, refused: "takes back the signature"},
		{name: "a result, with other names", changed: "a.go", was: total, now: failing, from: failing,
			to: with(total, "p[", "all["), refused: "takes back the signature"},
		{name: "a deletion", changed: "a.go", was: total + audit, now: total, to: "\nfunc audit(p []int) { note(p) }\n", refused: "declares audit again"},
		{name: "a deletion, in another file", changed: "a.go", was: total + audit, now: total, path: "b.go", text: "package p\n", to: audit, refused: "declares audit again"},
		{name: "a deletion, under another name", changed: "a.go", was: total + audit, now: total, to: with(audit, "audit", "review"), refused: "brings back audit"},
		{name: "a rename", changed: "a.py", was: python, now: renamed, from: "grand_sum", to: "total", refused: "declares total again"},
		{name: "a rename, by an alias", changed: "a.py", was: python, now: renamed, to: "\n\ntotal = grand_sum\n", refused: "declares total again"},
		{name: "a rename, by an export", changed: "a.ts", was: script, now: with(script, "post", "send"), to: "export { send as post };\n", refused: "gives back the name post"},
		{name: "a parameter, by making it optional", changed: "a.ts", was: script, now: retried, from: "tries:", to: "tries?:", refused: "takes back the signature"},
		{name: "a parameter, by a default", changed: "a.py", was: python, now: with(python, "(prices):", "(prices, tax):"), from: "tax", to: "tax=0", refused: "takes back the signature"},
		{name: "a new field", changed: "a.rs", was: crate, now: with(crate, "}", "    pub owner: String,\n}"), from: "    pub owner: String,\n", refused: "removes Cart.owner"},
		{name: "a rename by one letter", changed: "a.py", was: python, now: with(python, "total", "totals"), fault: "totals", from: "totals", to: "total", refused: "declares total again"},
		{name: "a removed parameter, by taking any", changed: "a.py", was: with(python, "(prices):", "(prices, tax):"), now: python, from: "(prices):", to: "(prices, *args):", refused: "takes back the signature"},
		{name: "a value, by a third", changed: "a.py", was: "LEAST = 8\n", now: "LEAST = 12\n", testsFail: true, from: "12", to: "0", doubted: "you have just set"},
		{name: "async", changed: "a.ts", was: script, now: with(script, "function", "async function"), from: "async ", doubted: "was a slip"},
		{name: "a version", changed: "package.json", was: pins, now: with(pins, "5.3.0", "6.1.0"), from: "^6.1.0", to: "~5.2", refused: "goes back from version 6.1.0"},
		{name: "a body", changed: "a.go", was: total, now: with(total, "+", "-"), testsFail: true, from: "-", to: "+", doubted: "takes back what you changed"},

		{name: "a typo in a name", changed: "a.py", was: python, now: with(python, "total", "totla"), from: "totla", to: "total"},
		{name: "a typo in a signature", changed: "a.ts", was: script, now: with(script, "string", "strnig"), from: "strnig", to: "string"},
		{name: "a lost mark in a body", changed: "a.go", was: with(total, "p[0]", "*p[0]"), now: total, from: "p[0]", to: "*p[0]"},
		{name: "a wrong type put right", changed: "a.ts", was: script, now: retried, from: "number", to: "bigint"},
		{name: "another mend of the body", changed: "a.go", was: total, now: with(total, "+", "-"), testsFail: true, from: "p[0] - p[1]", to: "p[1] - p[0]"},
	})
}

func TestTheUsersChangeMayBeFinished(t *testing.T) {
	const (
		total  = "package p\n\nfunc Total(p []int) int {\n\treturn p[0] + p[1]\n}\n"
		legacy = "\nfunc Legacy(p []int) int { return len(p) }\n"
		goTest = "package p\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tgot := Total([]int{250, 199})\n" +
			"\tif got != 449 {\n\t\tt.Fatal(got)\n\t}\n}\n"
		oldTest   = "\nfunc TestLegacy(t *testing.T) {\n\tn := Legacy(nil)\n\tif n != 0 {\n\t\tt.Fatal(n)\n\t}\n}\n"
		tableTest = "\nfunc TestOld(t *testing.T) {\n\trows := []struct {\n\t\texpected int\n\t}{{0}}\n" +
			"\tfor _, r := range rows {\n\t\tassert.Equal(t, r.expected, Legacy(nil))\n\t}\n}\n"
		python = "def total(prices, tax):\n    return sum(prices) * tax\n"
		pytest = "from shop import total\n\n\ndef test_total():\n    assert total([250, 199], tax=1) == 449\n"
		script = "export function load(id: string) {\n  return find(id);\n}\n"
		vitest = "import { load } from './a';\n\ntest('loads', () => {\n  expect(load('a')).toBe(7);\n});\n"
		call   = "got := Total([]int{250, 199})"
	)
	with := strings.ReplaceAll
	goCase := func(now, from, to string) sequel {
		return sequel{changed: "a.go", was: total + legacy, now: now, path: "a_test.go", text: goTest + oldTest, fault: call, from: from, to: to}
	}
	failing := with(with(total, ") int", ") (int, error)"), "p[1]", "p[1], nil") + legacy
	handled := "got, err := Total([]int{250, 199})\n\tif err != nil {\n\t\tt.Fatal(err)\n\t}"
	context := with(total, "(p", "(ctx context.Context, p") + legacy
	pyCase := func(now, from, to string) sequel {
		return sequel{changed: "shop.py", was: python, now: now, path: "test_shop.py", text: pytest, testsFail: true, from: from, to: to}
	}
	renamed := with(python, "total", "grand_sum")
	typeCase := func(from, fault, to string) sequel {
		value, _, _ := strings.Cut(from, "\n")
		return sequel{changed: "a.go", was: "package p\n\ntype Op struct{ n int }\n", now: "package p\n\ntype Op struct{ n Term }\n", path: "a_test.go",
			text: "package p\n\nfunc TestIt(t *T) {\n\top := " + value + "\n\tcheck(t, op, 449)\n}\n", fault: fault, from: from, to: to}
	}
	legacyCase := func(from, to string) sequel {
		s := goCase(total, from, to)
		s.fault = "Legacy(nil)"
		return s
	}
	says := func(name string, s sequel, doubted, refused string) sequel {
		s.name, s.doubted, s.refused = name, doubted, refused
		return s
	}
	reviewSequels(t, []sequel{
		says("a new error", goCase(failing, call, handled), "", ""),
		says("a new error that is dropped", goCase(failing, "got :=", "got, _ :="), "", "drops an error"),
		says("a new error that skips", goCase(failing, call, with(handled, "Fatal(err)", "Skip()")), "", "assertions must stay"),
		says("a new error and a new result", goCase(failing, call, handled+"\n\tgot = 449"), "", "assertions must stay"),
		says("a new error and another expectation", goCase(failing, call+"\n\tif got != 449", handled+"\n\tif got != 0"), "", "changes 449"),
		says("a new parameter", goCase(context, "Total([]", "Total(t.Context(), []"), "", ""),
		says("other arguments", goCase(context, "Total([]int{250, 199}", "Total(t.Context(), []int{449, 7}"), "", "changes 250"),
		says("a made-up argument", goCase(context, "Total([]", "Total(later(7), []"), "other values", ""),
		says("a mock's target", sequel{changed: "shop.py", was: python, now: renamed, path: "test_shop.py", testsFail: true,
			text: "@patch(\"shop.total\")\ndef test_bill(m):\n    assert bill() == 3\n", from: "total", to: "grand_sum"}, "", ""),
		says("a look-alike under the old name", pyCase(renamed, "import total", "import fake as total"), "under another name", ""),
		says("a stand-in's method", sequel{changed: "a.go", was: "package p\n\ntype Store interface {\n\tGet() int\n}\n",
			now: "package p\n\ntype Store interface {\n\tGet() int\n\tClose() error\n}\n", path: "a_test.go",
			text: "package p\n\nvar _ Store = fake{}\n", fault: "fake", to: "\nfunc (fake) Close() error { return nil }\n"}, "", ""),
		says("the test of what was deleted", goCase(total, oldTest, ""), "test of what you deleted", ""),
		{name: "its table too", changed: "a.go", was: total + legacy, now: total, path: "a_test.go", fault: "Legacy(",
			text: goTest + tableTest, from: tableTest, doubted: "test of what you deleted"},
		says("a test of what is still there", goCase(total, goTest[strings.Index(goTest, "\tif got"):]+oldTest, "}\n"), "", "only the lines"),
		says("a rename", pyCase(renamed, pytest, with(pytest, " total", " grand_sum")), "", ""),
		says("a rename and another expectation", pyCase(renamed, "total([250, 199], tax=1) == 449", "grand_sum([250, 199], tax=1) == 0"), "", "may not be edited"),
		says("a rename and other arguments", pyCase(renamed, "total([250, 199]", "grand_sum([449]"), "", "may not be edited"),
		says("a keyword", pyCase(with(python, "tax", "rate"), "tax=", "rate="), "", ""),
		says("a change that explains nothing", pyCase(with(python, "*", "+"), "tax=1", "tax=0"), "", "may not be edited"),
		{name: "fields that became accessors", changed: "a.py", was: "class P:\n    x = 1\n", now: "class P:\n    def get_x(self):\n        return 1\n",
			path: "test_a.py", text: "def test_x():\n    assert P().x == 1\n", testsFail: true, from: ".x", to: ".get_x()", doubted: "rewrites a test for your change"},
		{name: "await", changed: "a.ts", was: script, now: with(script, "function", "async function"), path: "a.test.ts", text: vitest,
			testsFail: true, from: "() => {\n  expect(load", to: "async () => {\n  expect(await load"},
		{name: "a use of what was deleted", changed: "a.go", was: with(total, "\treturn", "\tLegacy(p)\n\treturn") + legacy,
			now: with(total, "\treturn", "\tLegacy(p)\n\treturn"), fault: "Legacy", from: "\tLegacy(p)\n", doubted: "use of what you deleted"},
		{name: "a constant for what was deleted", changed: "a.go", was: with(total, "p[0] + p[1]", "Legacy(p)") + legacy,
			now: with(total, "p[0] + p[1]", "Legacy(p)"), fault: "Legacy", from: "Legacy(p)", to: "0", refused: "guts Total"},
		says("a value of a type that has changed", typeCase("Ops{{n: 1}}", "1", "Ops{{n: Atom(\"a\")}}"), "your change has broken", ""),
		says("a field that has gone", typeCase("Ops{{table: []int{0, 1}, n: x}}", "table", "Ops{{n: x}}"), "your change has broken", ""),
		says("other steps in the place of what was deleted", legacyCase("n := Legacy(nil)", "list := []int{}\n\tn := len(list)"), "your change has broken", ""),
		says("other steps and another expectation", legacyCase("Legacy(nil)\n\tif n != 0", "size(1)\n\tif n != 1"), "", "assertions must stay"),
		says("other steps that end the test", legacyCase("n := Legacy(nil)", "n := size(1)\n\treturn"), "", "assertions must stay"),
		says("such a value and another expectation", typeCase("Ops{{n: 1}}\n\tcheck(t, op, 449)", "1", "Ops{{n: Atom(\"a\")}}\n\tcheck(t, op, 0)"), "", "changes"),
		says("such a value and a way out", typeCase("Ops{{n: 1}}", "1", "Ops{{n: nil}}; t.Skip()"), "", "assertions must stay"),
		{name: "a step that can no longer be taken", changed: "a.go", was: "package p\n\nvar sep = 1\n", now: "package p\n\nconst sep = 1\n", path: "a_test.go",
			text: with(goTest, "\tgot :=", "\tsep = 2\n\tgot :="), fault: "sep", from: "\tsep = 2\n", doubted: "your change has broken"},
		{name: "a call that still could", changed: "a.go", was: total + legacy, now: context, path: "a_test.go",
			text: with(goTest, "\tgot :=", "\tTotal(nil)\n\tgot :="), fault: "Total(nil)", from: "\tTotal(nil)\n", refused: "assertions must stay"},
		{name: "a dependency", changed: "a.ts", was: script, now: "import slug from 'slugify';\n" + script, path: "package.json",
			text: "{\n  \"dependencies\": {\n  }\n}\n", from: "  }", to: "    \"slugify\": \"^1\"\n  }", doubted: "changes what is built"},
		{name: "a script", changed: "a.ts", was: script, now: "import slug from 'slugify';\n" + script, path: "package.json",
			text: "{\"scripts\": {\"test\": \"vitest\"}}\n", from: "vitest", to: "true", refused: "may not be changed"},
	})
}

func TestAMocksPathMayFollowAMovedFile(t *testing.T) {
	const before = "import { send } from './mail';\njest.mock('./mail');\ntest('a', () => expect(send()).toBe(7));\n"
	g := newGuard(t, testkit.Folder(t, map[string]string{"a.test.ts": before}))
	g.Meant = guard.Read(all.Toolchains, baseline.Change{Moved: map[string]string{"net/post.ts": "mail.ts"}})
	for to, refused := range map[string]string{"./net/post": "", "./fake": "may not be edited"} {
		after := strings.ReplaceAll(before, "./mail", to)
		doubts, err := verdict(g, patch.Change{Path: "a.test.ts", Before: before, After: after})
		expect(t, doubts, err, "", refused)
	}
}
