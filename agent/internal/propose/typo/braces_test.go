package typo

import (
	"fmt"
	"strings"
	"testing"
)

const wrapped = `extern "C" {

int sum(int *all, int n)
{
    int total = 0;
    if (n > 9)
    {
        n = 9;
        total = 1;
    }
#ifdef TWICE
    if (n > 1)
    {
        total = 2;
    }
#endif
    total += all[0];
    total += all[n];
    return total;
}

int none(void)
{
    return 0;
}

}
`

// Any place in the function would compile, and the compiler points at none of them.
func TestABraceGoesBackFarFromTheError(t *testing.T) {
	for _, c := range [][2]string{
		{"total = 1;\n    }", "total = 1;\n    "},
		{"total = 2;\n    }", "total = 2;\n    "},
		{"(n > 9)\n    {", "(n > 9)\n    "},
		{"(n > 9)\n    {", "(n > 9)"},
		{"total = 1;\n    }", "total = 1;\n    }}"},
	} {
		text := strings.Replace(wrapped, c[0], c[1], 1)
		p := newProject(t, map[string]string{"a.c": text})
		p.reportLast("a.c", "return 0", "expected declaration or statement")
		if first := p.candidates()[0]; p.after(first, "a.c") != wrapped {
			t.Errorf("for %q the first edit is %q", c[1], first.Titles)
		}
	}
}

// functions returns C or Go of about so many lines.
func functions(file string, lines int) string {
	head, function := "",
		"int f%d(int n) {\n\tint sum = 0;\n\tif (n > %[1]d) {\n\t\tsum += n;\n\t}\n\treturn sum;\n}\n\n"
	if file == "a.go" {
		head, function = "package p\n\n",
			"func F%d(n int) int {\n\tsum := 0\n\tif n > %[1]d {\n\t\tsum += n\n\t}\n\treturn sum\n}\n\n"
	}
	var text strings.Builder
	for i := range lines / 8 {
		fmt.Fprintf(&text, function, i)
	}
	return head + text.String()
}

// lostBrace takes a line with a brace out of the middle of a file, and reports that where a parser does.
func lostBrace(t testing.TB, file string, lines int) (p *project, meant string) {
	meant = functions(file, lines)
	at := len(meant)/2 + strings.Index(meant[len(meant)/2:], "\t}\n")
	text := meant[:at] + meant[at+len("\t}\n"):]
	p = newProject(t, map[string]string{file: text})
	stop := len(text) - len("}\n\n")
	if file == "a.go" {
		stop = at + strings.Index(text[at:], "func ") + len("func ")
	}
	p.report(file, stop, stop+1, "expected '}'")
	return p, meant
}

func TestABraceGoesBackInALongFile(t *testing.T) {
	for _, file := range []string{"a.c", "a.go"} {
		p, meant := lostBrace(t, file, 3000)
		if first := p.candidates()[0]; p.after(first, file) != meant {
			t.Errorf("in %s the first edit is %q", file, first.Titles)
		}
	}
}

func TestSlipsThatHideEachOtherAreOneCandidate(t *testing.T) {
	meant := functions("a.go", 400)
	text := strings.ReplaceAll(meant, "(n int) int", "(n int int")
	p := newProject(t, map[string]string{"a.go": text})
	at := strings.Index(text, "int {")
	p.report("a.go", at, at+3, "syntax error: unexpected name int")
	if first := p.candidates()[0]; p.after(first, "a.go") != meant || len(first.Titles) != 50 {
		t.Errorf("got %q", first.Titles)
	}
}
