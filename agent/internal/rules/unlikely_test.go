package rules

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/patch"
)

func TestAMarkMustMakeLikelyCode(t *testing.T) {
	// The mark that is added stands between « and ».
	for marked, sure := range map[string]bool{
		"for (i = 0; i < 3«;») {":     false,
		"for (i = 0;«;» i++) {":       false,
		"for (i = 0; i < 3«;» i++) {": true,
		"for (;«;») {":                true,
		"for (i = 0«;»; i++) {":       true,
		"if (f(a))«;» {":              false,
		"while (a)«;»":                false,
		"do {} while (a)«;»":          true,
		"f(g(a))«;»":                  true,
		"x = f«,»(a);":                false,
		"x = f(a,«)»\nreturn x":       false,
		"x = f(\n  a,\n«)»\nreturn x": true,
	} {
		before, rest, _ := strings.Cut(marked, "«")
		mark, after, _ := strings.Cut(rest, "»")
		edit := patch.Edit{Start: len(before), End: len(before), New: mark}
		concern := NewFile("a.c", before+after, lex.Syntax{}).Unlikely(edit)
		if concern.Sure() != sure {
			t.Errorf("%s: %q", marked, concern.Text)
		}
	}
}
