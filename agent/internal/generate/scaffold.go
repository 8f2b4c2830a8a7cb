package generate

import (
	"context"
	"iter"
	"path"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/project"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// byToolchain yields source files by the first toolchain that has their language.
func byToolchain(toolchains toolchain.Set, files []string) iter.Seq2[*toolchain.Toolchain, []string] {
	return func(yield func(*toolchain.Toolchain, []string) bool) {
		for _, t := range toolchains {
			own := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
				return !toolchains.IsSource(file) || toolchains.Language(file) != &t.Language
			})
			if len(own) > 0 && !yield(t, own) {
				return
			}
		}
	}
}

// scaffold returns the manifests without which new files could not be built, where the project has none.
func scaffold(toolchains toolchain.Set, tree *shadow.Tree, files []string) patch.Patch {
	var manifests []patch.Change
	for t, own := range byToolchain(toolchains, files) {
		has := false
		for dir := own[0]; dir != "." && !has; {
			dir = path.Dir(dir)
			has = slices.ContainsFunc(t.Manifests, func(name string) bool {
				return tree.Has(path.Join(dir, name)) || slices.Contains(files, path.Join(dir, name))
			})
		}
		if !has && t.Scaffold.Manifest != nil {
			text := t.Scaffold.Manifest(toolchain.ProjectName(tree.Root()), own)
			manifests = append(manifests, patch.Change{Path: t.Manifests[0], After: text, Created: true})
		}
	}
	return patch.Of(manifests...)
}

// withChecksFor returns the project with the checks that new files call for.
// Toolchains look at the disk, so they are shown the copy, which has those files.
func withChecksFor(ctx context.Context, p *project.Project, tree *shadow.Tree, files []string) (*project.Project, error) {
	if len(p.Settings().Checks) > 0 {
		return p, nil
	}
	var found, smoke []check.Check
	err := p.InShadow(ctx, tree, check.Scope{}, func(s check.Session) error {
		for t, own := range byToolchain(p.Toolchains, files) {
			for _, file := range own {
				checks, ok := p.ChecksAround(t, s.Copy.Dir, file, own)
				if !ok && t.Scaffold.Compile != nil {
					checks = []check.Check{compileCheck(t, own)}
				}
				found = append(found, checks...)
				// A test is run as a program only where nothing else would run it.
				hasRunner := slices.ContainsFunc(checks, func(c check.Check) bool { return c.Stage == problem.Test })
				if t.Scaffold.Smoke != nil && len(checks) > 0 && (!p.Toolchains.IsTest(file) || !hasRunner) {
					smoke = append(smoke, smokeCheck(p.Toolchains, t, file, checks[0].Group))
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return p.WithChecks(append(found, smoke...))
}

// compileCheck builds files that belong to no project.
func compileCheck(t *toolchain.Toolchain, files []string) check.Check {
	name := "compile " + lines.Some(files, ", ")
	return check.Check{Name: name, Stage: problem.Build, Command: name, Dir: ".", Group: t.Name + " .",
		Run: func(ctx context.Context, s *check.Session) (check.Findings, error) {
			return t.Scaffold.Compile(ctx, s, files)
		}}
}
