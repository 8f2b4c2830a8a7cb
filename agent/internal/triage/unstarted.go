package triage

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/project"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// refusal is how a shell or a tool says that it cannot do what a command line asks.
var refusal = regexp.MustCompile(`(?m)^(` + strings.Join([]string{
	`\S*sh: (-c: line )?\d+: (?i:syntax error).*`,
	// Line 0 is the script that the shell was given. One that fails to open a file later has started.
	`\S*sh: 0: (cannot|Can't) open.*`,
	`\S*sh: .*(bad interpreter|cannot execute|Exec format error).*`,
	`\S*make\S*: \*\*\* (No rule to make target '[^']*'\.|No targets).*`,
	`\S*([Mm]akefile|\.mk):\d+: \*\*\* missing separator.*`,
	`error: ([Jj]ustfile does not contain recipe|[Nn]o justfile found|no such command|could not find .Cargo\.toml).*`,
	`npm (error|ERR!) Missing script.*`, `.*ERR_PNPM_NO_SCRIPT.*`, `error Command ".*" not found.*`,
	`\S*python[\d.]*(\.exe)?: (No module named|can't open file) .*`,
	`\S*(pytest|pytest\.main\(\)|__main__\.py|python -m pytest): error: .*`,
	`ERROR: (file or directory not found|Unknown config option).*`,
	`go \S+: unknown command`, `flag provided but not defined: .*\nusage: go .*`,
	`error: unexpected argument .* found\n(?s:.*)Usage: (cargo|ruff) .*`,
	`error TS50(23|25|57|58): .*`, `error: (invalid flag|no source files|file not found).*`,
	`(g?cc|[cg]\+\+|clang\S*): (fatal )?error: (unrecognized command|unknown argument|no input files).*`,
}, "|") + `)$`)

// fileName finds what may be the name of a file in a log.
var fileName = regexp.MustCompile(`[\pL\d_@+-][\pL\d_@.+-]*\.\w+`)

// unstarted returns what to do about a problem which shows that its check never came to the code, or "".
func unstarted(in *project.Project, tree *shadow.Tree, p problem.Problem) string {
	if p.Code != check.CodeLog {
		return ""
	}
	said := lines.First(refusal.FindString(p.Detail))
	// A tool of ours that runs none of the code can only have failed over a file that it names.
	if said == "" && !check.RunsCode(in.Checks(), p.Check) && !namesSource(in, tree, p.Detail) {
		said = lines.First(p.Message)
	}
	if said == "" {
		return ""
	}
	return fmt.Sprintf("%s could not run, so it says nothing of the source. Mend its command, its settings or its tool: %s",
		p.Check, lines.Clip(said, 300))
}

// namesSource reports whether a log names a file of the project that is not one of settings.
func namesSource(in *project.Project, tree *shadow.Tree, log string) bool {
	named := map[string]bool{}
	for _, name := range fileName.FindAllString(log, -1) {
		named[name] = true
	}
	return slices.ContainsFunc(tree.Paths(), func(file string) bool {
		base := file[strings.LastIndexByte(file, '/')+1:]
		return named[fileName.FindString(base)] && !in.Toolchains.IsSettings(file)
	})
}
