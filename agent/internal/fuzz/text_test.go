package fuzz_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"selfrepair/agent/internal/judge"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
	"selfrepair/internal/secret"
)

// The tokens are the text, in order, less its white space. Definitions lie within its lines.
func FuzzLex(f *testing.F) {
	f.Add(awkward)
	f.Add("func f() { /* a */ `b\n` // c\n}\ndef g():\n  '''d\\'''' # e\nfn h<'a>() { br#\"i\"# 1.5e3 }")
	f.Fuzz(func(t *testing.T, text string) {
		blank := func(gap string) bool {
			return strings.TrimFunc(gap, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }) == ""
		}
		for _, tools := range all.Toolchains {
			done := 0
			for _, token := range tools.Syntax.Scan(text) {
				if token.Text == "" || token.Start < done || text[token.Start:token.End()] != token.Text || !blank(text[done:token.Start]) {
					t.Fatalf("%s: %+v after offset %d", tools.Name, token, done)
				}
				done = token.End()
			}
			if !blank(text[done:]) {
				t.Fatalf("%s: %q was left over", tools.Name, text[done:])
			}
			for _, d := range tools.Definitions(text) {
				if d.First < 1 || d.Last < d.First || d.Last > len(lines.Split(text)) {
					t.Fatalf("%s: %+v", tools.Name, d)
				}
			}
		}
	})
}

// A log that says anything becomes a goal, and one that names a problem's line finds that problem.
func FuzzMatchLog(f *testing.F) {
	f.Add("Uncaught TypeError: x\n  at http://localhost/src/a.js?v=1:3:4")
	f.Add("File \"C:\\p\\b.py\", line 2\nerror: the linker gave up on it")
	report := &problem.Report{Problems: []problem.Problem{{Path: "src/a.js", Line: 3, Message: "bad"}, {Message: "it failed", Detail: "error: the linker gave up on it\n"}}}
	f.Fuzz(func(t *testing.T, log string) {
		open, unseen := judge.MatchLog(log, report, []string{"src/a.js", "b.py"})
		if said := strings.TrimSpace(lines.Plain(log)) != ""; said != (len(open)+len(unseen) > 0) {
			t.Fatalf("got %v and %v", open, unseen)
		}
		if open, _ = judge.MatchLog("/ci/src/a.js:3 \n"+log, report, nil); !slices.ContainsFunc(open, func(p problem.Problem) bool { return p.Line == 3 }) {
			t.Fatalf("got %v", open)
		}
	})
}

// Redaction keeps the lines, and removes a known secret and a token wherever they stand.
func FuzzRedact(f *testing.F) {
	f.Add("password = \"hunter2hunter2\"\r\nA_TOKEN=", "\nhttps://me:word@host Bearer abcdefghijklmnopq")
	f.Add("-----BEGIN RSA PRIVATE KEY-----\nAAAAAAAAAAAAAAAAAAAAAAAA\n", "-----END ")
	known, token := "known-value-0123", "ghp_"+strings.Repeat("x", 36)
	f.Fuzz(func(t *testing.T, head, tail string) {
		text := head + known + " " + token + " " + tail
		got := secret.Redact(text, known)
		if strings.Count(got, "\n") != strings.Count(text, "\n") || strings.Contains(got, known) || strings.Contains(got, " "+token+" ") {
			t.Fatalf("got %q", got)
		}
	})
}
