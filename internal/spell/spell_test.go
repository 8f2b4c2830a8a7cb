package spell

import "testing"

func TestNear(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"totl", "total"}: true, {"Spilt", "Split"}: true, {"id", "ID"}: true, {"größe", "gröse"}: true, {"shorhtnad", "shorthand"}: true,
		{"x", "y"}: false, {"min", "max"}: false, {"Get", "Set"}: false, {"Read", "Ready2"}: false, {"same", "same"}: false,
	} {
		if _, got := Near(pair[0], pair[1]); got != want {
			t.Errorf("Near(%q, %q) is %t", pair[0], pair[1], got)
		}
	}
}
