package triage

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func TestEnvironment(t *testing.T) {
	test := func(message string) problem.Problem {
		return problem.Problem{Path: "a_test.go", Stage: problem.Test, Code: "test", Test: "TestA", Message: "TestA: " + message}
	}
	compile := func(message string) problem.Problem {
		return problem.Problem{Path: "a.go", Stage: problem.Build, Code: "compile", Message: message}
	}
	log := func(text string) problem.Problem { return problem.Problem{Message: "exit status 1", Detail: text} }
	for _, c := range []struct {
		problem problem.Problem
		cure    string
	}{
		{test("write out.txt: no space left on device"), "disk is full"},
		{test("listen tcp :8080: bind: address already in use"), "port"},
		{test("dial tcp 127.0.0.1:5432: connect: connection refused"), "Start the service"},
		{test("unexpected error: dial tcp: connect: connection refused"), "Start the service"},
		{test("expected no error, got dial tcp: connect: connection refused"), "Start the service"},
		{test("Open() = dial tcp: connect: connection refused, want nil"), "Start the service"},
		{test("dial tcp: lookup db.example: no such host"), "network"},
		{test("open data.db: permission denied"), "Permission"},
		{test("open data.db: read-only file system"), "Permission"},
		{test(`exec: "protoc": executable file not found in $PATH`), "tool is missing"},
		{problem.Problem{Stage: problem.Test, Test: "loads", Message: "loads: fetch failed",
			Detail: "cause: connect ECONNREFUSED"}, "Start the service"},
		{log("building\nsh: 1: tsc: not found\n"), "tool is missing"},
		{log("Error: listen EADDRINUSE :::3000"), "port"},
		{log("OSError: [Errno 13] Permission denied: 'out'"), "Permission"},
		{compile("missing go.sum entry for module providing package x"), "dependency"},
		{problem.Problem{Code: check.CodeEnvironment, Message: "go is not installed"}, "go is not installed"},

		{test("Total = 4, want 7"), ""},
		{problem.Problem{Stage: problem.Test, Test: "test_a", Message: "test_a: assert 4 == 7",
			Detail: "retrying: connection refused"}, ""},
		{test("got nil, want open a: permission denied"), ""},
		{test(`got "open a: permission denied", want "a: permission denied"`), ""},
		{test("open testdata/a.txt: no such file or directory"), ""},
		{test("retries after the connection refused it: 2"), ""},
		{problem.Problem{Stage: problem.Test, Test: "TestCodes/EPERM", Message: "TestCodes/EPERM: 403 != 401", Detail: "--- FAIL: TestCodes/EPERM"}, ""},
		{compile(`cannot use "open: permission denied" (untyped string constant) as error value`), ""},
		{compile("cannot use syscall.EACCES (constant 13) as string value"), ""},
		{compile("undefined: ENOSPC"), ""},
	} {
		check.ClassifyOutside(&c.problem)
		if got := Environment(c.problem); (got == "") != (c.cure == "") || !strings.Contains(got, c.cure) {
			t.Errorf("%s %s: cure = %q, want %q", c.problem.Message, c.problem.Detail, got, c.cure)
		}
	}
}

func TestTheProjectsOwnWordsBlameNoMachine(t *testing.T) {
	const dial = "dial tcp 127.0.0.1:5432: connect: connection refused"
	for _, c := range []struct {
		file, text, said string
		own              bool
	}{
		{"a.go", `errors.New("permission denied")`, "Delete: permission denied", true},
		{"a.go", `fmt.Errorf("%s: permission denied", user)`, "bob: permission denied", true},
		{"a.go", `return fs.ErrPermission`, "Delete: permission denied", true},
		{"a_test.go", `errors.New("` + dial + `")`, dial, true},
		{"test_a.py", `ConnectionRefusedError(111, "Connection refused")`, "[Errno 111] Connection refused", true},
		{"test_a.py", `OSError(111, os.strerror(errno.ECONNREFUSED))`, "[Errno 111] Connection refused", true},
		{"testdata/reply.json", `{"error": "connection refused"}`, "upstream: connection refused", true},

		{"a.go", `// permission denied`, "Delete: permission denied", false},
		{"README.md", `"permission denied"`, "Delete: permission denied", false},
		{"a.go", `errors.New("permission denied for guests")`, "open a.db: permission denied", false},
		{"a.go", `errors.Is(err, fs.ErrPermission)`, "open a.db: permission denied", false},
		{"a.go", `strings.Contains(text, "connection refused")`, dial, false},
		{"a.py", `log(e.strerror); errno.ECONNREFUSED`, "[Errno 111] Connection refused", false},
		{"a.js", `if (e.code === "EACCES") retry()`, "EACCES: permission denied, open '/a'", false},
		{"a.js", `if (e.code === "ECONNREFUSED") retry()`, "connect ECONNREFUSED 127.0.0.1:5432", false},
	} {
		root := testkit.Folder(t, map[string]string{c.file: c.text})
		snap, err := shadow.Open(t.TempDir(), root, shadow.Options{}).Snapshot(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		p := problem.Problem{Stage: problem.Test, Message: c.said}
		check.ClassifyOutside(&p)
		if !p.Category.Outside() || inSource(all.Toolchains, snap.With(nil), p) != c.own {
			t.Errorf("%s, with %s in %s: category %q, want own = %t", c.said, c.text, c.file, p.Category, c.own)
		}
	}
}
