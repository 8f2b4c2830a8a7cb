package rules

import (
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
		corpus := corpusOf(t, map[string]string{"a.c": text})
		s := &Search{Text: text, Syntax: cLike, Keywords: []string{"int", "if", "return"}, Offset: strings.Index(text, "return 0"), Corpus: func() *Corpus { return corpus }}
		best := s.Rank(s.Moves())[0]
		if got, _ := Splice(text, best.Edits...); got != wrapped {
			t.Errorf("for %q the first edit is %q", c[1], best.Title)
		}
	}
}
