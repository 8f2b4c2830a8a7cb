package agent

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// byToolchain sorts source files by the first toolchain that has their language.
func byToolchain(files []string, each func(t *toolchain.Toolchain, files []string)) {
	for _, t := range all.Toolchains {
		own := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			return !all.Toolchains.IsSource(file) || all.Toolchains.Language(file) != &t.Language
		})
		if len(own) > 0 {
			each(t, own)
		}
	}
}

// scaffold returns the manifests without which new files could not be built, where the project has none.
func (r *repair) scaffold(files []string) patch.Patch {
	tree := r.snap.With(nil)
	var manifests []patch.Change
	byToolchain(files, func(t *toolchain.Toolchain, own []string) {
		for dir := own[0]; dir != "."; {
			dir = path.Dir(dir)
			if slices.ContainsFunc(t.Manifests, func(name string) bool {
				return tree.Has(path.Join(dir, name)) || slices.Contains(files, path.Join(dir, name))
			}) {
				return
			}
		}
		if t.Scaffold.Manifest != nil {
			manifests = append(manifests, patch.Change{Path: t.Manifests[0], After: t.Scaffold.Manifest(toolchain.ProjectName(r.root), own), Created: true})
		}
	})
	return patch.Of(manifests...)
}

// withChecksFor returns the project with the checks that new files call for.
// Toolchains look at the disk, so they are shown the copy, which has those files.
func (p *Project) withChecksFor(ctx context.Context, tree *shadow.Tree, files []string) (*Project, error) {
	if len(p.settings.Checks) > 0 {
		return p, nil
	}
	var found, smoke []check.Check
	err := p.inShadow(ctx, tree, check.Scope{}, func(s check.Session) error {
		byToolchain(files, func(t *toolchain.Toolchain, own []string) {
			for _, file := range own {
				checks := freshChecks(t, s.Copy.Dir, file, own)
				// A test is run as a program only where nothing else would run it.
				hasRunner := slices.ContainsFunc(checks, func(c check.Check) bool { return c.Stage == problem.Test })
				if found = append(found, checks...); t.Scaffold.Smoke != nil && len(checks) > 0 && (!all.Toolchains.IsTest(file) || !hasRunner) {
					smoke = append(smoke, smokeCheck(t, file, checks[0].Group))
				}
			}
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	next := *p
	next.checks, next.last = slices.Clone(p.checks), new(atomic.Pointer[remembered])
	if found, err = adjust(append(found, smoke...), p.settings.Adjustments); err != nil {
		return nil, err
	}
	for _, c := range found {
		if !slices.ContainsFunc(next.checks, func(had check.Check) bool { return had.Name == c.Name }) {
			next.checks = append(next.checks, c)
		}
	}
	// The smoke run of a lone script stands in for the ones that are made here.
	next.checks = slices.DeleteFunc(next.checks, func(c check.Check) bool {
		name, _, _ := strings.Cut(c.Name, " (")
		return name == toolchain.SmokeRun
	})
	return &next, nil
}

// freshChecks returns the checks of the project under root that holds a new file, or else those for its kind alone.
func freshChecks(t *toolchain.Toolchain, root, file string, kind []string) []check.Check {
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		abs := filepath.Join(root, dir)
		for _, owner := range toolchainsIn(abs) {
			if !slices.Contains(owner.Extensions, path.Ext(file)) {
				continue
			}
			if owner.Workspace != nil && strings.HasPrefix(owner.Workspace(abs), root) {
				abs = owner.Workspace(abs)
			}
			return checksOf(toolchain.Set{owner}, root, abs)
		}
	}
	if t.Loose {
		common := path.Dir(file)
		for slices.ContainsFunc(kind, func(other string) bool { return common != "." && !strings.HasPrefix(other, common+"/") }) {
			common = path.Dir(common)
		}
		return checksOf(toolchain.Set{t}, root, filepath.Join(root, common))
	} else if t.Scaffold.Compile == nil {
		return nil
	}
	name := "compile " + some(kind, ", ")
	return []check.Check{{Name: name, Stage: problem.Build, Command: name, Dir: ".", Group: t.Name + " .",
		Run: func(ctx context.Context, s *check.Session) (check.Findings, error) {
			return t.Scaffold.Compile(ctx, s, kind)
		}}}
}

// tested reports whether a file has tests of its own, or a test imports it or shares its package.
func tested(tree *shadow.Tree, file string) bool {
	language := all.Toolchains.Language(file)
	if text, _ := tree.Read(file); all.Toolchains.IsTest(file) || len(language.TestsIn(text)) > 0 {
		return true
	}
	stem := regexp.QuoteMeta(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	imports := regexp.MustCompile(`(?m)^\s*(from|import)\s+([\w.]*\.)?` + stem + `\b|["'](\S*/` + stem + `(\.\w+)?|` + stem + `\.\w+)["']`)
	return slices.ContainsFunc(tree.Paths(), func(other string) bool {
		if all.Toolchains.Language(other) != language || !all.Toolchains.IsTest(other) {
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
		return c.Stage == problem.Test && !strings.HasPrefix(c.Name, toolchain.SmokeRun) && (c.Status == problem.Failed || c.Status == problem.Passed && (c.TestCounts == nil || c.TestsRun > 0))
	})
}

// smokeTime is how long a program may run before it is taken for a server.
var smokeTime = 30 * time.Second

// stillRunning is the whole log of a smoke run that had not failed when its time was up.
const stillRunning = "still running when it was stopped"

func smokeName(file string) string { return toolchain.SmokeRun + " of " + file }

// smokeCheck runs a file, unless tests that cover it have run before it.
func smokeCheck(t *toolchain.Toolchain, file, group string) check.Check {
	return check.Check{Name: smokeName(file), Stage: problem.Test, Command: smokeName(file), Dir: ".", Group: group, OnDemand: true,
		Run: func(ctx context.Context, s *check.Session) (check.Findings, error) {
			if testsRan(s.Earlier) && tested(s.Tree, file) {
				return check.Findings{NotRun: true}, nil
			}
			brief, cancel := context.WithTimeout(ctx, smokeTime)
			defer cancel()
			found, err := t.Scaffold.Smoke(brief, s, file)
			switch {
			case brief.Err() != nil:
				return check.Findings{Log: stillRunning, StillRunning: true}, nil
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
