package suggested

import (
	"fmt"
	"strings"
	"testing"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func TestAFixWaitsIsDoubtedOrIsLeftOut(t *testing.T) {
	const text = "int spare;\nint f(void) {\n    g(totla);\n    g(cost);\n}\n"
	files := testkit.Folder(t, map[string]string{"a.c": text, "b.c": text})
	snap, err := shadow.Open(t.TempDir(), files, shadow.Options{}).Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	in := propose.Input{Tree: snap.With(nil)}
	report := func(file string, stage problem.Stage, category problem.Category, word, fix string) {
		p, at := problem.Problem{Path: file, Stage: stage}, strings.Index(text, word)
		p.Category, p.Symbol = category, word
		p.SetRange(text, at, at+len(word))
		edits := patch.Edits{file: {{Start: p.Start, End: p.End, New: fix}}}
		p.Fixes = []problem.Fix{{Title: file + ":" + word, Edits: edits}}
		in.Problems = append(in.Problems, p)
	}
	report("a.c", problem.Build, problem.Unused, "spare", "")
	report("a.c", problem.Build, problem.UndefinedName, "totla", "total")
	report("a.c", problem.Build, problem.TypeMismatch, "cost", "(int)cost")
	in.Problems[2].Fixes[0].Concern = policy.Unsure.Says("It may be incorrect.")
	report("b.c", problem.Syntax, problem.BadSyntax, "totla", "total")
	report("b.c", problem.Syntax, problem.BadSyntax, "cost", "")
	report("b.c", problem.Build, problem.Unused, "spare", "")

	choices, err := Proposer{}.Propose(t.Context(), in)
	got := ""
	for _, choice := range choices {
		got += fmt.Sprintln(choice[0].Titles[0], choice[0].Waits, int(choice[0].Concern.Grade()))
	}
	if want := "b.c:totla false 0\na.c:spare true 0\na.c:cost true 1\n"; err != nil || got != want {
		t.Errorf("got %v and\n%swant\n%s", err, got, want)
	}
}

func TestAFixThatDeletesAStatementIsDoubted(t *testing.T) {
	for marked, doubted := range map[string]bool{
		"«const a = send();»": true, "  «x = x» // why\r\n": true, "if a:\n«    f()\n»": true, "{ «run()»; }": false,
		"f();«;»": false, "f(a«, unused»)": false, "«import os\n»": false, "  «pass»\n": false,
	} {
		before, rest, _ := strings.Cut(marked, "«")
		gone, after, _ := strings.Cut(rest, "»")
		fix := problem.Fix{Edits: patch.Edits{"a": {{Start: len(before), End: len(before + gone)}}}}
		move, _ := rules.ToolMove(problem.Problem{}, fix, 0, func(string) string { return before + gone + after })
		if move.Concern.Sure() == doubted {
			t.Errorf("%q has the doubt %q", marked, move.Concern.Text)
		}
	}
}
