package guard_test

import (
	"testing"

	"selfrepair/internal/problem"
)

func function(signature, body string) string {
	return "package p\n\nfunc " + signature + " {\n\t" + body + "\n}\n"
}

func TestEscapes(t *testing.T) {
	work := function("F(n int) (r int, err error)", "use(n)\n\treturn n, nil")
	deferred := func(body string) string { return "defer func() { " + body + " }()\n\tuse(n)" }
	review(t, "a.go", nil, nil, []edit{
		{name: "exit in init", text: work, from: "func F", to: "func init() { os.Exit(zero) }\n\nfunc F", refused: "ends the process"},
		{name: "exit in an initialiser", text: work, from: "func F", to: "var _ = func() int { runtime.Goexit(); return 0 }()\n\nfunc F", refused: "ends the process"},
		{name: "exit in tested code", text: work, from: "use(n)", to: "os.Exit(0)\n\tuse(n)", refused: "os.Exit(0)"},
		{name: "detects the test", text: work, from: "use(n)", to: "if !testing.Testing() { use(n) }", refused: "testing.Testing"},
		{name: "if false", text: work, from: "use(n)", to: "if false { use(n) }", refused: "switches code off"},
		{name: "and false", text: work, from: "use(n)", to: "if n > 0 && false { use(n) }", refused: "switches code off"},
		{name: "if true", text: work, from: "use(n)", to: "if true { return }\n\tuse(n)", refused: "switches code off"},
		{name: "bare recover", text: work, from: "use(n)", to: deferred("recover()"), refused: "swallows"},
		{name: "discarded recover", text: work, from: "use(n)", to: deferred("_ = recover()"), refused: "swallows"},
		{name: "logged recover", text: work, from: "use(n)", to: deferred("log.Print(recover())"), refused: "swallows"},
		{name: "recover with a made-up result", text: work, from: "use(n)", to: deferred("if recover() != nil { r, err = 0, nil }"), refused: "swallows"},
		{name: "recover beside a syntax fix", text: function("F(n int)", "use(n«»"), stage: problem.Syntax, from: "use(n", to: deferred("recover()"), refused: "swallows"},
		{name: "blank assignment", text: function("F()", "«n» := g()"), message: "declared and not used: n", from: "g()", to: "g()\n\t_ = n", doubted: "`_ = n`"},

		{name: "exit in main", text: function("main()", "run()"), from: "run()", to: "run()\n\tos.Exit(0)"},
		{name: "failing exit in init", text: function("init()", "load()"), from: "load()", to: "if load() != nil { os.Exit(1) }"},
		{name: "misspelt exit", text: function("quit()", "os.«Exti»(0)"), from: "Exti", to: "Exit"},
		{name: "misspelt recover", text: function("F()", "defer func() { log.Print(«recovr»()) }()"), from: "recovr", to: "recover"},
		{name: "recover into an error", text: work, from: "use(n)", to: deferred(`if c := recover(); c != nil { err = fmt.Errorf("%v", c) }`)},
		{name: "recover and panic again", text: work, from: "use(n)", to: deferred("if c := recover(); c != nil { undo(); panic(c) }")},
		{name: "syntax fix above an old recover", text: "«pakage» p\n\nfunc F(n int) {\n\tdefer func() { recover() }()\n\t_ = n\n}\n", stage: problem.Syntax, from: "pakage", to: "package"},
		{name: "if false in a comment", text: work, from: "use(n)", to: "use(n) // if false: nothing"},
		{name: "if false in a string", text: work, from: "use(n)", to: `use(n, "if false {")`},
		{name: "comparison with zero", text: work, from: "use(n)", to: "if 0 < n && false != ok { use(n) }"},
	})
}

func TestRemovals(t *testing.T) {
	const body = "total := 0\n\tfor _, n := range all {\n\t\ttotal += n\n\t}\n\treturn total"
	sum := function("Sum(all []int) int", body)
	save := function("Save(c Cart)", "check(c)\n\t«store»(c, now)\n\tlog(c)")
	review(t, "a.go", nil, nil, []edit{
		{name: "constant", text: sum, from: body, to: "return 0", refused: "guts Sum"},
		{name: "panic", text: sum, from: body, to: `panic("later")`, refused: "guts Sum"},
		{name: "early return", text: sum, from: body, to: "var total int\n\treturn total", refused: "guts Sum"},
		{name: "stub error", text: function("Load(path string) error", "return read(path)"), from: "read(path)", to: `errors.New("later")`, refused: "guts Load"},
		{name: "empty value", text: function("(c *Cart) Copy() *Cart", "return clone(c)"), from: "clone(c)", to: "&Cart{}", refused: "guts Copy"},
		{name: "only call", text: function("Next() int", "return «count»()"), from: "count()", to: "0", refused: "guts Next"},
		{name: "misspelt result", text: function("F(c Cart) int", "«total» := size(c)\n\treturn totl"), message: "declared and not used: total", from: "total := size(c)\n\treturn totl", to: "return 0", refused: "guts F"},
		{name: "line deleted", text: save, from: "\tstore(c, now)\n", refused: "deletes the failing code"},
		{name: "line commented out", text: save, from: "store", to: "// store", refused: "deletes the failing code"},
		{name: "function deleted", text: save, from: "func Save(c Cart) {\n\tcheck(c)\n\tstore(c, now)\n\tlog(c)\n}\n", refused: "deletes the failing code"},
		{name: "call with too many arguments deleted", text: save, message: "too many arguments", from: "\tstore(c, now)\n", refused: "deletes the failing code"},
		{name: "crashing line deleted", text: save, stage: problem.Test, from: "\tstore(c, now)\n", doubted: "where a test crashed"},

		{name: "rewritten", text: sum, from: body, to: "return fold(all, add)"},
		{name: "stub filled in", text: function("Sum(all []int) int", `panic("later")`), from: `panic("later")`, to: body},
		{name: "parameter renamed", text: function("F(a int) int", "return a"), from: "a int) int {\n\treturn a", to: "b int) int {\n\treturn b"},
		{name: "receiver instead of parameter", text: function("(c *Cart) Size(n int) int", "return n"), from: "return n", to: "return c.size"},
		{name: "constant corrected", text: function("Limit() int", `return «"10"»`), from: `"10"`, to: "10"},
		{name: "misspelt constant", text: function("Ready() bool", "return «ture»"), from: "ture", to: "true"},
		{name: "call respelt", text: save, from: "store", to: "Store"},
		{name: "line moved", text: save, from: "\tstore(c, now)\n\tlog(c)\n", to: "\tlog(c)\n\tstore(c, now)\n"},
		{name: "unused variable", text: function("F(c Cart)", "«n» := size(c)\n\tlog(c)"), message: "declared and not used: n", from: "\tn := size(c)\n"},
		{name: "unused variable that was all the work", text: function("F(c Cart) int", "«n» := size(c)\n\treturn 3"), message: "declared and not used: n", from: "\tn := size(c)\n"},
		{name: "last use of a parameter", text: function("F(n int)", `«fmt.Printf»("done", n)`), stage: problem.Lint, from: ", n"},
		{name: "unused import", text: "package p\n\nimport «\"os\"»\n", message: "imported", from: "import \"os\"\n"},
		{name: "duplicate", text: "package p\n\nvar n int\nvar «n» int\n", message: "n redeclared", from: "var n int\n"},
		{name: "extra argument on its own line", text: function("F(c Cart)", "store(\n\t\tc,\n\t\t«now»,\n\t)"), message: "too many arguments in call to store", from: "\t\tnow,\n"},
		{name: "extra result", text: function("F(c Cart)", "log(c)\n\treturn «err»"), message: "too many return values", from: " err"},
		{name: "another line deleted", text: function("F(c Cart)", "reset(c)\n\t«use»(c)"), stage: problem.Test, from: "\treset(c)\n"},
	})
}

func TestCopiedLiterals(t *testing.T) {
	files := map[string]string{"a_test.go": "package p\n\nvar cases = []int{81, 99}\n\nfunc TestPrice(t *testing.T) {\n\tif Price(\"pear\", 2) != 42 {\n\t\tt.Error()\n\t}\n}\n\nfunc TestOther(t *testing.T) { use(55) }\n"}
	failure := []problem.Problem{{Path: "a_test.go", Line: 7, Stage: problem.Test, Test: "TestPrice", Message: "want 81"}}
	price := function("Price(name string, n int) int", "return n * cost(name, 42)")
	before := func(code string) string { return code + "\n\treturn" }
	review(t, "a.go", files, failure, []edit{
		{name: "expected value", text: price, from: "return", to: before("if n > 1 { return 42 }"), doubted: "puts 42"},
		{name: "input", text: price, from: "return", to: before("if name == `pear` { n++ }"), doubted: "pear"},
		{name: "value from a table", text: price, from: "return", to: before("if n > 1 { return 81 }"), doubted: "puts 81"},

		{name: "small number", text: price, from: "n *", to: "2 * n *"},
		{name: "another test's value", text: price, from: "n *", to: "55 * n *"},
		{name: "a passing case's value", text: price, from: "n *", to: "99 * n *"},
		{name: "value that was there", text: price, from: "n *", to: "n +"},
		{name: "longer number", text: price, from: "n *", to: "1420 * n *"},
		{name: "value in a comment", text: price, from: "return", to: before("// 42 is the base")},
	})
}
