package rewrite

import (
	"slices"
	"strings"
	"testing"

	"selfrepair/agent/internal/lex"
)

var script = lex.Syntax{LineComment: "//", Quotes: `"'`, LongQuotes: []string{"`"}, BareText: true}

func find(s *Source, word string) int { return slices.Index(lex.Texts(s.Tokens), word) }

func TestRelistKeepsCommentsAndLayout(t *testing.T) {
	fresh := Entry{Item: -1, Text: "x"}
	for _, c := range []struct {
		text    string
		entries []Entry
		want    string
	}{
		{"f()", []Entry{fresh, fresh}, "f(x, x)"},
		{"f(a)", nil, "f()"},
		{"f( a, b )", []Entry{{Item: 1}, {Item: 0}}, "f( b, a )"},
		{"f(a, /* why */ b /* too */)", []Entry{{Item: 1}, fresh}, "f(/* why */ b /* too */, x)"},
		{"f(a, b,\n  c)", []Entry{fresh, {Item: 0}, {Item: 1}, {Item: 2}}, "f(x, a, b,\n  c)"},
		{"f( // all\n  a, // one\n  b // two\n)", []Entry{{Item: 1}, {Item: 0}}, "f( // all\n  b, // two\n  a // one\n)"},
		{"f(\r\n  a,\r\n)", []Entry{{Item: 0}, fresh}, "f(\r\n  a,\r\n  x,\r\n)"},
		{"f(a, // one\n  b)", []Entry{{Item: 1}, {Item: 0}}, "f(b, a, // one\n  )"},
		{"f(new Map<K, V>(), a < b, c)", []Entry{{Item: 2}, {Item: 0}}, "f(c, new Map<K, V>())"},
		{"`${f(a, b)}`", []Entry{{Item: 1}}, "`${f(b)}`"},
	} {
		s, d := NewSource("a.ts", c.text, script), &Draft{}
		if d.Relist(s, find(s, "f")+1, c.entries); d.Text(s) != c.want {
			t.Errorf("%q became %q, want %q", c.text, d.Text(s), c.want)
		}
	}
}

func TestEditsNestInWhateverOrderTheyCome(t *testing.T) {
	s, d := NewSource("a.ts", "f(g())", script), &Draft{}
	d.Relist(s, 1, []Entry{{Item: -1, Text: "x"}, {Item: 0}, {Item: -1, Text: "y"}})
	d.Wrap(s, s.Use(0), "(await ", ")")
	d.Wrap(s, s.Use(2), "(await ", ")")
	d.Replace(s, Span{2, 3}, "h")
	if want := "(await f(x, (await h()), y))"; d.Text(s) != want {
		t.Errorf("got %q, want %q", d.Text(s), want)
	}
}

func TestAnExampleRewritesTheUsesThatItFits(t *testing.T) {
	for _, c := range []struct{ was, now, other, want string }{
		{`get(u, "-", 4)`, `get(u, { mark: "-", width: 4 })`, `get(a.b, m(), 1 + 2)`, `get(a.b, { mark: m(), width: 1 + 2 })`},
		{`get(u, width)`, `get(u, { width })`, `get(a, 3)`, `get(a, { width: 3 })`},
		{`get(n)`, `get(n * 1000)`, `get(a + b)`, `get((a + b) * 1000)`},
		{`m.get(k)`, `lookUp(m, k).value`, `this.all().get("a")`, `lookUp(this.all(), "a").value`},
		{`get(0, 0)`, `get(at(0, 0))`, `get(1, 2)`, `get(at(1, 2))`},
		{`get(u, true)`, `get(u, Mode.Fast)`, `get(a, true)`, `get(a, Mode.Fast)`},
		{`get(u, true)`, `get(u, Mode.Fast)`, `get(a, false)`, ""},
		{`get(u)`, `get(u, 1)`, `get(a, b)`, ""},
		{`get(u, v)`, `get([u, v])`, `get(a, /* why */ b)`, ""},
	} {
		wrap := func(use string) *Source { return NewSource("a.ts", "show("+use+");\n", script) }
		was, now, other := wrap(c.was), wrap(c.now), wrap(c.other)
		e, site, d, got := Learn(was, find(was, "get"), now, Align(was, now)), Site{Source: other, At: find(other, "get")}, &Draft{}, ""
		if e != nil && e.Fits(site) {
			e.Apply(d, site)
			got = strings.TrimSuffix(strings.TrimPrefix(d.Text(other), "show("), ");\n")
		}
		if got != c.want {
			t.Errorf("after %s → %s, %s became %q, want %q", c.was, c.now, c.other, got, c.want)
		}
	}
}
