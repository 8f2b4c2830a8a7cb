package model

import (
	"strings"
	"testing"

	"selfrepair/internal/problem"
)

func TestRewritesOfAllSites(t *testing.T) {
	for name, c := range map[string]struct{ path, file, search, replace, want, err string }{
		"only at the sites":      {"a.go", "f(a)\nf(b)\n", "f($x)", "f(ctx, $x)", "f(ctx, a)\nf(b)\n", ""},
		"nested":                 {"a.go", "f(f(a))", "f($x)", "g($x, 1)", "g(g(a, 1), 1)", ""},
		"a receiver":             {"a.go", "return x.y().f(a)", "$r.f($x)", "f($r, $x)", "return f(x.y(), a)", ""},
		"any number":             {"a.go", "f(a); f(a, b, c)", "f($x, $$r)", "g($$r, $x)", "g(a); g(b, c, a)", ""},
		"none of the rest":       {"a.go", "f()", "f($$r)", "f(ctx, $$r)", "f(ctx)", ""},
		"another count":          {"a.go", "f(a, b)", "f($x)", "g($x)", "", "fits no site"},
		"brackets are added":     {"a.go", "f(a + b)", "f($x)", "$x.f()", "(a + b).f()", ""},
		"and round the whole":    {"a.go", "10 * c.Size(); g(c.Size()); x = c.Size()", "$c.Size()", "$c.A + $c.B", "10 * (c.A + c.B); g(c.A + c.B); x = c.A + c.B", ""},
		"and round a hole alone": {"a.py", "not f(a or b)", "f($x)", "$x", "not (a or b)", ""},
		"but not needlessly":     {"a.go", "ok && x == Old", "$x == Old", "$x == New", "ok && x == New", ""},
		"a comment stays":        {"a.go", "f(\n\ta, // why\n\tb)", "f($a, $b)", "g($b)", "", "fits no site"},
		"over lines":             {"a.go", "f(\n\ta,\n\tb,\n)\n", "f($1, $2)", "g($2, $1)", "g(b, a)\n", ""},
		"CRLF and indentation":   {"a.go", "\tv := f(a)\r\n", "v := f($x)", "  v, ok := f($x)\n  use(ok)", "\tv, ok := f(a)\r\n\tuse(ok)\r\n", ""},
		"the same hole twice":    {"a.go", "f(a, b); f(c, c)", "f($x, $x)", "g($x)", "f(a, b); g(c)", ""},
		"a value to its end":     {"a.py", "x.size = a + 1\ny = 2\n", "$o.size = $v", "$o.resize($v)", "x.resize(a + 1)\ny = 2\n", ""},
		"not in a string":        {"a.ts", `log("f(a)", f<A, B>(a))`, "f<$t, $u>($x)", "g<$u>($x)", `log("f(a)", g<B>(a))`, ""},
		"only holes":             {"a.go", "f(a)", "$x", "y", "", "nothing but holes"},
		"a secret stays":         {"a.py", `password = "hunter2hunter2"`, "password = $v", "name = $v", "", "fits no site"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := ReadReply(strings.Replace(block(c.search, c.replace), "p/a.go", everywhere, 1))
			p, err := reply.Patch(sourceOf(t, map[string]string{c.path: c.file}), []problem.Problem{{Path: c.path, Line: 1}})
			if c.err != "" && (err == nil || !strings.Contains(err.Error(), c.err)) || c.err == "" && (len(p) != 1 || p[0].After != c.want) {
				t.Errorf("got %#v, %v", p, err)
			}
		})
	}
}

func TestMovesAndDeletions(t *testing.T) {
	const two = "package p\r\n\r\n// A is one.\r\nfunc A() {}\r\n\r\nfunc (T) B() {}\r\n\r\nfunc (U) B() {}\r\n\r\nvar x, y int\r\n"
	for order, want := range map[string]string{
		`{"delete": "a.go#A"}`:                  "package p\r\n\r\nfunc (T) B() {}\r\n\r\nfunc (U) B() {}\r\n\r\nvar x, y int\r\n",
		`{"delete": ["a.go#A", "a.go#U.B"]}`:    "package p\r\n\r\nfunc (T) B() {}\r\n\r\nvar x, y int\r\n",
		`{"delete": "a.go#B"}`:                  "2 times",
		`{"delete": "a.go#x"}`:                  "shares its line",
		`{"delete": "a.go#C"}`:                  "declares no C",
		`{"delete": "c.go"}`:                    "no file",
		`{"delete": ".env"}`:                    "secrets",
		`{"move": ".env -> env.txt"}`:           "secrets",
		`{"move": "a.go -> ../a.go"}`:           "outside the project",
		`{"move": "a.go -> b.go"}`:              "which exists",
		`{"move": "a.go"}`:                      "where to",
		`{"summary": "s"} {"delete": "a.go#C"}`: "declares no C",
	} {
		p, err := ReadReply(order).Patch(sourceOf(t, map[string]string{"a.go": two, "b.go": "package p\n", ".env": "A=1\n"}), nil)
		if err != nil && (len(p) > 0 || !strings.Contains(err.Error(), want)) || err == nil && p[0].After != want {
			t.Errorf("%s: got %#v, %v", order, p, err)
		}
	}
}
