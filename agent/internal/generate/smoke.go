package generate

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// tested reports whether a file has tests of its own, or a test imports it or shares its package.
func tested(toolchains toolchain.Set, tree *shadow.Tree, file string) bool {
	language := toolchains.Language(file)
	if text, _ := tree.Read(file); toolchains.IsTest(file) || len(language.TestsIn(text)) > 0 {
		return true
	}
	stem := regexp.QuoteMeta(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	imports := regexp.MustCompile(`(?m)^\s*(from|import)\s+([\w.]*\.)?` + stem +
		`\b|["'](\S*/` + stem + `(\.\w+)?|` + stem + `\.\w+)["']`)
	return slices.ContainsFunc(tree.Paths(), func(other string) bool {
		if toolchains.Language(other) != language || !toolchains.IsTest(other) {
			return false
		} else if language.ByFolder {
			return path.Dir(other) == path.Dir(file)
		}
		text, _ := tree.Read(other)
		return imports.MatchString(text)
	})
}

// testsRan reports whether a report has tests that ran, or that tried to.
func testsRan(report *problem.Report) bool {
	return slices.ContainsFunc(report.Checks, func(c problem.CheckResult) bool {
		ran := c.Status == problem.Failed || c.Status == problem.Passed && (c.TestCounts == nil || c.TestsRun > 0)
		return ran && c.Stage == problem.Test && !strings.HasPrefix(c.Name, toolchain.SmokeRun)
	})
}

// smokeTime is how long a program may run before it is taken for a server.
var smokeTime = 30 * time.Second

func smokeName(file string) string { return toolchain.SmokeRun + " of " + file }

// smokeCheck runs a file, unless tests that cover it have run before it.
func smokeCheck(toolchains toolchain.Set, t *toolchain.Toolchain, file, group string) check.Check {
	return check.Check{Name: smokeName(file), Stage: problem.Test, Command: smokeName(file),
		Dir: ".", Group: group, OnDemand: true,
		Run: func(ctx context.Context, s *check.Session) (check.Findings, error) {
			if testsRan(s.Earlier) && tested(toolchains, s.Tree, file) {
				return check.Findings{NotRun: true}, nil
			}
			brief, cancel := context.WithTimeout(ctx, smokeTime)
			defer cancel()
			found, err := t.Scaffold.Smoke(brief, s, file)
			switch {
			case brief.Err() != nil:
				return check.Findings{StillRunning: true}, nil
			case found.NotRun && found.Log != "":
				return check.Findings{Log: found.Log}, err // it got as far as it can with no arguments and no input
			case found.Failed && len(found.Problems) == 0:
				found.Add(check.Unread(s.Check.Name, found.Log))
			}
			// Whatever it names, the failure is this file's.
			for i, p := range found.Problems {
				if !p.Under(file) {
					found.Problems[i].Related = append(p.Related, problem.Place{Path: file, Line: 1})
				}
			}
			return found, err
		}}
}
