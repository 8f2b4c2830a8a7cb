// Package tasks checks a project in a language that has no toolchain, by the targets of its Makefile or justfile.
package tasks

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

// Toolchain describes projects that only their Makefile or justfile can check.
var Toolchain = &toolchain.Toolchain{
	Name:       "tasks",
	Manifests:  slices.Concat(runners[0].files, runners[1].files),
	LastResort: true,
	Checks:     checks,
	Language:   toolchain.Language{Settings: regexp.MustCompile(`\.just(file)?$`)},
}

// A runner is a program that runs the targets of one of some files, the first that there is.
type runner struct {
	program string
	files   []string
	has     func(text, target string) bool
}

// Where a project has both, the justfile is the one for people, and calls make.
var runners = []runner{
	{"just", []string{"justfile", "Justfile", ".justfile"}, hasRecipe},
	{"make", toolchain.Makefiles, toolchain.HasTarget},
}

// hasRecipe reports whether a justfile has a recipe or an alias of this name that needs no arguments.
func hasRecipe(text, name string) bool {
	const optional = `[ \t]+(\*\$?[\w-]+|[+*]?\$?[\w-]+ *= *('[^']*'|"[^"]*"|\(.*\)|[\w-]+))`
	return regexp.MustCompile(`(?m)^(@?` + name + `(` + optional + `)*[ \t]*:([^=]|$)|alias +` + name + ` *:=)`).MatchString(text)
}

func checks(root, dir string) []check.Check {
	top := filepath.Join(root, dir)
	for _, r := range runners {
		at := slices.IndexFunc(r.files, func(name string) bool { return toolchain.Exists(top, name) })
		if at < 0 {
			continue
		}
		if all := r.checks(dir, toolchain.ReadMakefile(top, r.files[at])); all != nil {
			return all
		}
	}
	return nil
}

func (r runner) checks(dir, text string) (all []check.Check) {
	stages := map[string]problem.Stage{"build": problem.Build, "check": problem.Lint, "test": problem.Test}
	// That is GNU's name for the tests.
	if r.program == "make" && !r.has(text, "test") {
		stages["check"] = problem.Test
	}
	for _, target := range []string{"build", "check", "test"} {
		if !r.has(text, target) {
			continue
		}
		run := func(ctx context.Context, s *check.Session) (check.Findings, error) {
			args := slices.Concat([]string{r.program}, s.Check.Settings.Flags, []string{target})
			return check.ReadLines(ctx, s, check.Cmd{Args: args, Env: toolchain.FreshMake})
		}
		command := r.program + " " + target
		all = append(all, check.Check{Name: command, Command: command, Stage: stages[target], Dir: dir,
			OnDemand: stages[target] == problem.Test, Script: true, Run: run})
	}
	return all
}
