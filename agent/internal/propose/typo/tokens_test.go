package typo

import (
	"regexp"
	"strings"
	"testing"

	"selfrepair/internal/problem"
)

const sound = `int count(char *text, int limit) {
    int total = 0;
    for (int i = 0; i < limit; i++) {
        if (wanted(text[i], limit)) {
            total = add(total, 1);
        }
        report("seen", total);
    }
    if (wanted(text[0], limit)) {
        report("first", total);
    }
    for (int i = 0; i < limit; i++) {
        total = add(total, 1);
    }
    if (total == limit) return 0;
    return total;
}
`

// With no parser to screen them, layout and habits alone must put the right edit first.
func TestTheLikeliestTokenEditComesFirst(t *testing.T) {
	for _, c := range []struct{ was, typed, errorAt string }{
		{"        }\n        report(\"seen\"", "        report(\"seen\"", "return total;\n}"},
		{"(wanted(text[i], limit))", "(wanted(text[i, limit))", "limit)) {"},
		{"report(\"seen\", total);", "report(\"seen\", total)", "}\n    if"},
		{"report(\"first\", total);", "report(\"first, total);", "\"first"},
		{"report(\"seen\", total);", "report\"seen\", total);", "\"seen"},
		{"total = add(total, 1);", "total = add(total, 1));", ");\n        }"},
		{"if (total == limit)", "if ((total == limit)", "return 0"},
		{"return total;", "retrun total;", "total;\n}"},
	} {
		text := strings.Replace(sound, c.was, c.typed, 1)
		p := newProject(t, map[string]string{"a.c": text, "b.c": sound})
		at := strings.Index(text, c.errorAt)
		p.report("a.c", at, at, "expected expression")
		if first := p.candidates()[0]; p.after(first, "a.c") != sound {
			t.Errorf("for %q the first edit is %q", c.typed, first.Titles)
		}
	}
}

func TestNoEditRunsTwoWordsTogether(t *testing.T) {
	p := newProject(t, map[string]string{"a.c": "show(greet(\"a\");\n"})
	p.reportLast("a.c", ";", "expected ')'")
	for _, c := range p.candidates() {
		if got := p.after(c, "a.c"); strings.Contains(got, "showgreet") {
			t.Errorf("%s gives %q", c.Titles, got)
		}
	}
}

func TestOnlyManySyntaxErrorsThatLieApartAreMendedTogether(t *testing.T) {
	for functions, want := range map[int]int{3: 1, 20: 20} {
		text := strings.Repeat("int f(void) {\n    g(1)\n    g(2)\n}\n\n", functions)
		p := newProject(t, map[string]string{"a.c": text})
		for _, at := range regexp.MustCompile(`\d\)`).FindAllStringIndex(text, -1) {
			p.report("a.c", at[1], at[1], "expected ';'")
		}
		claimed := map[problem.ID]bool{}
		for _, c := range p.candidates() {
			claimed[c.Claims[0]] = true
		}
		if len(claimed) != want || claimed[p.problems[1].ID()] {
			t.Errorf("in %d functions, %d errors are claimed", functions, len(claimed))
		}
	}
}
