package node

import (
	"context"
	"embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
)

//go:embed *.cjs
var helpers embed.FS

// helper puts an embedded script where commands can run it.
func helper(s *check.Session, name string) (string, error) {
	text, _ := helpers.ReadFile(name)
	file := filepath.Join(s.Scratch("node"), name)
	return file, safefile.Write(file, text)
}

var readers = map[string]func(pkg, context.Context, *check.Session, step) (check.Findings, error){
	"": pkg.script, "tsc": pkg.tsc, "tsgo": pkg.tsc, "vue-tsc": pkg.tsc, "eslint": pkg.eslint,
	"vitest": pkg.suites, "jest": pkg.suites, "node --test": pkg.nodeTest,
}

func (p pkg) run(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	if text, ok := s.Tree.Read(path.Join(s.Check.Dir, "package.json")); ok {
		now := parseManifest(text)
		p.Dependencies, p.DevDependencies = now.Dependencies, now.DevDependencies
	}
	// As in the script itself, a command does not run after one that failed.
	chain := fmt.Sprint("node ", p.dir, st.script, st.stage)
	if s.Shared[chain] != nil && st.script != "" {
		return check.Findings{NotRun: true}, nil
	}
	if toolchain.Exists(workspace(p.dir), ".pnp.cjs") {
		return check.Findings{}, &check.EnvironmentError{Message: "Yarn's Plug'n'Play has no node_modules to take tools from; give the project a [[check]] that runs its scripts"}
	}
	if stages[st.words[st.at]] != "" && !p.installedFor(s, filepath.Join(".bin", st.tool)) {
		return check.Findings{}, &check.NotInstalled{Message: fmt.Sprintf("%s is not installed in node_modules; run `%s install`", st.tool, p.manager)}
	}
	if st.tool != "node --test" {
		st = st.with(quoted(s.Check.Settings.Flags...)...)
	}
	found, err := readers[st.tool](p, ctx, s, st)
	if found.Failed {
		s.Shared[chain] = true
	}
	p.explainImports(s, found.Problems)
	return found, err
}

// installed reports whether a node_modules that the package can see has an entry.
func (p pkg) installed(name string) bool {
	return slices.ContainsFunc(toolchain.Upwards(p.dir), func(dir string) bool {
		return toolchain.Exists(dir, "node_modules", name)
	})
}

// installedFor also counts what was installed in the copy, for the state that is being checked.
func (p pkg) installedFor(s *check.Session, name string) bool {
	return p.installed(name) || slices.ContainsFunc(toolchain.Upwards(p.dir), func(dir string) bool {
		return s.Copy.Installed(filepath.Join(dir, "node_modules", name))
	})
}

// cmd runs a step as a package manager would. Going round the manager keeps it from installing anything.
func (p pkg) cmd(s *check.Session, st step) check.Cmd {
	var search []string
	for _, dir := range toolchain.Upwards(p.dir) {
		if bin := filepath.Join(dir, "node_modules", ".bin"); toolchain.Exists(bin) || s.Copy.Installed(bin) {
			if rel, _ := filepath.Rel(s.Tree.Root(), bin); filepath.IsLocal(rel) {
				bin = s.Path(rel)
			}
			search = append(search, bin)
		}
	}
	return check.Cmd{Shell: st.String(), Env: []string{
		"PATH=" + strings.Join(append(search, os.Getenv("PATH")), string(os.PathListSeparator)),
		"npm_lifecycle_event=" + st.script, "npm_package_name=" + p.Name, "npm_package_version=" + p.Version,
		// For the managers that a script starts by itself.
		"npm_config_offline=true", "npm_config_yes=false", "npm_config_update_notifier=false", "COREPACK_ENABLE_NETWORK=0",
		"npm_config_verify_deps_before_run=false", "pnpm_config_verify_deps_before_run=false",
	}}
}

var plainWord = regexp.MustCompile(`^[\w./=:@,-]+$`)

func quoted(words ...string) (all []string) {
	for _, w := range words {
		switch {
		case plainWord.MatchString(w):
		case runtime.GOOS == "windows":
			w = `"` + strings.ReplaceAll(w, `"`, `\"`) + `"`
		default:
			w = "'" + strings.ReplaceAll(w, "'", `'\''`) + "'"
		}
		all = append(all, w)
	}
	return all
}

// report runs a step that writes a report, and returns that. It is empty if the tool wrote none.
func (p pkg) report(ctx context.Context, s *check.Session, writing func(file string) step) (string, check.Findings, error) {
	file := filepath.Join(s.Scratch("node"), "report.json")
	if err := os.RemoveAll(file); err != nil {
		return "", check.Findings{}, err
	}
	exit, err := s.Exec(ctx, p.cmd(s, writing(file)))
	text, _ := check.ReadReport(file)
	return text, exit.Findings(), err
}

// script runs a command that has no reader of its own.
func (p pkg) script(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	cmd, typescript := p.cmd(s, st), tscReader{s: s}
	if st.stage == problem.Test {
		// Runners take this for "run once". Some builds would take it for "warnings are errors".
		cmd.Env = append(cmd.Env, "CI=true")
	}
	found, err := check.ReadLines(ctx, s, cmd.Also(typescript.read))
	if len(typescript.problems) > 0 {
		found.Problems = typescript.problems
	} else if bundled := bundlerErrors(s, found.Log); len(bundled) > 0 {
		found.Problems, found.Cut = bundled, found.Cut || check.Clipped(found.Log)
	}
	if found.Failed && len(found.Problems) == 0 && missingImport.MatchString(found.Log) {
		found.Add(crash(s, "", found.Log))
	}
	return found, err
}
