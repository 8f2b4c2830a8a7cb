package node

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A suite is one test file in the report of Jest, which Vitest and reporter.cjs write too.
type suite struct {
	Name, Status, Message string
	AssertionResults      []struct {
		AncestorTitles, FailureMessages []string
		Title, Status                   string
		Location                        struct{ Line int }
	}
}

// suites runs Vitest or Jest.
func (p pkg) suites(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	text, found, err := p.report(ctx, s, func(file string) step {
		flags := []string{"--run", "--reporter=default", "--reporter=json", "--outputFile.json=" + file}
		if st.tool == "jest" {
			flags = []string{"--watchAll=false", "--ci", "--json", "--testLocationInResults", "--outputFile=" + file, "--cacheDirectory=" + s.Scratch("jest")}
		}
		return p.selected(s, st).with(quoted(flags...)...)
	})
	readSuites(s, text, &found)
	return found, err
}

// selected narrows a runner to the files of the scope's tests, or to those that import what changed.
func (p pkg) selected(s *check.Session, st step) step {
	var files []string
	for _, unit := range s.Scope.Tests {
		if unit.Check != s.Check.Name {
			continue
		}
		if unit.Name == "" {
			return st
		}
		files = append(files, s.Path(unit.Name))
	}
	how := map[string][]string{"jest": {"--runTestsByPath"}}[st.tool]
	// Imports do not lead from a test to source that it meets as a build output, or to data.
	traceable := p.alone && p.Scripts["build"] == "" && !slices.ContainsFunc(s.Scope.Affected, func(file string) bool { return !isScript(file) })
	if len(files) == 0 && traceable {
		how = map[string][]string{"jest": {"--findRelatedTests"}, "vitest": {"related"}}[st.tool]
		for _, file := range s.Scope.Affected {
			files = append(files, s.Path(file))
		}
	}
	// Words that are not flags may be filters, which the files would widen.
	if len(files) == 0 || slices.ContainsFunc(st.words[st.at+1:], func(w string) bool { return w[0] != '-' }) {
		return st
	}
	slices.Sort(files)
	// A part of the tests cannot reach a coverage threshold.
	own := slices.DeleteFunc(slices.Clone(st.words[st.at+1:]), func(w string) bool { return strings.HasPrefix(w, "--coverage") || w == "--passWithNoTests" })
	st.words = slices.Concat(st.words[:st.at+1], how, quoted(slices.Compact(files)...), own, []string{"--coverage=false", "--passWithNoTests"})
	return st
}

func (p pkg) nodeTest(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	reporter, err := helper(s, "reporter.cjs")
	if err != nil {
		return check.Findings{}, err
	}
	text, found, err := p.report(ctx, s, func(file string) step {
		address := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(reporter))}
		return st.withTestFlags(quoted("--test-reporter=spec", "--test-reporter-destination=stdout",
			"--test-reporter="+address.String(), "--test-reporter-destination="+file)...)
	})
	readSuites(s, text, &found)
	return found, err
}

// withTestFlags is with for `node --test`, which takes whatever follows the first file for another.
func (s step) withTestFlags(words ...string) step {
	s.words = slices.Insert(slices.Clone(s.words), slices.Index(s.words, "--test")+1, words...)
	return s
}

func readSuites(s *check.Session, text string, found *check.Findings) {
	var report struct{ TestResults []suite }
	if json.Unmarshal([]byte(text), &report) == nil {
		found.Tests = &problem.TestCounts{}
	}
	for _, suite := range report.TestResults {
		file, inProject := s.Resolve(suite.Name)
		if !inProject {
			// A test that the build made.
			file = s.ToUserPaths(suite.Name)
		}
		before := len(found.Problems)
		for _, t := range suite.AssertionResults {
			status := cmp.Or(map[string]problem.Status{"passed": problem.Passed, "failed": problem.Failed}[t.Status], problem.Skipped)
			detail := lines.Plain(strings.Join(t.FailureMessages, "\n"))
			message, _, _ := strings.Cut(detail, "\n    at ")
			found.AddTest(s, check.TestCase{Unit: file, Name: strings.Join(append(t.AncestorTitles, t.Title), " > "), Status: status,
				Message: strings.ReplaceAll(message, "\n\n", "\n"), Detail: detail, File: suite.Name, Line: t.Location.Line})
		}
		if suite.Status == "failed" && len(found.Problems) == before {
			found.Record(problem.Test, file, "", problem.Failed)
			p := crash(s, map[bool]string{true: file}[inProject], suite.Message)
			p.Unit = file
			found.Add(p)
		}
	}
	if found.Failed && len(found.Problems) == 0 && thrown.MatchString(found.Log) {
		found.Add(crash(s, "", found.Log))
	}
	found.Failed = found.Failed || len(found.Problems) > 0
	recordSyntax(s, found)
	if found.Failed && len(found.Problems) == 0 {
		found.Record(problem.Test, "", "", problem.Failed)
	} else {
		found.Record(problem.Test, "", "", problem.Passed)
	}
}
