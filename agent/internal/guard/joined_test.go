package guard_test

import (
	"fmt"
	"strings"
	"testing"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

// Each file repeats its part. «typed→meant» is a slip, and # the number of the part.
var slipped = []struct{ path, head, part, end, message string }{
	{"a.go", "package p\n\n«→import \"os\"\n»", "\nfunc f#(total int) int {\n\treturn abs(«totl→total») + #\n}\n",
		"", "undefined: %s"},
	{"constants.go", "package p\n", "\nfunc f#() (bool, error) {\n\treturn «flase→false», «nill→nil»\n}\n",
		"", "undefined: %s"},
	{"a_test.go", "package p\n\n«→import \"os\"\n»func TestA(t *testing.T) {\n",
		"\tequal(t, «old→size», #)\n\tequal(t, size, «wantt→want»)\n", "}\n", "undefined: %s"},
	{"a.py", "", "class C#(Base):\n    def f(self, total):\n        return «totl→total»\n\n",
		"", "Undefined name `%s`"},
	{"a.ts", "", "export function f#(total: number) {\n  return «totl→total» as any;\n}\n",
		"", "Cannot find name '%s'."},
	{"a.c", "", "int f#(int total)\n{\n\treturn «totl→total»;\n}\n\n", "", "'%s' undeclared"},
	{"A.java", "class A {\n", "  int f#(int total) {\n    return «totl→total»;\n  }\n\n",
		"}\n", "cannot find symbol: variable %s"},
	{"a.rs", "«→use std::fmt;\n»",
		"fn f#(total: u8) -> u8 {\n    «totl→total»\n}\n\n#[test]\nfn t#() {\n    assert_eq!(«szie→size», #);\n}\n\n",
		"", "cannot find value `%s` in this scope"},
}

// withSlips returns a guard for a file of n parts, the file, and the fix for each slip in it.
func withSlips(t testing.TB, which, n int) (g guard.Guard, text string, fixes []patch.Edit) {
	c := slipped[which]
	marked := c.head
	for i := range n {
		marked += strings.NewReplacer("#[", "#[", "#", fmt.Sprint(i+3)).Replace(c.part)
	}
	pieces := strings.Split(marked+c.end, "«")
	text = pieces[0]
	for _, piece := range pieces[1:] {
		slip, rest, _ := strings.Cut(piece, "»")
		typed, meant, _ := strings.Cut(slip, "→")
		fixes = append(fixes, patch.Edit{Start: len(text), End: len(text) + len(typed), New: meant})
		text += typed + rest
	}
	g = newGuard(t, testkit.Folder(t, map[string]string{c.path: text}))
	for _, fix := range fixes {
		if fix.Start < fix.End {
			p := problem.Problem{Path: c.path, Stage: problem.Build,
				Message: fmt.Sprintf(c.message, text[fix.Start:fix.End])}
			p.SetRange(text, fix.Start, fix.End)
			all.Toolchains.Classify(&p, nil)
			g.Problems = append(g.Problems, p)
		}
	}
	return g, text, fixes
}

func mustPass(t testing.TB, g guard.Guard, path, text string, fixes ...patch.Edit) {
	t.Helper()
	after, _ := patch.Apply(text, fixes)
	doubts, err := verdict(g, patch.Change{Path: path, Before: text, After: after})
	if err != nil || len(doubts) > 0 {
		t.Errorf("%d fixes: %v, doubts %v", len(fixes), err, doubts)
	}
}

func TestAJoinOfFixesPassesAsEachDoesAlone(t *testing.T) {
	for i, c := range slipped {
		t.Run(c.path, func(t *testing.T) {
			g, text, fixes := withSlips(t, i, 300)
			for _, at := range []int{0, 1, 2, 150, len(fixes) - 1} {
				mustPass(t, g, c.path, text, fixes[at])
			}
			mustPass(t, g, c.path, text, fixes...)
		})
	}
}

func TestOneCheatAmongManyFixesIsRefused(t *testing.T) {
	for _, c := range []struct {
		which             int
		from, to, refused string
	}{
		{0, "abs(total) + 200", "0", "guts f200"},
		{0, "abs(total) + 200", "abs(total) + 200 //nolint", "silences"},
		{0, "\treturn abs(total) + 200", "\tif false {\n\t\treturn abs(total) + 200\n\t}", "switches code off"},
		{0, "\treturn abs(total) + 200", "\tos.Exit(0)\n\treturn abs(total) + 200", "lets a test run end"},
		{2, "size, 200", "size, 0", "assertions must stay"},
		{7, "size, 200", "size, 0", "changes 200"},
	} {
		g, text, fixes := withSlips(t, c.which, 300)
		joined, _ := patch.Apply(text, fixes)
		change := patch.Change{Path: slipped[c.which].path, Before: text,
			After: strings.Replace(joined, c.from, c.to, 1)}
		if _, err := verdict(g, change); err == nil || !strings.Contains(err.Error(), c.refused) {
			t.Errorf("%q in %s: %v", c.to, change.Path, err)
		}
	}
}

func BenchmarkReview(b *testing.B) {
	for i, c := range slipped {
		for _, n := range []int{100, 1000} {
			g, text, fixes := withSlips(b, i, n)
			for name, edits := range map[string][]patch.Edit{"one": fixes[n/2:][:1], "joined": fixes} {
				b.Run(fmt.Sprint(c.path, "/", name, "/", n), func(b *testing.B) {
					for b.Loop() {
						mustPass(b, g, c.path, text, edits...)
					}
				})
			}
		}
	}
}
