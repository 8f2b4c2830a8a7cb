package java

import (
	"context"
	"path"
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

func (m maven) test(ctx context.Context, s *check.Session) (check.Findings, error) {
	var reports []func() []string
	for _, dir := range moduleFolders(s) {
		dir = strings.TrimPrefix(dir+"/", s.Check.Dir+"/")
		reports = append(reports, s.RemoveReports(path.Join(dir, "target/surefire-reports/TEST-*.xml")))
	}
	r := reader{session: s, found: check.Findings{Tests: &problem.TestCounts{}}}
	if err := m.run(ctx, &r, nil, append(selection(s.Scope.Tests, s.Check.Name), "test")...); err != nil {
		return r.found, err
	}
	for _, made := range reports {
		for _, file := range made() {
			// A report that a crash cut short names no tests, and the log speaks for it.
			text, _ := check.ReadReport(file)
			tests, _ := check.ParseJUnit(text)
			for _, t := range tests {
				addTest(s, &r.found, t)
			}
		}
	}
	r.explain()
	return r.found, nil
}

var (
	method = regexp.MustCompile(`^([\w$]+)(?:$|[(\[{])`)
	class  = regexp.MustCompile(`^[\w.$]+$`)
	frame  = regexp.MustCompile(`^\s+at (?:\S*/)?((?:[\w$]+\.)*)[\w$]+\.[^.(]+\(([\w$]+\.java)(:\d+)\)`)
)

// selection returns the flags that run only some tests, or none if Surefire could not find them by their names.
func selection(tests []problem.Unit, checkName string) []string {
	var patterns []string
	for _, unit := range tests {
		if unit.Check != checkName {
			continue
		}
		if !class.MatchString(unit.Name) {
			return nil
		}
		pattern := unit.Name
		if m := method.FindStringSubmatch(unit.Test); m != nil {
			pattern += "#" + m[1] + "*"
		}
		patterns = append(patterns, pattern)
	}
	if patterns == nil {
		return nil
	}
	// Most modules have none of them.
	return []string{"-Dtest=" + strings.Join(patterns, ","), "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"}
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
	setUp := t.Name == "" || t.Name == t.Unit || t.Name == "initializationError"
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
