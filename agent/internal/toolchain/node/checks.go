package node

import (
	"context"
	"fmt"
	"path/filepath"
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
	syntax := check.Check{Name: "node syntax", Stage: problem.Syntax, Command: "node (parses each file)", Dir: dir, Covered: len(all) > 0, Run: parse}
	return append([]check.Check{syntax}, all...)
}

// plan lists the steps that check the package, each once.
func (p pkg) plan() (steps []step) {
	for _, entry := range entries {
		for _, name := range entry.names {
			for _, s := range (&expansion{pkg: p}).steps(name, entry.stage, nil, nil) {
				if !slices.ContainsFunc(steps, func(other step) bool { return other.String() == s.String() }) {
					steps = append(steps, s)
				}
			}
		}
	}
	// A tool that is set up and that no script runs is still one that the project uses.
	needs := p.needs()
	imply := func(words ...string) { steps = append(steps, recognise(step{words: words})) }
	typed := slices.ContainsFunc(steps, func(s step) bool { return strings.Contains(s.String(), "tsc") || s.tool == "tsgo" })
	if settings := toolchain.Read(p.dir, "tsconfig.json"); !typed && settings != "" && needs["typescript"] != "" && !p.hasMembers {
		if strings.Contains(settings, `"references"`) {
			imply("tsc", "-b")
		} else {
			imply("tsc", "--noEmit")
		}
	}
	linted := p.Scripts["lint"] != "" || slices.ContainsFunc(steps, func(s step) bool { return s.tool == "eslint" })
	if !linted && needs["eslint"] != "" && slices.ContainsFunc(extensions, func(ext string) bool { return toolchain.Exists(p.dir, "eslint.config"+ext) }) {
		imply("eslint", ".")
	}
	for _, runner := range []string{"vitest", "jest"} {
		if p.Scripts["test"] == "" && needs[runner] != "" && !p.hasMembers {
			imply(runner, "--passWithNoTests")
		}
	}
	return steps
}

func (p pkg) checks() (all []check.Check) {
	used := map[string]int{}
	for _, s := range p.plan() {
		c := check.Check{Name: s.tool, Stage: s.stage, Command: s.String(), OnDemand: s.stage == problem.Test, Selective: s.tool == "vitest" || s.tool == "jest"}
		if s.tool == "" {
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
