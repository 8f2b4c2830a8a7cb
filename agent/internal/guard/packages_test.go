package guard_test

import (
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/patch"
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
