package all_test

import (
	"fmt"
	"testing"

	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
)

func TestUpgradesAreReadFromManifestsAndLocks(t *testing.T) {
	for _, c := range []struct{ file, form, name string }{
		{"package.json", `{"version": "%[1]s", "devDependencies": {"@a/kit": "^%[1]s"}}`, "@a/kit"},
		{"package-lock.json", "\"node_modules/b/node_modules/@a/kit\": {\n  \"version\": \"%s\",\n", "@a/kit"},
		{"pnpm-lock.yaml", "packages:\n  '@a/kit@%s(react@18.0.0)':\n", "@a/kit"},
		{"pnpm-lock.yaml", "packages:\n  /kit/%s:\n", "kit"},
		{"yarn.lock", "kit@^1, kit@*:\n  version \"%s\"\n", "kit"},
		{"yarn.lock", "\"@a/kit@npm:*\":\n  version: %s\n", "@a/kit"},
		{"Cargo.toml", "[workspace.dependencies]\nkit = { version = \"%s\" }\n", "kit"},
		{"Cargo.toml", "[package]\nversion = \"%[1]s\"\nedition = \"%[1]s\"\n", "the Rust edition"},
		{"Cargo.lock", "[[package]]\nname = \"kit\"\nversion = \"%s\"\nsource = \"registry\"\n", "kit"},
		{"uv.lock", "[[package]]\nname = \"kit\"\nversion = \"%s\"\n", "kit"},
		{"requirements-dev.txt", "My_Kit[all]==%s ; python_version > '3'\n", "my-kit"},
		{"pyproject.toml", "[project]\nversion = \"%[1]s\"\ndependencies = [\"kit<9,>=%[1]s\"]\n", "kit"},
		{"pyproject.toml", "[tool.poetry.dependencies]\nkit = \"^%s\"\n", "kit"},
		{".python-version", "%s\n", "Python"},
	} {
		change := patch.Change{Path: c.file, Before: fmt.Sprintf(c.form, "1.2.0"), After: fmt.Sprintf(c.form, "2.0.1")}
		got := fmt.Sprint(all.Toolchains.Upgrades(patch.Patch{change}))
		if want := "[" + c.name + " moved from 1.2.0 to 2.0.1]"; got != want {
			t.Errorf("%s: got %s, want %s", c.file, got, want)
		}
	}
}
