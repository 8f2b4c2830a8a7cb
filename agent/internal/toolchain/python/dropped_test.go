package python

import (
	"testing"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

func TestADroppedModuleIsReplacedOnlyIfAllOfItsUsesCanFollow(t *testing.T) {
	for text, want := range map[string]string{
		"import pipes\npipes.quote(a.pipes)\n":         "import shlex\nshlex.quote(a.pipes)\n",
		"from pipes import quote\n":                    "from shlex import quote\n",
		"import pipes\nimport shlex\npipes.quote(a)\n": "import shlex\nshlex.quote(a)\n",
		"import pipes\npipes.quote(pipes.Template)\n":  "",
		"import pipes\npipes.quote(a)\nuse(pipes)\n":   "",
	} {
		got := ""
		if home, edits := rehome(rules.NewFile("a.py", text, syntax), "pipes"); home != "" {
			got, _ = patch.Apply(text, edits)
		}
		if got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
