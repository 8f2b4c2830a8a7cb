package redact

import (
	"maps"
	"testing"

	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
)

func TestWhatOnlyTheBaselineHasIsMasked(t *testing.T) {
	for _, c := range []struct{ path, before, after, want string }{
		{"a.go", `open("hunter2", "kept", "%d", 7)`, `open(x, "kept")`, `open([redacted], "kept", "%d", 7)`},
		{"a.go", "f(48151623) // the pin is tulip\n", "f(pin)\n", "f([redacted]) [redacted]\n"},
		{"a.py", "login('''tulip\nrose''')\n", "login()\n", "login([redacted])\n"},
		{"a.go", `return "opensesame"`, "return x", "return [redacted]"},
		{"a.ts", `import a from "./older"; f(elsewhere)`, "", `import a from "./older"; f(elsewhere)`},
		{"a.tsx", "f(<p>hunter2</p>, /tulip/)", "f(<p></p>)", "f(<p>[redacted]</p>, [redacted])"},
		{"settings.yaml", "user: me\npass: tulip\n", "user: me\n", "user: me\n[redacted]\n"},
	} {
		today := maps.All(map[string]string{"b.ts": `import elsewhere from "./older"`})
		if got := Baseline(patch.Patch{{Path: c.path, Before: c.before, After: c.after}}, all.Toolchains, today)[0].Before; got != c.want {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
	}
}
