package guard_test

import (
	"fmt"
	"testing"
)

func TestAnUpgradeIsNotUndone(t *testing.T) {
	var cases []sequel
	for _, c := range []struct{ file, form, was, now, back string }{
		{"Cargo.toml", "[package]\nedition = \"%s\"\n", "2021", "2024", "2018"},
		{"Cargo.lock", "[[package]]\nname = \"kit\"\nversion = \"%s\"\nsource = \"r\"\n", "1.0.0", "2.0.0", "1.5.0"},
		{"yarn.lock", "kit@*:\n  version \"%s\"\n", "1.0.0", "2.0.0", "1.0.0"},
		{"tsconfig.json", "{\"compilerOptions\": {\"module\": \"%s\"}}\n", "commonjs", "nodenext", "esnext"},
	} {
		cases = append(cases, sequel{name: c.file, changed: c.file, was: fmt.Sprintf(c.form, c.was),
			now: fmt.Sprintf(c.form, c.now), from: c.now, to: c.back, fault: c.now, refused: "goes back from version"})
	}
	reviewSequels(t, cases)
}

func TestATestFollowsAnUpgradeAndKeepsItsValues(t *testing.T) {
	one := sequel{changed: "go.mod", path: "a_test.go", fault: "kit.Old",
		was: "module p\nrequire a.test/kit v1.0.0\n", now: "module p\nrequire a.test/kit v1.1.0\n",
		text: "package p\n\nfunc TestA(t *testing.T) {\n\tgot := kit.Old(1)\n\tif got != 2 {\n\t\tt.Fail()\n\t}\n}\n"}
	one.name, one.from, one.to, one.refused = "another value", "!= 2", "!= 3", "test"
	reviewSequels(t, []sequel{one})
}
