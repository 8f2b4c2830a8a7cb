package toolchain

import (
	"testing"

	"selfrepair/internal/testkit"
)

func TestATargetIsOneThatHasARule(t *testing.T) {
	for text, want := range map[string]bool{
		"check:\r\n":                  true,
		"check test/unit $(MORE):: a": true,
		"include rules.mk":            true,
		"include Makefile":            false,
		"check: CFLAGS += -O":         false,
		"check := 1":                  false,
		".PHONY: check":               false,
		"all:\n\techo check: done":    false,
	} {
		dir := testkit.Folder(t, map[string]string{"Makefile": text, "rules.mk": "check: all ; A=1 ./run\n"})
		if HasTarget(ReadMakefile(dir, "Makefile"), "check") != want {
			t.Errorf("%q: not %v", text, want)
		}
	}
}
