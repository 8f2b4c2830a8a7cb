package model

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func sourceOf(t *testing.T, files map[string]string) Source {
	t.Helper()
	snap, err := shadow.Open(t.TempDir(), testkit.Folder(t, files), shadow.Options{IgnoredLimit: 1 << 20}).Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return NewSource(guard.Guard{Toolchains: all.Toolchains, Tree: snap.With(nil)}, nil)
}

func block(search, replace string) string {
	return "p/a.go\n<<<<<<< SEARCH\n" + search + "\n=======\n" + replace + "\n>>>>>>> REPLACE\n"
}

func TestEdits(t *testing.T) {
	good := block("b", "c")
	for name, c := range map[string]struct {
		file, reply, want, err string
		line                   int
	}{
		"CRLF":                       {file: "a\r\nb\r\n", reply: block("b", "b\nc"), want: "a\r\nb\r\nc\r\n"},
		"mixed line ends":            {file: "a\r\nb\nz\r\n", reply: block("a\nb\nz", "a\nc\nz"), want: "a\r\nc\nz\r\n"},
		"CRLF in the reply":          {file: "b\n", reply: strings.ReplaceAll(good, "\n", "\r\n"), want: "c\n"},
		"BOM":                        {file: "\ufeffb\n", reply: good, want: "\ufeffc\n"},
		"no final newline":           {file: "a\nb", reply: block("b", "b\nc"), want: "a\nb\nc"},
		"Windows-1252":               {file: "// \xe9\nb // \xfc\n", reply: block("b // \ufffd", "c // \ufffd"), want: "// \xe9\nc // \xfc\n"},
		"spaces for tabs":            {file: "f {\n\tb\n}\n", reply: block("    b", "    if x {\n        b\n    }"), want: "f {\n\tif x {\n\t\tb\n\t}\n}\n"},
		"alignment stays":            {file: "\ta   = 1\n\tbcd = 2\n", reply: block("  a = 1\n  bcd = 2", "  a = 1\n  bcd = 3"), want: "\ta   = 1\n\tbcd = 3\n"},
		"a space is the fix":         {file: "\tf(\"ab\")\n", reply: block(`  f("ab")`, `  f("a b")`), want: "\tf(\"a b\")\n"},
		"part of a line":             {file: "f(max, x)\n", reply: block("x", "y"), want: "f(max, y)\n"},
		"part of a name":             {file: "max = 10\n", reply: block("x = 1", "x = 2"), err: "matches nothing"},
		"twice in a line":            {file: "f(b, b)\ng(b)\n", reply: good, err: "occurs 3 times"},
		"twice":                      {file: "b\na\nb\n", reply: good, err: "occurs 2 times (at lines 1 and 3)"},
		"twice, but located":         {file: "b\na\nb\n", reply: good, line: 3, want: "b\na\nc\n"},
		"twice, but numbered":        {file: "b\na\nb\n", reply: strings.Replace(good, ".go", ".go:3", 1), line: 1, want: "b\na\nc\n"},
		"one block of two":           {file: "a\nb\n", reply: block("x", "y") + good, want: "a\nc\n", err: "block 1: p/a.go: SEARCH matches nothing"},
		"placeholder":                {file: "b\n", reply: block("b", "c\n// ... rest of the code"), err: "placeholder"},
		"marker":                     {file: "b\n", reply: block("b", "c\n=======\nd"), err: "marker"},
		"unfinished":                 {file: "b\n", reply: good + "<<<<<<< SEARCH\nc\n", err: "incomplete"},
		"reasoning":                  {file: "b\n", reply: "<think>\n" + block("b", "x") + "</think>\n" + good, want: "c\n"},
		"only a closing tag":         {file: "b\n", reply: block("b", "x") + "no.</think>" + good, want: "c\n"},
		"reasoning never ends":       {file: "b\n", reply: "<think>\n" + good, err: "no SEARCH"},
		"a tag in code":              {file: "b\n", reply: block("b", `s = "</think>"`), want: "s = \"</think>\"\n"},
		"fences":                     {file: "b\n", reply: "**`p/a.go`**\n```go" + good[6:] + "```\n", want: "c\n"},
		"folder left out":            {file: "b\n", reply: good[2:], want: "c\n"},
		"path left out":              {file: "b\n", reply: good[7:], line: 1, want: "c\n"},
		"two blocks":                 {file: "a\nb\n", reply: good + block("a", "z")[7:], want: "z\nc\n"},
		"outside":                    {file: "b\n", reply: "../../" + good, err: "outside the project"},
		"a secret stays":             {file: "password = \"hunter2hunter2\"\nb\n", reply: block("password = \"[redacted]\"\nb", "password = \"[redacted]\"\nc"), want: "password = \"hunter2hunter2\"\nc\n"},
		"a secret is unmasked":       {file: "password = \"hunter2hunter2\"\n", reply: block(`password = "[redacted]"`, `name := "[redacted]"`), err: "secret"},
		"a secret's line is changed": {file: "password = \"hunter2hunter2\"\n", reply: block(`password = "[redacted]"`, `password := "[redacted]"`), want: "password := \"hunter2hunter2\"\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := ReadReply(c.reply).Patch(sourceOf(t, map[string]string{"p/a.go": c.file}), []problem.Problem{{Path: "p/a.go", Line: c.line}})
			if c.err != "" && (err == nil || !strings.Contains(err.Error(), c.err)) || c.want != "" && (len(p) != 1 || p[0].After != c.want) {
				t.Errorf("got %#v, %v", p, err)
			}
		})
	}
}

func TestCutReplyIsNeverUsed(t *testing.T) {
	reply := ReadReply(block("b", "c"))
	reply.Cut = true
	if p, err := reply.Patch(sourceOf(t, map[string]string{"p/a.go": "b\n"}), nil); err == nil {
		t.Errorf("got %v", p)
	}
}

func TestDiagnosisIsReadLeniently(t *testing.T) {
	for _, head := range []string{
		`{"summary": "add the price"}`,
		"```json\n{\n \"Fix_Summary\": \"add the price\"\n}\n```",
		`{"diagnosis": {"summary": "add the price"}}`,
		`{summary: "add the price", "location": a.go,}`,
		"add the price:",
	} {
		if reply := ReadReply(head + "\n\n" + block("b", "c")); reply.Diagnosis.Summary != "add the price" || len(reply.Blocks) != 1 {
			t.Errorf("%s: %+v", head, reply)
		}
	}
}
