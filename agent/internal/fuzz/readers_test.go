package fuzz_test

import (
	"encoding/json"
	"strings"
	"testing"

	"selfrepair/agent/internal/toolchain/node"
	"selfrepair/internal/testkit"
)

const junit = `<testsuites><testsuite name="s"><testcase classname="p.A" name="adds" file="src/a.c" line="2"><failure message="no">java.lang.Error: x
	at p.A.adds(A.java:2)
src/a.c:1</failure></testcase><testcase name="b"><skipped/></testcase></testsuite></testsuites>`

func FuzzCustomReaders(f *testing.F) {
	customBench(f).fuzz(f, map[string][]string{
		"lines": {"\x1b[31mROOT/src/a.c:1:21: error: bad\r\n  more\n", "a.c:2:14: warning: hm\n  a.c:4: failed",
			"src/a.c(1,9): error TS1: bad\n[ERROR] src/a.c:[2,3] bad\n",
			"error[E1]: bad\n --> src/a.c:2:3\n  |\n2 | x\n  | ^^^ help: use: `y`\n  |\nhelp: or\n  |\n1 + z\n  |\n2 - x\n2 + w\n",
			"  File \"src/a.c\", line 2\n    x\n      ^\nSyntaxError: bad\nE   assert 0\na.py:1: AssertionError\n"},
		"errorformat": {"src/a.c(2,3) e bad\n"},
		"junit":       {junit},
		"sarif": {`{"runs":[{"artifacts":[{"location":{"uri":"src/a.c"}}],"results":[{"ruleId":"r","level":"error","locations":[{"physicalLocation":{"artifactLocation":{"index":0},"region":{"startLine":1,"startColumn":3}}}],` +
			`"fixes":[{"artifactChanges":[{"artifactLocation":{"uri":"src/a.c"},"replacements":[{"deletedRegion":{"charOffset":2,"charLength":3}},{"deletedRegion":{"byteOffset":9}}]}]}]}]}]}`},
	})
}

func FuzzGoOutput(f *testing.F) {
	goBench(f).fuzz(f, map[string][]string{
		"go build": {"# p\n./a.go:1:4: cannot use one (value of type int) as string\n\thave x\n./a.go:2:2: syntax error: no\n", "go: errors parsing go.mod:\ngo.mod:1: unknown directive: x\n"},
		"go vet":   {"# p\n{\n" + `"p":{"assign":[{"posn":"ROOT/a.go:1:4","end":"ROOT/a.go:2:3","message":"m","suggested_fixes":[{"edits":[{"filename":"a.go","start":1,"end":4}]}]}]}` + "\n}\n"},
		"go test": {`{"Action":"run","Package":"p","Test":"TestA"}
{"Action":"output","Package":"p","Test":"TestA","Output":"    a_test.go:2: wrong\n"}
{"Action":"output","Package":"p","Test":"TestA","Output":"panic: x\n\tROOT/a.go:2 +0x1\n"}
{"Action":"fail","Package":"p","Test":"TestA/b"}
{"Action":"fail","Package":"p"}`},
	})
}

func FuzzNodeOutput(f *testing.F) {
	nodeBench(f).fuzz(f, map[string][]string{
		"tsc":    {"a.ts:1:7 - error TS2552: Cannot find name 'two'. Did you mean 'to'?\n\n1 one = two\n        ~~~\n\n", "a.ts(1,1): error TS2307: Cannot find module './b'."},
		"eslint": {`[{"filePath":"a.js","messages":[{"ruleId":"no-unused-vars","message":"'one' is defined but never used.","severity":2,"line":1,"column":1,"endLine":1,"endColumn":4,"fix":{"range":[1,9],"text":""},"suggestions":[{"fix":{"range":[3,4]}}]}]}]`},
		"jest": {`{"testResults":[{"name":"a.js","status":"failed","assertionResults":[{"title":"t","status":"failed","failureMessages":["Error: x\n    at f (a.js:2:3)"]}]},` +
			`{"name":"a.ts","status":"failed","message":"SyntaxError: a.ts: Unexpected token (2:3)"}]}`},
		"npm run typecheck": {"[ERROR] Expected x\n\n  a.js:1:4:\n", "a.js:2\nfn\n  ^\nSyntaxError: no\n", "Error: Cannot find module 'x'\n at (a.js:1:1)"},
	})
}

func FuzzPythonOutput(f *testing.F) {
	pythonBench(f).fuzz(f, map[string][]string{
		"python syntax": {`{"file":"a.py","message":"expected ':'","span":[2,3,2,5]}`},
		"ruff": {`[{"filename":"a.py","code":"F841","location":{"row":1,"column":1},"end_location":{"row":1,"column":4},` +
			`"fix":{"edits":[{"location":{"row":1,"column":1},"end_location":{"row":2,"column":1},"content":""}]}}]`},
		"mypy":    {`a.py:1:9:1:12: error: Name "two" is not defined  [name-defined]`, `a.py:9:7:9:9: error: Name "last" is not defined  [name-defined]`},
		"pyright": {`{"generalDiagnostics":[{"file":"a.py","severity":"error","message":"m","range":{"start":{"line":1,"character":2},"end":{"line":1,"character":5}}}]}`},
		"pytest": {`{"unit":"a.py","name":"t","status":"failed","line":1,"detail":"a.py:2: in t\nE  assert 1"}` + "\n" +
			`{"unit":"a.py","status":"failed","detail":"File \"a.py\", line 1\nModuleNotFoundError: No module named 'x'"}`},
	})
}

func FuzzRustOutput(f *testing.F) {
	rustBench(f).fuzz(f, map[string][]string{
		"cargo check": {"error: bad key\n --> Cargo.toml:2:3\n",
			`{"reason":"compiler-message","target":{"src_path":"src/lib.rs"},"message":{"level":"error","message":"mismatched types","code":{"code":"E0308"},` +
				`"spans":[{"file_name":"src/lib.rs","byte_start":3,"byte_end":6,"is_primary":true}],"children":[{"message":"try","spans":[` +
				`{"file_name":"src/lib.rs","byte_start":9,"byte_end":12,"suggested_replacement":"","suggestion_applicability":"MaybeIncorrect"}]}]}}`},
		"cargo test": {"  Running unittests src/lib.rs (p-1)\ntest m::four ... FAILED\n---- m::four stdout ----\nthread 'a' panicked at src/lib.rs:2:3:\nno\nfailures:\n" +
			"  Doc-tests p\ntest src/lib.rs - f (line 2) ... FAILED\nerror: doctest failed\n"},
	})
}

func FuzzCOutput(f *testing.F) {
	cBench(f).fuzz(f, map[string][]string{
		"make": {"make: Entering directory 'ROOT'\nIn file included from a.c:1:\na.c:2:3: error: expected ';'\n  2 | x\n    |   ~^~\nfix-it:\"a.c\":{2:3-2:5}:\"x\"\na.h:1:1: note: here\n",
			"a.h:1:10: fatal error: x/y.h: No such file or directory\nld: a.c:(.text+0x9): undefined reference to `two'\n",
			"[ RUN ] A.b\na.c:2: Failure\nwhy\n[  FAILED  ] A.b (0 ms)\nnot ok 1 - c\nPASS: d\n", "Makefile:1: *** missing separator.  Stop.\n"},
		"cmake build": {"CMake Error at CMakeLists.txt:1 (project):\n  Parse error.\n\n"},
	})
}

func FuzzJavaOutput(f *testing.F) {
	javaBench(f).fuzz(f, map[string][]string{
		"maven compile": {"[INFO] --- compiler:3:compile (d) @ p ---\n[ERROR] src/main/java/p/A.java:[1,10] cannot find symbol\n  symbol: x\n[WARNING] src/main/java/p/A.java:[2,9] ';' expected\nwarnings found and -Werror specified\n",
			"Non-parseable POM ROOT/pom.xml: bad @ line 1, column 2"},
		"maven test": {junit},
	})
}

// Whatever the scripts say, each check has a command and a name of its own.
func FuzzPackageScripts(f *testing.F) {
	f.Add("npm run a -- -i && tsc -b", "A=1 c8 node --test 'a b' --watch", "yarn b && npx vitest run")
	f.Add("cd a && jest", "npm test", `echo "a && b" && npm ci`)
	root := testkit.Folder(f, nil)
	f.Fuzz(func(t *testing.T, test, a, b string) {
		data, _ := json.Marshal(map[string]any{"scripts": map[string]string{"test": test, "a": a, "prea": b, "b": b}})
		testkit.Write(t, root, map[string]string{"package.json": string(data)})
		names := map[string]bool{}
		for _, c := range node.Toolchain.Checks(root, ".") {
			if names[c.Name] || strings.Trim(c.Command, " ") == "" {
				t.Fatalf("%q runs %q", c.Name, c.Command)
			}
			names[c.Name] = true
		}
	})
}
