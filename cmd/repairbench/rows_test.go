package main

import (
	"regexp"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestEveryFunctionHasASlipOfItsOwn(t *testing.T) {
	for _, tp := range templates {
		l, slips := languageNamed(tp.language), map[string]bool{}
		green, broken := l.words(tp.text(300, noFault)), l.words(tp.text(300, misspeltUse))
		for i, word := range broken {
			if word != green[i] {
				slips[word] = true
			}
		}
		if len(slips) != 300 {
			t.Errorf("%s has %d different slips", tp.language, len(slips))
		}
	}
}

// This holds the rows to the command and the server. It is no measure of either.
func TestRowsDriveTheBinary(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the command, and runs many checks")
	}
	t.Setenv("SELFREPAIR_HOME", "")
	var out strings.Builder
	args := []string{"-speed", testkit.Build(t, t.TempDir()), "-n", "1", "-rows", "sites/go|action/500ms"}
	want := regexp.MustCompile(`sites/go .* restored.*; [1-9]\d* checks.*\n.*action/500ms .* project-wide`)
	if err := benchmark(t.Context(), args, &out); err != nil || !want.MatchString(out.String()) {
		t.Errorf("%v\n%s", err, out.String())
	}
}
