package redact

import (
	"testing"

	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
)

func TestWhatOnlyTheBaselineHasIsMasked(t *testing.T) {
	for _, c := range []struct{ path, before, after, want string }{
		{"a.go", `open("hunter2", "kept", "%d", 7)`, `open(x, "kept")`, `open([redacted], "kept", "%d", 7)`},
		{"a.go", "f(48151623) // the pin is tulip\n", "f(pin)\n", "f([redacted]) [redacted]\n"},
		{"a.py", "login('''tulip\nrose''')\n", "login()\n", "login([redacted])\n"},
		{"a.ts", `import { a } from "./older"; const k = "tulip"`, "", `import { a } from "./older"; const k = [redacted]`},
		{"a.ts", `import a from "https://me:tulip@example.com/a"`, "", `import a from [redacted]`},
		{"settings.yaml", "user: me\npass: tulip\n", "user: me\n", "user: me\n[redacted]\n"},
	} {
		if got := Baseline(patch.Change{Path: c.path, Before: c.before, After: c.after}, all.Toolchains); got != c.want {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
	}
}
