package suggested

import (
	"testing"

	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
)

func TestAQuickFixIsSureOnlyWhereItHasNoRoomToHideAProblem(t *testing.T) {
	for _, c := range []struct {
		title, before, after string
		want                 policy.Grade
	}{
		{"", "if a != b then", "if a ~= b then", policy.Sure},
		{"", "if a = b then", "if a == b then", policy.Sure},
		{"", "const n = 1", "const n = 1;", policy.Sure},
		{"", "f(g(1);", "f(g(1));", policy.Sure},
		{"", "n = lnegth(xs)", "n = length(xs)", policy.Sure},
		{"", "button.disbale()", "button.disable()", policy.Sure},

		{"reverse", "if a != b then", "if a == b then", policy.Doubted},
		{"empty branch", "if (ok(a))", "if (ok(a));", policy.Doubted},
		{"redirection", "cat notes.txt", "cat >notes.txt", policy.Doubted},
		{"another name", "n = first(xs)", "n = last(xs)", policy.Doubted},
		{"unused", "let spare = 1", "let _spare = 1", policy.Doubted},
		{"force", "n = xs.first", "n = xs.first!", policy.Doubted},
		{"force", "n = xs.size", "n = xs!!.size", policy.Doubted},
		{"quiet", "$f = fopen($p);", "$f = @fopen($p);", policy.Doubted},
		{"comment", "f(x)", "-- f(x)", policy.Doubted},
		{"comment", "  call x", "  :: call x", policy.Doubted},
		{"comment", "(f x) (g y)", "(f x) ;(g y)", policy.Doubted},
		{"comment", "n = a - b", "n = a -- b", policy.Doubted},
		{"negation", "if !done {", "if done {", policy.Doubted},
		{"import", "sort xs", "import Data.List\nsort xs", policy.Doubted},
		{"an unknown suppression", "f x", "f x {- HUSH W12 -}", policy.Doubted},
		{"an unknown stub", "f x", "f x\nf = undefined", policy.Doubted},
		{"on another line", "f(x)\nn = lnegth(xs)", "f(x)\nn = length(xs)", policy.Doubted},
		{"deletion", "f(x)", "", policy.Doubted},

		{"", "f(x)", "---@diagnostic disable-next-line\nf(x)", policy.Refused},
		{"", "f(x)", "f(x) // ignore: undefined_function", policy.Refused},
		{"Suppress W12 here", "f x", "f x {- HUSH W12 -}", policy.Refused},
		{"", "f(x)", "f(x)\nfun f(x: Int) { TODO() }", policy.Refused},
	} {
		change := patch.Change{Path: "a", Before: c.before + "\r\n", After: c.after + "\r\n"}
		fix := problem.QuickFix{Place: problem.Place{Path: "a", Line: 1}, Title: c.title, Patch: patch.Of(change)}
		if got := concernOf(fix); got.Grade() != c.want {
			t.Errorf("%q → %q has the grade %d, want %d: %s", c.before, c.after, got.Grade(), c.want, got.Text)
		}
	}
}
