package model

import (
	"strings"
	"testing"

	"selfrepair/internal/problem"
)

func TestFencedCodeCountsOnlyAsWholeDefinitions(t *testing.T) {
	const file = "package p\n\nfunc A() int {\n\treturn 1\n}\n\nfunc B() int {\n\treturn \"2\"\n}\n"
	fixed := strings.Replace(file, `"2"`, "2", 1)
	withImport := strings.Replace(fixed, "package p\n", "package p\n\nimport \"os\"\n", 1)
	fenced := func(code string) string { return "```go\n" + code + "```\n" }
	for name, c := range map[string]struct{ reply, want string }{
		"a file under its heading": {"p.go (lines 1-9 of 9)\n" + fenced(withImport), withImport},
		"a function with no path":  {"Try this:\n" + fenced("func B() int {\n    return 2\n}\n"), fixed},
		"before and after":         {fenced("func B() int {\n\treturn \"2\"\n}\n") + "becomes\n" + fenced("func B() int {\n\treturn 2\n}\n"), fixed},
		"the source repeated":      {"p.go\n" + fenced(file), ""},
		"a fragment":               {fenced("return 2\n"), ""},
		"an example of its use":    {fenced("func main() {\n\tB()\n}\n"), ""},
		"a fence left open":        {"```go\nfunc B() int {\n\treturn 2\n", ""},
	} {
		source, problems := sourceOf(t, map[string]string{"p.go": file}), []problem.Problem{{Path: "p.go", Line: 8}}
		reply := ReadReply(c.reply)
		reply.Blocks = source.Rewrites(reply, problems)
		got := ""
		if step, err := reply.Patch(source, problems); err == nil {
			got = step[0].After
		}
		if strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(c.want), " ") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPlaceholdersFromTheInstructionsAskForNothing(t *testing.T) {
	if r := ReadReply(`{"read": "path:line", "decline": "why", "summary": "what the edit does, in a few words"}`); len(r.Read) > 0 || r.Decline != "" || r.Diagnosis.Summary != "" {
		t.Errorf("got %+v", r)
	}
}
