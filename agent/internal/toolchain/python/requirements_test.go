package python

import "testing"

func TestARequirementIsAddedInTheManifestsOwnLayout(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"requirements.txt", "a\r\nb", "a\r\nb\r\nnew\r\n"},
		{"pyproject.toml", "[project]\ndependencies = []\n", "[project]\ndependencies = [\"new\"]\n"},
		{"pyproject.toml", "[project]\ndependencies = [\"a\"]\n", "[project]\ndependencies = [\"new\", \"a\"]\n"},
		{"pyproject.toml", "[project]\ndependencies = [\n  \"a\",\n]\n",
			"[project]\ndependencies = [\n  \"new\",\n  \"a\",\n]\n"},
		{"pyproject.toml", "[project]\n[tool.x]\ndependencies = []\n",
			"[project]\ndependencies = [\"new\"]\n[tool.x]\ndependencies = []\n"},
	} {
		if got, err := withRequirements(c.name, c.before, []string{"new"}); got != c.after || err != nil {
			t.Errorf("%q became %q, %v", c.before, got, err)
		}
	}
	if _, err := withRequirements("pyproject.toml", "[tool.x]\n", []string{"new"}); err == nil {
		t.Error("a file without a [project] table was given a requirement")
	}
}
