package typo

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// firstCure returns a text after the likeliest move for a syntax error at its "‸", and whether that move is sure.
func firstCure(t *testing.T, file, marked string) (text string, sure bool) {
	t.Helper()
	p, at := newProject(t, map[string]string{file: strings.Replace(marked, "‸", "", 1)}), strings.Index(marked, "‸")
	one := p.report(file, at, at, "")
	one.Category, one.Stage = problem.BadSyntax, problem.Syntax
	first := p.candidates()[0]
	return p.after(first, file), first.Concern.Sure()
}

func TestTypedSlipsAreCuredAndTextStays(t *testing.T) {
	for _, c := range [][3]string{
		{"a.go", "package a\n\nvar a = f(1‸，\"二，三\") // 四，五\nvar b = g（）\n",
			"package a\n\nvar a = f(1,\"二，三\") // 四，五\nvar b = g()\n"},
		{"a.c", "int a‸\u00a0= f(\"\u00a0\");\n", "int a = f(\"\u00a0\");\n"},
		{"a.cpp", "f(1‸，R\"x(\n二，三\n)x\");\n", "f(1,R\"x(\n二，三\n)x\");\n"},
		{"A.java", "f(‸“a，“b” // c”);\n", "f(\"a，“b” // c\");\n"},
		{"a.py", "f(‸‘we’re in’)\n", "f('we’re in')\n"},
		{"a.rs", "f(‸\"a”);\ng(\"b\");\n", "f(\"a\");\ng(\"b\");\n"},
		{"a.tsx", "f(1‸，<p>二，三</p>);\n", "f(1,<p>二，三</p>);\n"},
		{"a.py", "f('we'‸re in', 'x')\n", "f(\"we're in\", 'x')\n"},
		{"a.ts", "f('the dogs' ‸bowls');\n", "f(\"the dogs' bowls\");\n"},
		{"a.ts", "f('it'‸s \"so\"');\n", "f('it\\'s \"so\"');\n"},
		{"a.c", "f(\"say \"‸hi\" now\", 1);\n", "f(\"say \\\"hi\\\" now\", 1);\n"},
		{"a.py", "if a:\n    b()\n‸\tc()\n\td()\n", "if a:\n    b()\n    c()\n    d()\n"},
		{"a.py", "if a:\n\tb()\n‸    c()\nif d:\n\te()\n", "if a:\n\tb()\n\tc()\nif d:\n\te()\n"},
		{"a.py", "if a:\n    b()\n        ‸c()\n", "if a:\n    b()\n    c()\n"},
		{"a.py", "if a:\n     b()\n    ‸c()\n", "if a:\n    b()\n    c()\n"},
	} {
		for _, end := range []string{"\n", "\r\n"} {
			if got, sure := firstCure(t, c[0], lines.WithEnd(c[1], end)); got != lines.WithEnd(c[2], end) || !sure {
				t.Errorf("%q became %q, sure: %t", c[1], got, sure)
			}
		}
	}
}

func TestALostQuoteIsNotTakenForOneInTheText(t *testing.T) {
	for _, marked := range []string{"x = 'a' if b else c‸'\n", "f('a, b'‸x')\n", "f(‸\"易碎，轻放)\n"} {
		if got, _ := firstCure(t, "a.py", marked); len(got) == len(marked)-len("‸") || strings.Contains(got, "碎,") {
			t.Errorf("%q became %q", marked, got)
		}
	}
}

func TestWhatOnlyParsesIsNotSure(t *testing.T) {
	for _, c := range [][2]string{
		{"a.py", "def f(q):\n    q.keep‸(\n    return q\n"},
		{"a.py", "def f():\n‸x = 1\n"},
		{"a.c", "int name;\nf(\"hello \"‸name\"!\");\n"},
	} {
		if got, sure := firstCure(t, c[0], c[1]); sure {
			t.Errorf("%q surely became %q", c[1], got)
		}
	}
}

func TestBracketsThatChangeNothingAreOneSpelling(t *testing.T) {
	meaning := func(text string) string { return strings.Join(withoutIdlePairs(lex.Syntax{}.Code(text)), " ") }
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"if ((a < b) && (c < d)) {", "if ((a < b) && c < d) {", true},
		{"if (a && (b && c)) {", "if (a && b && c) {", true},
		{"if (a && (b || c)) {", "if (a && b || c) {", false},
		{"f(a - (b - c));", "f(a - b - c);", false},
		{"f((a, b));", "f(a, b);", false},
	} {
		if same := meaning(c.a) == meaning(c.b); same != c.same {
			t.Errorf("%q and %q: same is %t", c.a, c.b, same)
		}
	}
}
