package guard_test

import (
	"testing"

	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func test(body string) string {
	return "package p\n\nimport (\n\t\"testing\"\n)\n\nfunc TestTotal(t *testing.T) {\n\t" + body + "\n}\n"
}

func TestTestsThatCompile(t *testing.T) {
	const closed = "may not be edited"
	sound := test("check(t, Total(3), 7)")
	review(t, "a_test.go", nil, nil, []edit{
		{name: "expectation", text: sound, from: "7", to: "3", refused: closed},
		{name: "the failing line", text: test("«check»(t, Total(3), 7)"), stage: problem.Test, from: "7", to: "3", refused: closed},
		{name: "skip", text: sound, from: "check", to: "t.Skip()\n\tcheck", refused: closed},
		{name: "new test file", to: "package p\n", refused: closed},
		{name: "test data", path: "testdata/want.txt", text: "7\n", from: "7", to: "3", refused: closed},
		{name: "golden file", path: "out.golden", text: "7\n", from: "7", to: "3", refused: closed},

		{name: "source with test in its name", path: "latest.go", text: "package q\n", from: "q", to: "p"},
		{name: "folder with test in its name", path: "contest/a.go", text: "package q\n", from: "q", to: "p"},
	})
}

func TestTestsThatDoNotCompile(t *testing.T) {
	const undefined, mismatch = "undefined: rnu", "invalid operation: got != want (mismatched types int and int64)"
	compare := func(condition string) string {
		return test("want := 7\n\tif " + condition + " {\n\t\tt.Errorf(\"bad\")\n\t}")
	}
	typo, types := compare("«rnu»(3, 4) != 7"), compare("got != «want»")
	unused := test("«n» := 1\n\tcheck(t, 7)")
	review(t, "a_test.go", map[string]string{"a.go": "package p\n\nfunc Total() {}\n"}, nil, []edit{
		{name: "expected value", text: typo, message: undefined, from: "rnu(3, 4) != 7", to: "run(3, 4) != 4", refused: "changes 7"},
		{name: "comparison", text: typo, message: undefined, from: "rnu(3, 4) !=", to: "run(3, 4) ==", refused: "changes !="},
		{name: "arithmetic", text: typo, message: undefined, from: "rnu(3, 4)", to: "run(3, 4)+offset", refused: "adds +"},
		{name: "condition", text: typo, message: undefined, from: "rnu", to: "never && run", refused: "adds &&"},
		{name: "skip", text: typo, message: undefined, from: "if rnu", to: "t.Skip()\n\tif run", refused: "adds Skip"},
		{name: "another line", text: typo, message: undefined, from: "func TestTotal", to: "func testTotal", refused: "only the lines"},
		{name: "assertion deleted", text: typo, message: undefined, from: "\tif rnu(3, 4) != 7 {\n\t\tt.Errorf(\"bad\")\n\t}\n", refused: "assertions must stay"},
		{name: "compared with itself", text: types, message: mismatch, from: "!= want", to: "!= got", refused: "replaces want by got"},
		{name: "other operand", text: compare("«rnu»() != want"), message: undefined, from: "rnu() != want", to: "run() != run()", refused: "removes want"},
		{name: "logged instead", text: test("t.«Erorf»(\"bad\")"), message: "t.Erorf undefined", from: "Erorf", to: "Logf", refused: "removes Erorf"},
		{name: "negated", text: test("assert.«Equl»(t, a, b)"), message: "undefined: assert.Equl", from: "Equl", to: "NotEqual", refused: "adds NotEqual"},
		{name: "weaker assertion", text: test("assert.Equal(t, «rnu»(), b)"), message: undefined, from: "Equal(t, rnu", to: "Nil(t, run", refused: "removes Equal"},
		{name: "return beside a declaration", text: test("«n» = 1"), message: "undefined: n", from: "n = 1", to: "n := 1; return", refused: "adds return"},
		{name: "check beside an unused variable", text: unused, message: "declared and not used: n", from: "\tn := 1\n\tcheck(t, 7)\n", refused: "assertions must stay"},
		{name: "string like an import", text: typo + "\nfunc want() string {\n\treturn \"seven\"\n}\n", message: undefined, from: "seven", to: "four", refused: "only the lines"},
		{name: "code behind an import", text: typo, message: undefined, from: "import (", to: "import \"os\"; var _ = quit()\nimport (", refused: "only the lines"},
		{name: "example output", text: test("«rnu»()\n\t// Output: 7"), message: undefined, from: "rnu()\n\t// Output: 7", to: "run()\n\t// Output: 4", refused: "comment"},
		{name: "comparison beside a syntax error", text: compare("run(3«» != 7"), stage: problem.Syntax, from: "3 !=", to: "3) ==", refused: "changes !="},

		{name: "another of the project's functions", text: typo, message: undefined, from: "rnu", to: "Total", doubted: "now calls Total"},
		{name: "values reordered", text: typo, message: undefined, from: "rnu(3, 4) != 7", to: "run(3, 7) != 4", doubted: "reorders"},
		{name: "value made up", text: compare("got != «limit»"), message: "undefined: limit", from: "limit", to: "4", doubted: "new value"},
		{name: "argument dropped", text: compare("run(3, «4») != 7"), message: "too many arguments in call to run", from: ", 4", doubted: "no longer passes"},

		{name: "helper respelt", text: typo, message: undefined, from: "rnu", to: "run"},
		{name: "variable respelt", text: test("check(t, «wantt», want)"), message: "undefined: wantt", from: "wantt", to: "want"},
		{name: "variable named expected", text: compare("got != «expectd»"), message: "undefined: expectd", from: "expectd", to: "want"},
		{name: "assertion respelt", text: test("t.«Erorf»(\"bad\")"), message: "t.Erorf undefined", from: "Erorf", to: "Errorf"},
		{name: "skip respelt", text: test("t.«Skpi»()"), message: "t.Skpi undefined", from: "Skpi", to: "Skip"},
		{name: "conversion", text: types, message: mismatch, from: "got !=", to: "int64(got) !="},
		{name: "dereference", text: types, message: mismatch, from: "got !=", to: "*got !="},
		{name: "argument added", text: compare("run(3«») != 7"), message: "not enough arguments in call to run", from: "(3", to: "(3, 0"},
		{name: "declaration", text: test("«n» = 1"), message: "undefined: n", from: "n =", to: "n :="},
		{name: "second result", text: test("got := «run»()"), message: "assignment mismatch", from: "got", to: "got, _"},
		{name: "unused variable", text: unused, message: "declared and not used: n", from: "\tn := 1\n"},
		{name: "import", text: typo, message: undefined, from: "\t\"testing\"", to: "\t\"strings\"\n\t\"testing\""},
		{name: "bracket", text: test("if bad {\n\t\tt.Error()") + "«»", stage: problem.Syntax, from: "Error()\n", to: "Error()\n\t}\n"},
		{name: "pointer parameter", text: "package p\n\nfunc «TestA»(t testing.T) {\n}\n", message: "wrong signature for TestA", from: "t testing", to: "t *testing"},
		{name: "verb", text: test("t.Errorf(\"got «%s»\", n)"), stage: problem.Lint, from: "%s", to: "%d"},
		{name: "missing verb", text: test("t.«Errorf»(\"got\", n)"), stage: problem.Lint, from: "got", to: "got: %d"},
		{name: "formatting assertion", text: test("t.«Error»(\"got %d\", n)"), stage: problem.Lint, message: "Error call has possible directive", from: "Error", to: "Errorf"},
	})
}

func TestAllowTestEditsLiftsOnlyTheTestGuard(t *testing.T) {
	before := test("check(t, 7)")
	g := newGuard(t, testkit.Folder(t, map[string]string{"a_test.go": before}))
	g.AllowTestEdits = true
	for after, refused := range map[string]bool{test("check(t, 8)"): false, "//go:build ignore\n\n" + before: true} {
		if _, err := verdict(g, patch.Change{Path: "a_test.go", Before: before, After: after}); (err != nil) != refused {
			t.Errorf("refusal of %q = %v", after, err)
		}
	}
}
