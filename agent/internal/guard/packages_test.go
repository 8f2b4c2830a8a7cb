package guard_test

import (
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func TestAModelMayListAPackage(t *testing.T) {
	for added, want := range map[string][2]string{
		"inflection\n":                    {"The package inflection is new", ""},
		"pricings\n":                      {"", "misspelling of pricing"},
		"inflection\n--no-binary :all:\n": {"", "settings may not be changed"},
	} {
		g := newGuard(t, testkit.Folder(t, map[string]string{"requirements.txt": "six\n", "pricing.py": ""}))
		g.ByModel = true
		doubts, err := verdict(g, patch.Change{Path: "requirements.txt", Before: "six\n", After: "six\n" + added})
		doubts = slices.DeleteFunc(doubts, func(doubt string) bool { return strings.Contains(doubt, "changes what is built") })
		expect(t, doubts, err, want[0], want[1])
	}
}

func TestAModelMayDropOnlyAPackageThatFails(t *testing.T) {
	const manifest = "{\"devDependencies\": {\n\"@types/a\": \"1\",\n\"b\": \"1\",\n\"c\": \"1\"\n}}\n"
	for line, refused := range map[string]bool{"\"@types/a\": \"1\",\n": false, "\"b\": \"1\",\n": true} {
		g := newGuard(t, testkit.Folder(t, map[string]string{"package.json": manifest}))
		g.ByModel, g.Problems = true, []problem.Problem{{Message: "node_modules/@types/a/index.d.ts: no such export"}}
		doubts, err := verdict(g, patch.Change{Path: "package.json", Before: manifest, After: strings.Replace(manifest, line, "", 1)})
		if (err != nil) != refused || !refused && len(doubts) == 0 {
			t.Errorf("%s: %q, %v", line, doubts, err)
		}
	}
}
