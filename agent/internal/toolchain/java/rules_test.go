package java

import (
	"testing"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
)

func TestImports(t *testing.T) {
	const head, body = "package p;\n\n", "class A {}\n"
	corpus := &rules.Corpus{Files: []rules.File{{Path: "q/Cart.java", Text: "package q;\nimport java.awt.List;\nimport static q.Sums.total;\n"}}}
	for _, c := range []struct{ name, before, after string }{
		{"Cart", "", "import q.Cart;\n\n"},
		{"List", "", "import java.awt.List;\n\n"},
		{"total", "import a.B;\n", "import a.B;\nimport static q.Sums.total;\n"},
		{"Map", "import a.B;\nimport z.Y;\n", "import a.B;\nimport java.util.Map;\nimport z.Y;\n"},
	} {
		site := rules.Site{Text: head + c.before + body, Name: lex.Token{Text: c.name}, Corpus: func() *rules.Corpus { return corpus }}
		found := moves(site)
		if len(found) != 1 {
			t.Fatalf("%s: moves = %v, want one", c.name, found)
		}
		if got, err := rules.Splice(site.Text, found[0].Edits...); err != nil || got != head+c.after+body {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}
