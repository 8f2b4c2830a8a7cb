package triage

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/problem"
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
		{log("building\nsh: 1: tsc: not found\n"), "tool is missing"},
		{log("Error: listen EADDRINUSE :::3000"), "port"},
		{log("OSError: [Errno 13] Permission denied: 'out'"), "Permission"},
		{compile("missing go.sum entry for module providing package x"), "dependency"},
		{problem.Problem{Code: check.CodeEnvironment, Message: "go is not installed"}, "go is not installed"},

		{test("Total = 4, want 7"), ""},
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
