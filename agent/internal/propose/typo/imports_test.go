package typo

import (
	"strings"
	"testing"
)

func TestAnImportIsTheNeighboursOrTheStandardLibrarys(t *testing.T) {
	const head, neighbour = "package p;\n\n", "package q;\nimport java.awt.List;\nimport static q.Sums.total;\n"
	for _, c := range []struct{ name, before, after string }{
		{"Cart", "", "import q.Cart;\n\n"},
		{"List", "", "import java.awt.List;\n\n"},
		{"total", "import a.B;\n", "import a.B;\nimport static q.Sums.total;\n"},
		{"Map", "import a.B;\nimport z.Y;\n", "import a.B;\nimport java.util.Map;\nimport z.Y;\n"},
	} {
		body := "class A { Object a = " + c.name + "; }\n"
		p := newProject(t, map[string]string{"p/A.java": head + c.before + body, "q/Cart.java": neighbour})
		p.reportLast("p/A.java", c.name, "cannot find symbol: class "+c.name)
		if got := p.candidates(); len(got) != 1 || p.after(got[0], "p/A.java") != head+c.after+body {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestAnImportWithNoLanguageServiceFollowsTheSourceNotTheTests(t *testing.T) {
	p := newProject(t, map[string]string{
		"src/a.ts":      "export const four = double(2);\n",
		"src/double.ts": "export function double(n) {}\n",
		"test/a.ts":     "import { double } from '../src/index.js';\n",
	})
	p.reportLast("src/a.ts", "double", "Cannot find name 'double'.")
	got := p.candidates()
	if len(got) != 2 || !strings.Contains(got[0].Titles[0], `'./double.js'`) || !got[0].Outranks(got[1].Evidence) {
		t.Errorf("%+v", got)
	}
}

func TestNamesForOneImportStatementGoInTogether(t *testing.T) {
	p := newProject(t, map[string]string{
		"a.py":    "from shop import add\n\nadd(price, weigh)\n",
		"shop.py": "def add(): pass\ndef price(): pass\ndef weigh(): pass\n",
	})
	p.reportLast("a.py", "weigh", "Undefined name `weigh`")
	p.reportLast("a.py", "price", "Undefined name `price`")
	if got := p.after(p.candidates()[0], "a.py"); !strings.HasPrefix(got, "from shop import add, price, weigh\n") {
		t.Errorf("got %q", got)
	}
}

func TestAMisspeltImportIsRespeltAndNotRepeated(t *testing.T) {
	text := strings.Replace(cart, "util.List", "util.Lsit", 1)
	p := newProject(t, map[string]string{"shop/orders/Cart.java": text})
	p.reportLast("shop/orders/Cart.java", "Lsit", "cannot find symbol: class Lsit\nlocation: package java.util")
	use := p.reportLast("shop/orders/Cart.java", "List", "cannot find symbol: variable List").ID()
	if first := p.candidates()[0]; p.after(first, "shop/orders/Cart.java") != cart || first.Claims[0] != use {
		t.Errorf("got %+v", first)
	}
}
