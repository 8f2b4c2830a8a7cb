package c

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/check/checktest"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func TestDetection(t *testing.T) {
	root := testkit.Folder(t, map[string]string{
		"CMakeLists.txt": "project(a)\nadd_subdirectory(libs/b)\n", "libs/b/CMakeLists.txt": "project(b)", "libs/b/t/CMakeLists.txt": "", "demo/CMakeLists.txt": "project(demo)",
		"tasks/Makefile": "", "tasks/go/go.mod": "", "tasks/go/cgo.c": "", "native/src/a.cpp": "",
		"lamps/fixtures/a.c": "", "parser/fixtures/a.c": "", "parser/test_a.py": "open('fixtures/a.c')",
	})
	for dir, want := range map[string]string{"libs/b": ".", "libs/b/t": ".", "demo": "demo"} {
		if got := cmakeRoot(filepath.Join(root, dir)); got != filepath.Join(root, want) {
			t.Errorf("cmakeRoot(%s) = %s, want %s", dir, got, want)
		}
	}
	if hasSources(filepath.Join(root, "tasks")) || !hasSources(filepath.Join(root, "native")) {
		t.Error("a Makefile must count with sources of its own, and only then")
	}
	if hasSources(filepath.Join(root, "parser")) || !hasSources(filepath.Join(root, "lamps")) {
		t.Error("fixtures are source, unless a test opens them")
	}
}

func TestCompilerOutput(t *testing.T) {
	s := checktest.Session(t, testkit.Folder(t, map[string]string{"a/x.c": "#include <stdoi.h>\nint n = f(1);\n", "b/x.c": "int b\n"}))
	for log, want := range map[string]string{
		"make[1]: Entering directory '" + s.Path("b") + "'\nx.c:1:6: error: expected ‘;’":    "b/x.c:1 «» syntax: expected ';'",
		"a/x.c:2:9: error: bad call\nint n = f(1);\n        ^~~~":                            "a/x.c:2 «f(1)» compile: bad call",
		"a/x.c:2:5: warning: hm\n/usr/bin/ld: a/x.c:(.text+0x9): undefined reference to `f'": "a/x.c:2 «f» link: undefined reference to 'f'",
		"a/x.c:2:9:   required from here\n/usr/include/v:7:1: error: no match":               "a/x.c:2 «int n = f(1);» compile: no match (in /usr/include/v:7)",
		"a/x.c:1:11: fatal error: stdoi.h: No such file or directory":                        "a/x.c:1 «stdoi» compile: stdoi.h: No such file or directory",
	} {
		c := compiler{session: s}
		for line := range strings.SplitSeq(log, "\n") {
			c.read(line)
		}
		if got := checktest.Show(s, c.findings(check.Exit{Code: 1}).Problems); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestLinkerOutput(t *testing.T) {
	s := checktest.Session(t, testkit.Folder(t, map[string]string{"src/x.c": "int n;\nint g(void) { return f(); }\n"}))
	for want, logs := range map[string][]string{
		"src/x.c:2 «f» link: undefined reference to 'f'": {
			"x.o:x.c:function g: error: undefined reference to 'f'",
			"libx.a(x.o):x.c:function a::g(): error: undefined reference to 'f'",
			s.Path("src/x.c") + ":2: error: undefined reference to 'f'",
			"ld.lld: error: undefined symbol: f\n>>> referenced by x.c\n>>>               x.o:(g)",
			"ld.lld-14: error: undefined symbol: f\n>>> referenced by x.c:2 (" + s.Path("src/x.c") + ":2)",
			"ld.lld: error: undefined symbol: f\n>>> referenced by x.o:(g)",
			"Undefined symbols for architecture arm64:\n  \"_f\", referenced from:\n      _g in x.c.o\nld: symbol(s) not found",
			"ld: Undefined symbols:\n  _f, referenced from:\n      _g in libx.a[2](x.o)",
			"  \"_f\", referenced from:\n      _g in x-5f3a09.o",
		},
		"src/x.c:1 «n» link: multiple definition of 'n'": {
			"/usr/bin/ld: x.o:(.data+0x0): multiple definition of `n'; y.o:(.data+0x0): first defined here",
			"/usr/bin/ld: x.o:" + s.Path("src/x.c") + ":1: multiple definition of `n'; y.o:y.c:2: first defined here",
			"/usr/bin/ld.gold: error: CMakeFiles/a.dir/src/x.c.o: multiple definition of 'n'",
			"ld.lld: error: duplicate symbol: n\n>>> defined at x.c\n>>>            x.o:(n)",
			"duplicate symbol '_n' in:\n    /build/CMakeFiles/a.dir/src/x.c.o\nld: 1 duplicate symbols",
		},
	} {
		for _, log := range logs {
			c := compiler{session: s}
			for line := range strings.SplitSeq(log, "\n") {
				c.read(line)
			}
			if got := checktest.Show(s, c.findings(check.Exit{Code: 1}).Problems); got != want {
				t.Errorf("%s\ngot  %s\nwant %s", log, got, want)
			}
		}
	}
}

func TestUnitsOfAFailedBuild(t *testing.T) {
	c := compiler{session: checktest.Session(t, testkit.Folder(t, map[string]string{"a.c": "int a\n", "b.c": ""}))}
	c.read("a.c:1:6: error: expected ';'")
	units := c.findings(check.Exit{Code: 1}).Units
	if units[problem.Unit{Stage: problem.Syntax, Name: "a.c"}] != problem.Failed || units[problem.Unit{Stage: problem.Build, Name: "a.c"}] != "" ||
		units[problem.Unit{Stage: problem.Build, Name: "b.c"}] != problem.NotRun {
		t.Errorf("units = %v", units)
	}
}

func TestLacking(t *testing.T) {
	for log, want := range map[string]bool{
		"make: bison: No such file or directory\nmake: *** [Makefile:2: a] Error 127\n":         true,
		`Could not find a package configuration file provided by "Z" with any of`:               true,
		"/usr/bin/ld: cannot find -lz: No such file or directory\n":                             true,
		"/bin/sh: 1: git: not found\n./test\nmake: *** [Makefile:2: test] Error 1\n":            false,
		"make: ./never-built: No such file or directory\nmake: *** [Makefile:2: a] Error 127\n": false,
	} {
		if got := lacking(&check.Findings{Log: log}); got != want {
			t.Errorf("lacking(%q) = %v", log, got)
		}
	}
}

func TestSharedInputs(t *testing.T) {
	files := map[string]string{"a.c": "#include \"sub/unity.c\"\n", "sub/unity.c": "", "a.h": "", "Makefile": "", "README.md": ""}
	s := checktest.Session(t, testkit.Folder(t, files))
	tree, before := s.Tree, sharedInputs(s)
	for file, want := range map[string]bool{"a.c": false, "README.md": false, "sub/unity.c": true, "a.h": true, "Makefile": true} {
		s.Tree = tree.Then(patch.Of(patch.Change{Path: file, Before: files[file], After: files[file] + "\n"}))
		if got := sharedInputs(s) != before; got != want {
			t.Errorf("a change to %s rebuilds everything: %v", file, got)
		}
	}
}

func TestRewritten(t *testing.T) {
	args, _ := splitCommand(`cc -I../inc -isystem '../a b' -DS=\"x\" -MMD -MF a.d -Wp,-MD,a.d -save-temps -o a.o -c ../a.c`)
	e := entry{Directory: "/p/build", File: "../a.c", Arguments: args}
	got := e.rewritten(func(path string) string { return "/copy" + path })
	if want := []string{"cc", "-I/copy/p/inc", "-isystem", "/copy/p/a b", `-DS="x"`, "/copy/p/a.c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamedResults(t *testing.T) {
	var r testReader
	for line := range strings.SplitSeq("[ RUN      ] Cart.Adds\na.cc:3: Failure\nExpected 7\n[  FAILED  ] Cart.Adds (0 ms)\n[  FAILED  ] Cart.Adds\nPASS: one\nPASS: 12\nok 1 - later # SKIP\nt.c:4:test_two:PASS", "\n") {
		r.read(line)
	}
	var got []string
	for _, test := range r.results {
		got = append(got, strings.TrimSpace(test.Name+" "+string(test.Status)+" "+test.Message))
	}
	if want := []string{"Cart.Adds failed Expected 7", "one passed", "later skipped", "test_two passed"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDefinitions(t *testing.T) {
	var got []string
	for _, d := range language.Definitions("#define N 1\nint declared(void);\nstatic char *name(int a)\n{\n\tif (a) {\n\t}\n}\nvoid Cart::add(int n) { f(n); }\nstruct cart {\n};\n") {
		got = append(got, d.Name)
	}
	if want := []string{"N", "name", "add", "cart"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSplitCommand(t *testing.T) {
	t.Setenv("ORIGIN", "secret")
	for line, want := range map[string][]string{
		"cc \\\n -c a.c":             {"cc", "-c", "a.c"},
		`cc -DA=$'\t' "" *.c`:        {"cc", "-DA=\t", "", "*.c"},
		`cc -Wl,-rpath,$ORIGIN/FISH`: {"cc", "-Wl,-rpath,$ORIGIN/FISH"},
		`cc "-DA=open`:               nil,
		`cc $(id)`:                   nil,
	} {
		if got, err := splitCommand(line); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("splitCommand(%q) = %q, %v", line, got, err)
		}
	}
}

func TestInputsWithQuotesInTheirNames(t *testing.T) {
	const name = "it's $1 (x).h"
	s := checktest.Session(t, testkit.Folder(t, map[string]string{name: ""}))
	rule := "a.o: \\\n " + strings.NewReplacer(" ", `\ `, "$", "$$").Replace(s.Path(name)) + "\n"
	output := filepath.Join(testkit.Folder(t, map[string]string{"a.passed": rule}), "a")
	for age, want := range map[time.Duration]bool{time.Hour: false, -time.Hour: true} {
		if err := os.Chtimes(output+".passed", time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
		if got := upToDate(s, output); got != want {
			t.Errorf("%s after it passed, upToDate = %v", age, got)
		}
	}
}
