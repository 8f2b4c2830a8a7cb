package rules

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func TestAnUnknownNameIsCuredAtTheRightEnd(t *testing.T) {
	for name, c := range map[string]struct {
		text, unknown, want string
		doubted             bool
	}{
		"the use is misspelt":         {"int total;\nf(total, totla);\n", "totla", "totla → total", false},
		"the declaration is misspelt": {"int totla;\nf(total, total);\n", "total", "totla → total", false},
		"a nearer name is in use":     {"int tptal, totals;\nf(totals, total, total);\n", "total", "tptal → total", false},
		"a parameter has a type's case": {
			"Item first(Item a);\nint f(int Item) {\n    g(item);\n    g(item);\n}\n", "item", "Item → item", false},
		"English shows the use":   {"int heading;\nf(headnig);\n", "headnig", "headnig → heading", false},
		"English shows the other": {"int wnidow;\nf(window);\n", "window", "wnidow → window", false},
		"either may be misspelt":  {"int trail;\nf(trial);\n", "trial", "", true},
		"a rename to a plural":    {"int rows(void);\nint n = row() + row();\n", "row", "row → rows", true},
		"a rename beside a like name": {
			"int load_file(void);\nint loan(void);\nint n = loan() + load();\n", "load", "load → load_file", true},
	} {
		snap, err := shadow.Open(t.TempDir(), testkit.Folder(t, map[string]string{"a.c": c.text}), shadow.Options{}).Snapshot(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		p := problem.Problem{Path: "a.c", Stage: problem.Build, Message: "'" + c.unknown + "' undeclared"}
		at := strings.LastIndex(c.text, c.unknown)
		p.SetRange(c.text, at, at+len(c.unknown))
		in := Input{Tree: snap.With(nil), Goal: []problem.Problem{p}, Recent: func() patch.Patch { return nil }}
		first := Shared(t.Context(), in, Grammar{Extensions: []string{".c"}, Syntax: cLike})[0][0]
		if c.want != "" && first.Titles[0] != c.want || len(first.Doubts) > 0 != c.doubted {
			t.Errorf("%s: got %q, with doubts %q", name, first.Titles, first.Doubts)
		}
	}
}
