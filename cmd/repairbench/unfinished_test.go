package main

import "testing"

func TestUnfinishedCodeLacksOneWholeDeclarationThatIsInUse(t *testing.T) {
	for language, c := range map[string]struct{ declaration, rest string }{
		"go":         {"// half halves.\nfunc half(n int) int {\n\treturn n / 2\n}\n", "\nvar spare = half(4)\n"},
		"typescript": {"function half(\n  n: number,\n) {\n  return n / 2\n}\n", "const spare = half(4)\n"},
		"python":     {"@cache\ndef half(n):\n    pass\n\n    return n / 2\n", "\nspare = half(4)\n"},
		"rust":       {"#[inline]\nconst fn half(n: u8) -> u8 {\n    n / 2\n}\n", "const SPARE: u8 = half(4);\n"},
	} {
		m := newMaker(languageNamed(language), tree{"a": c.declaration + c.rest}, 1)
		if got := m.next(unfinishedCode).broken["a"]; got != c.rest {
			t.Errorf("%s: made %q", language, got)
		}
		if again := m.next(unfinishedCode); again.broken != nil {
			t.Errorf("%s: also made %q", language, again.broken)
		}
	}
}
