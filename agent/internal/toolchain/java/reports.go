package java

import (
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var frame = regexp.MustCompile(`^\s+at (?:\S*/)?((?:[\w$]+\.)*)[\w$]+\.[^.(]+\(([\w$]+\.(?:java|kt|groovy|scala))(:\d+)\)`)

// addReport adds the tests of a JUnit XML file. One that a crash cut short names none, and the log speaks for it.
func addReport(s *check.Session, found *check.Findings, file string) {
	text, _ := check.ReadReport(file)
	tests, _ := check.ParseJUnit(text)
	for _, t := range tests {
		addTest(s, found, t)
	}
}

func addTest(s *check.Session, found *check.Findings, t check.TestCase) {
	if t.Status == problem.Failed {
		outer, _, _ := strings.Cut(t.Unit, "$")
		t.File, t.Detail = strings.ReplaceAll(outer, ".", "/")+".java", ownFrames(s, t.Detail)
		// The message of an exception that is not an assertion's says little without its type.
		if first := lines.First(t.Detail); !strings.Contains(first, "Assertion") && !strings.Contains(first, "ComparisonFailure") {
			t.Message = first
		}
	}
	// A class that fails to set itself up is reported as a test, which a fix makes disappear.
	setUp := t.Name == "" || t.Name == t.Unit || t.Name == "initializationError" || t.Name == "classMethod"
	if setUp {
		t.Name = t.Unit
	}
	if found.AddTest(s, t); setUp {
		delete(found.Units, problem.Unit{Stage: problem.Test, Name: t.Unit, Test: t.Name})
	}
}

// ownFrames keeps the project's frames of a trace, and gives each its folder: file names repeat across packages.
func ownFrames(s *check.Session, trace string) string {
	var kept strings.Builder
	for line := range strings.Lines(trace) {
		if m := frame.FindStringSubmatch(line); m != nil {
			name := strings.ReplaceAll(m[1], ".", "/") + m[2]
			if _, own := s.Find(name); own {
				kept.WriteString(strings.Replace(line, "("+m[2], "("+name, 1))
			}
		} else if !strings.HasPrefix(line, "\tat ") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
