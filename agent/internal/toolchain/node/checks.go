package node

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// A pkg is one package of a project.
type pkg struct {
	manifest
	// dir is the user's folder, as an absolute path.
	dir, manager string
	hasMembers   bool
	// alone is set when it is no part of a workspace.
	alone bool
}

// entries are the scripts that check a package, by their usual names.
var entries = []struct {
	stage problem.Stage
	names []string
}{
	{problem.Build, []string{"build", "typecheck", "type-check", "check-types", "check:types", "test:types", "tsc"}},
	{problem.Lint, []string{"lint"}},
	{problem.Test, []string{"test"}},
	{"", []string{"check"}},
}

func checks(root, dir string) (all []check.Check) {
	top := filepath.Join(root, dir)
	inside, manager := members(top), manager(top)
	for _, folder := range append(inside, top) {
		p := pkg{readManifest(folder), folder, manager, folder == top && len(inside) > 0, len(inside) == 0}
		rel, _ := filepath.Rel(root, folder)
		for _, c := range p.checks() {
			if c.Dir = filepath.ToSlash(rel); folder != top {
				c.Name += " (" + c.Dir + ")"
			}
			all = append(all, c)
		}
	}
	// The project's own tools know its dialect better, so the parser speaks only where there are none.
	covered := slices.ContainsFunc(all, func(c check.Check) bool { return len(c.Reads) > 0 })
	syntax := check.Check{Name: "node syntax", Stage: problem.Syntax, Command: "node (parses each file)", Dir: dir,
		Covered: covered, Reads: extensions, Run: parse}
	return append([]check.Check{syntax}, all...)
}

// plan lists the steps that check the package, each once.
func (p pkg) plan() (steps []step) {
	for _, entry := range entries {
		for _, name := range entry.names {
			for _, s := range staged((&expansion{pkg: p}).steps(name, entry.stage, nil, nil)) {
				if !slices.ContainsFunc(steps, func(other step) bool { return other.String() == s.String() }) {
					steps = append(steps, s)
				}
			}
		}
	}
	// A tool that is set up and that no script runs is still one that the project uses.
	steps = p.withTypes(steps)
	needs := p.needs()
	imply := func(words ...string) { steps = append(steps, recognise(step{words: words})) }
	linted := p.Scripts["lint"] != "" || slices.ContainsFunc(steps, func(s step) bool { return s.tool == "eslint" })
	if !linted && needs["eslint"] != "" && slices.ContainsFunc(extensions, func(ext string) bool { return toolchain.Exists(p.dir, "eslint.config"+ext) }) {
		imply("eslint", ".")
	}
	for _, runner := range []string{"vitest", "jest"} {
		run := slices.ContainsFunc(steps, func(s step) bool { return s.tool == runner })
		if p.Scripts["test"] == "" && !run && needs[runner] != "" && !p.hasMembers {
			imply(runner, "--passWithNoTests")
		}
	}
	return steps
}

// staged gives a stage to each step that has none. What comes before a type check may make what that needs.
func staged(steps []step) []step {
	stage := problem.Lint
	for i, s := range slices.Backward(steps) {
		steps[i].followed = i < len(steps)-1
		if s.checksTypes() {
			stage = problem.Build
		}
		if s.stage == "" && formatCommand.MatchString(s.String()) {
			steps[i].stage = problem.Lint
		} else if s.stage == "" {
			steps[i].stage = stage
		}
	}
	return steps
}

var bundler = regexp.MustCompile(`\b(vite|astro|nux[ti]|webpack|rollup|rsbuild|parcel|vue-cli-service|svelte-package)\b`)

// reads lists the extensions of the files in which a step would notice an error.
func (p pkg) reads(s step) []string {
	// A check script may look at anything, such as the licences.
	if s.tool == "" && strings.HasPrefix(s.script, "check") && !s.checksTypes() && !bundler.MatchString(s.String()) {
		return []string{}
	}
	all := slices.Clone(extensions)
	for _, framework := range frameworks {
		switch needs := p.needs(); {
		case s.tool == "eslint" && needs["eslint-plugin-"+framework.name] != "",
			s.tool == framework.checker[0],
			s.tool == "" && (bundler.MatchString(s.String()) || strings.Contains(s.String(), framework.checker[0])):
			all = append(all, "."+framework.name)
		}
	}
	return all
}

func (p pkg) checks() (all []check.Check) {
	used := map[string]int{}
	for _, s := range p.plan() {
		c := check.Check{Name: s.tool, Stage: s.stage, Command: s.String(), Reads: p.reads(s),
			OnDemand: s.stage == problem.Test, Selective: s.tool == "vitest" || s.tool == "jest"}
		switch {
		case s.tool == "astro":
			c.Name = "astro check"
		case s.generates:
			c.Name = s.String()
		case s.tool == "":
			c.Name, c.Script = p.manager+" run "+s.script, true
		}
		if used[c.Name]++; used[c.Name] > 1 {
			c.Name = fmt.Sprintf("%s %d", c.Name, used[c.Name])
		}
		c.Run = func(ctx context.Context, session *check.Session) (check.Findings, error) {
			return p.run(ctx, session, s)
		}
		all = append(all, c)
	}
	return all
}
