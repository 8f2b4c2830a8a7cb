package rules

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

var cLike = lex.Syntax{LineComment: "//", Quotes: `"'`}

func corpusOf(t *testing.T, files map[string]string) *Corpus {
	snap, err := shadow.Open(t.TempDir(), testkit.Folder(t, files), shadow.Options{}).Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return ReadCorpus(snap.With(nil), "a.c", []string{".c"}, cLike)
}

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
		corpus := corpusOf(t, map[string]string{"a.c": text, "b.c": sound})
		s := &Search{Text: text, Syntax: cLike, Keywords: []string{"int", "char", "for", "if", "return"}, Offset: strings.Index(text, c.errorAt), Corpus: func() *Corpus { return corpus }}
		best := s.Rank(s.Moves())[0]
		if got, _ := Splice(text, best.Edits...); got != sound {
			t.Errorf("for %q the first edit is %q", c.typed, best.Title)
		}
	}
}

func TestOnlyAnOddDeclarationIsRespelt(t *testing.T) {
	renamed := patch.Of(patch.Change{Path: "a.c", Before: "int total;\n", After: "int Total;\n"})
	for name, c := range map[string]struct {
		text, used, declared string
		recent               patch.Patch
		want                 bool
	}{
		"the uses agree":          {text: "int totla; f(total, total);", used: "total", declared: "totla", want: true},
		"a comment has the word":  {text: "// The total.\nint totla; f(total);", used: "total", declared: "totla", want: true},
		"the use is the odd one":  {text: "// The total.\nint total; f(totla);", used: "totla", declared: "total"},
		"a rename to a real word": {text: "// Sum the totals.\nint totals; f(total, total);", used: "total", declared: "totals"},
		"the user's own new case": {text: "int Total; f(total, total);", used: "total", declared: "Total", recent: renamed},
	} {
		if _, got := corpusOf(t, map[string]string{"a.c": c.text}).Misdeclared(c.used, c.declared, c.recent); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestNoEditRunsTwoWordsTogether(t *testing.T) {
	const text = "show(greet(\"a\");\n"
	corpus := corpusOf(t, map[string]string{"a.c": text})
	s := &Search{Text: text, Syntax: cLike, Offset: len(text) - 2, Corpus: func() *Corpus { return corpus }}
	moves := s.Moves()
	for _, move := range moves {
		if got, _ := Splice(text, move.Edits...); strings.Contains(got, "showgreet") {
			t.Errorf("%s gives %q", move.Title, got)
		}
	}
	if len(moves) == 0 {
		t.Error("there are no moves")
	}
}
