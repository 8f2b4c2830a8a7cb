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
	if st.words[st.at] == st.tool && !p.installedFor(s, filepath.Join(".bin", st.tool)) {
		return check.Findings{}, &check.NotInstalled{Message: fmt.Sprintf("%s is not installed in node_modules; run `%s install`", st.tool, p.manager)}
	}
	own := quoted(s.Check.Settings.Flags...)
	if st.tool == "node --test" {
		st = st.withTestFlags(own...)
	} else {
		st = st.with(own...)
	}
	found, err := p.read(ctx, s, st)
	if found.Failed {
		s.Shared[chain] = true
	}
	suggestNames(s, found.Problems)
	p.explainImports(s, found.Problems)
	return found, err
}

// read runs a step with the flags that make its tool write a report. Those must never decide
// the verdict, so the step is run as it is written when the tool fails without one.
func (p pkg) read(ctx context.Context, s *check.Session, st step) (check.Findings, error) {
	t := tools(st.tool)
	if t.read == nil {
		return p.script(ctx, s, st)
	}
	found, err := t.read(p, ctx, s, st.without(t.replaced).without(t.reportFile))
	reported := found.Tests != nil || slices.ContainsFunc(found.Problems, func(p problem.Problem) bool { return p.Path != "" })
	switch {
	case err != nil || ctx.Err() != nil || found.Cut:
	case found.Failed && !reported:
		if again, err := p.script(ctx, s, st); err != nil || !again.Failed || len(again.Problems) > 0 || len(found.Problems) == 0 {
			return again, err
		}
	case !found.Failed && st.followed && st.sets(t.reportFile):
		_, err = p.script(ctx, s, st) // for the sake of its own report
	}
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
		// A check reports to nobody.
		"DO_NOT_TRACK=1", "NEXT_TELEMETRY_DISABLED=1", "ASTRO_TELEMETRY_DISABLED=1", "NUXT_TELEMETRY_DISABLED=1",
		"GATSBY_TELEMETRY_DISABLED=1", "STORYBOOK_DISABLE_TELEMETRY=1", "NG_CLI_ANALYTICS=false", "WRANGLER_SEND_METRICS=false",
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
