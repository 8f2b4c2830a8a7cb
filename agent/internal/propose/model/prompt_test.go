package model

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"selfrepair/agent/internal/baseline"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, ok := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == ok {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// requestOf writes a request for a large context, unless the brief has less room.
func requestOf(b Brief) string {
	b.Room = cmp.Or(b.Room, largestRequest)
	request, _ := b.Request()
	return request
}

func numbered(format string, n int) string {
	var out strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&out, format+"\n", i)
	}
	return out.String()
}

func TestFirstRequestIsSmall(t *testing.T) {
	if len(Instructions) >= 2000 {
		t.Errorf("the instructions have %d characters", len(Instructions))
	}
	noise := numbered("step %d of the build went <well> & on", 14000)
	for name, c := range map[string]struct {
		format string
		parts  []string
	}{
		"short lines": {"\tx%d++", []string{"x2450++", "x2550++", "!x2449++", "!x2551++"}},
		"long lines":  {"\tx%d++ // " + strings.Repeat("a <- b && c ", 15), []string{"x2499++", "x2501++"}},
	} {
		file := numbered(c.format, 5000)
		request := requestOf(Brief{
			Source:   sourceOf(t, map[string]string{"big.go": file}),
			Problems: []problem.Problem{{Path: "big.go", Line: 2500, Message: "wrong", Detail: noise + "fatal: the cause\n" + noise}},
			Change:   baseline.Change{Patch: patch.Of(patch.Change{Path: "big.go", Before: strings.Replace(file, "x2500++", "x2500--", 1), After: file})},
		})
		holds(t, request, append(c.parts, "fatal: the cause", "-\tx2500--")...)
		if size := cost(Instructions) + cost(request); size > 9700 {
			t.Errorf("%s: the request has %d characters, which leaves no room under 10,000 for its envelope", name, size)
		}
	}
}

func TestCuttingRevealsNoSecret(t *testing.T) {
	token := "ghp_" + strings.Repeat("Zq", 30)
	key := "-----BEGIN PRIVATE KEY-----\n" + numbered("ZqZqZqZqZqZqZqZqZqZqZqZq%d", 9)
	for pad := 0; pad < 220; pad += 10 {
		line := strings.Repeat(" .", pad/2) + " " + token + strings.Repeat(" .", 200)
		holds(t, requestOf(Brief{
			Source:   sourceOf(t, map[string]string{"a.go": line}),
			Problems: []problem.Problem{{Path: "a.go", Line: 1, Message: line, Detail: strings.Repeat("error"+line+"\n", 9)}},
			Change:   baseline.Change{Patch: patch.Of(patch.Change{Path: "b.go", Before: key + "-----END PRIVATE KEY-----\na\n", After: key + "-----END PRIVATE KEY-----\nb\n"})},
		}), "!ZqZq")
	}
}

func TestLookups(t *testing.T) {
	s := sourceOf(t, map[string]string{
		"big.go": numbered("// needle %d", 5000), "empty.go": "", "db.go": `password = "hunter2hunter2"`,
		".env": "needle hidden", "certs/a.pem": "needle hidden", ".gitignore": "local.txt", "local.txt": "needle hidden",
	})
	long := strings.Repeat("x", 100_000)
	for request, want := range map[string]string{
		`{"read": "big.go:4000"}`:     "needle 4000",
		`{"read": "big.go:1-5000"}`:   "needle 1\n",
		`{"read": "big.go:9000"}`:     "only 5000 lines",
		`{"read": "empty.go"}`:        "only 0 lines",
		`{"read": "db.go"}`:           "[redacted]",
		`{"read": "./certs/../.env"}`: "Refused",
		`{"read": "certs/a.pem:1"}`:   "Refused",
		`{"read": "local.txt"}`:       "Refused",
		`{"read": "../big.go"}`:       "Refused",
		`{"search": "needle"}`:        "more are left out)",
		`{"search": "needle h"}`:      "0 lines",
		`{"search": "hunter2h"}`:      "0 lines",
		`{"search": "` + long + `"}`:  "0 lines",
		`{"read": "` + long + `.go"}`: "no text file",
	} {
		answer := ReadReply(request).answer(newPages(s, 0), 6000)
		if holds(t, answer, want, "!hidden", "!hunter2hunter2"); len(answer) > 6500 {
			t.Errorf("%.40s got %d characters", request, len(answer))
		}
	}
}

func TestLookupsBySymbolRepeatNothing(t *testing.T) {
	p := newPages(sourceOf(t, map[string]string{
		"a.go": "package p\n\n// Size is in bytes.\nfunc (f File) Size() int {\n\treturn 1\n}\n\nfunc (d Dir) Size() int {\n\treturn 2\n}\n",
		"b.go": "package p\n\nvar n = f.Size() + f.Sizes()\n\nvar m = Sizes\n",
	}), 0)
	holds(t, ReadReply(`{"symbol": ["File.Size", "Gone"], "read": "b.go:3-3"}`).answer(p, 6000),
		"in bytes.\nfunc (f File) Size() int {\n\treturn 1", "!return 2", "b.go:3: var n", "!var m", "declares no Gone", "b.go (lines 3-3")
	holds(t, ReadReply(`{"read": "a.go"}`).answer(p, 6000), "return 2", "!return 1")
}

func TestTheFailingRowIsShown(t *testing.T) {
	for file, c := range map[string]struct{ head, row, tail, test, message, want string }{
		"a_test.go": {"package p\n\nvar cases = []row{\n", "\t{name: \"case no %[1]d\",\n\t\tin: x%[1]d},", "}\nfunc TestA(t *T) {\n\tt.Error(1)\n}\n",
			"TestA/case_no_17", "wrong", "\t{name: \"case no 17\",\n\t\tin: x17},"},
		"test_a.py": {"@pytest.mark.parametrize('a,b', [\n", "    (%[1]d, 9%[1]d),", "])\ndef test_a(a, b):\n    assert a == b\n",
			"test_a[17-917]", "assert failed", "    (17, 917),"},
		"a.test.ts": {"const rows = [\n", "  ['in %[1]d', 'out'],", "]\nit.each(rows)('maps %s', (a, b) => {\n  expect(a).toBe(b)\n})\n",
			"maps in 17", "expected 'x' to be 'out'", "  ['in 17', 'out'],"},
	} {
		text := c.head + numbered(c.row, 400) + c.tail
		failure := problem.Problem{Path: file, Line: strings.Count(text, "\n") - 1, Stage: problem.Test, Test: c.test, Message: c.message}
		holds(t, requestOf(Brief{Source: sourceOf(t, map[string]string{file: text}), Problems: []problem.Problem{failure}}), c.want, "!200,", "!200'", "!x200")
	}
}

func TestALargeChangeIsShownAsFarAsItMatters(t *testing.T) {
	before := "package p\n" + numbered("\nfunc other%[1]d() int {\n\treturn 1\n}", 500) + "\ntype Cart struct {\n\tID int\n\tA, B, C int\n\tD int\n\tE int\n\tTotal int\n}\n"
	after := strings.NewReplacer("return 1", "return 2", "Total int", "Sum Money").Replace(before)
	request := requestOf(Brief{
		Source:   sourceOf(t, map[string]string{"a.go": after, "b.go": "package p\n\nvar n = c.Total\n"}),
		Problems: []problem.Problem{{Path: "b.go", Line: 3, Message: "type Cart has no field Total"}},
		Change:   baseline.Change{Patch: patch.Of(patch.Change{Path: "a.go", Before: before, After: after})},
	})
	holds(t, request, " type Cart struct {\n \tID int\n", "-\tTotal int\n+\tSum Money\n", "more changed parts", "!other400")
	if strings.Count(request, "Sum Money") != 1 || len(request) > smallRequest {
		t.Errorf("got %s", request)
	}
}
