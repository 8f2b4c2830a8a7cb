package c

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

func makeChecks(root, dir string) []check.Check {
	name, text := first(filepath.Join(root, dir), makefiles...)
	if name == "" {
		return []check.Check{{Name: "compile commands", Stage: problem.Build, Command: "the commands in compile_commands.json", Dir: dir, Run: runDatabase}}
	}
	all := []check.Check{{Name: "make", Stage: problem.Build, Command: "make", Dir: dir, Run: target("").run}}
	for _, name := range []string{"test", "check", "tests"} {
		if toolchain.HasTarget(text, name) {
			return append(all, check.Check{Name: "make " + name, Stage: problem.Test, Command: "make " + name, Dir: dir, OnDemand: true, Run: target(name).run})
		}
	}
	return all
}

// A target is one of a Makefile's, or "" for the default. Any of them may compile, and any may run tests.
type target string

func (t target) run(ctx context.Context, s *check.Session) (check.Findings, error) {
	args := slices.Concat([]string{"make", "--keep-going", "--print-directory"}, s.Check.Settings.Flags)
	if t != "" {
		args = append(args, string(t))
	}
	c, tests := compiler{session: s}, testReader{unit: s.Check.Name}
	var exit check.Exit
	err := withOwnObjects(ctx, s, func() (err error) {
		exit, err = c.exec(ctx, check.Cmd{Args: args, Env: toolchain.FreshMake, Lines: tests.read})
		return err
	})
	found := c.findings(exit)
	if len(found.Problems) > 0 || found.Failed && lacking(&found) {
		return found, err
	}
	for _, test := range tests.results {
		found.AddTest(s, test)
	}
	// The target stands in for the tests that do not name themselves.
	whole := check.TestCase{Unit: s.Check.Name, Name: s.Check.Name, Status: problem.Passed}
	if found.Failed && len(found.Problems) == 0 {
		whole.Status, whole.Detail = problem.Failed, withoutCompiler(exit.Log)
		whole.Message = cmp.Or(gist(whole.Detail), strings.TrimPrefix(gist(exit.Log), "make: *** "))
	}
	if whole.Status == problem.Failed && !brokenMakefile.MatchString(exit.Log) || t != "" && len(tests.results) == 0 {
		found.AddTest(s, whole)
	}
	if t == "" && len(tests.results) == 0 {
		found.Tests = nil // what failed may have been any other step of the build
	}
	// It stays a unit when tests do name themselves, or curing a crash that came before them would seem to lose it.
	if found.Failed {
		whole.Status = problem.Failed
	}
	found.Record(problem.Test, whole.Unit, "", whole.Status)
	found.Record(problem.Test, whole.Unit, whole.Name, whole.Status)
	if m := brokenMakefile.FindStringSubmatch(exit.Log); m != nil && found.Failed {
		if file, ok := c.find(m[1]); ok {
			p := problem.Problem{Path: file, Stage: problem.Syntax, Code: "syntax", Message: m[3]}
			p.SetPosition(s.Text(file), number(m[2]), 0)
			found.Add(p)
		}
	}
	return found, err
}

var (
	brokenMakefile = regexp.MustCompile(`(?m)^(\S+):(\d+): \*\*\* (.*?)\.?\s+Stop\.$|\*\*\* No rule to make`)
	toolLine       = regexp.MustCompile(`(?m)^(\S*make(\[\d+\])?: |.*:\d+:\d+: (warning|note): |In file included from | +from | +\d* \| ).*\n`)
)

// withoutCompiler takes the lines of make and the compiler's warnings out of a log, so that a failure is not placed at those.
func withoutCompiler(log string) string { return toolLine.ReplaceAllString(log, "") }
