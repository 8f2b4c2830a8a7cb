package node

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
)

var packageManager = &toolchain.Manager{
	Manifests: []string{"package.json"},
	Locks:     []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"},
	Listed:    listedPackages,
	Cure:      cure,
	Install: func(tree *shadow.Tree, dir string) *toolchain.Command {
		return managerCommand(tree, dir, false, "install")
	},
}

func parseManifest(text string) (m manifest) {
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, lines.BOM)), &m) // the syntax check reports a bad one
	return m
}

func listedPackages(_, text string) map[string]bool {
	m, all := parseManifest(text), map[string]bool{}
	for _, group := range []map[string]string{m.needs(), m.PeerDependencies, m.OptionalDependencies} {
		for name := range group {
			all[name] = true
		}
	}
	return all
}

func cure(tree *shadow.Tree, need toolchain.Need) *toolchain.Command {
	if need.Packages == nil {
		return managerCommand(tree, need.Dir, true, "install")
	}
	args, dir := []string{"add"}, filepath.Join(tree.Root(), need.Dir)
	runs := func(name string) bool { return !strings.HasPrefix(name, "@types/") }
	if need.Dev || !slices.ContainsFunc(need.Packages, runs) {
		args = append(args, "-D")
	}
	// These two refuse to add to a workspace's root unless they are told that it is meant.
	if flag := map[string]string{"pnpm": "-w", "yarn": "-W"}[flavour(dir)]; flag != "" && patterns(dir) != nil {
		args = append(args, flag)
	}
	return managerCommand(tree, need.Dir, true, append(args, need.Packages...)...)
}

// flavour is manager, but "berry" for Yarn 2 and later, which shares no flag with Yarn 1, and "" for another manager.
func flavour(dir string) string {
	top, name := workspace(dir), manager(dir)
	pinned := readManifest(top).PackageManager
	switch {
	case toolchain.Exists(top, "bun.lock") || toolchain.Exists(top, "bun.lockb") || toolchain.Exists(top, "deno.lock"):
		return ""
	case name != "yarn" || strings.HasPrefix(pinned, "yarn@1."):
		return name
	case pinned != "" || strings.Contains(toolchain.Read(top, "yarn.lock"), "\n__metadata:"):
		return "berry"
	}
	return name
}

// managerCommand runs the package's manager with a cache of the copy's own. With lockOnly it need not install.
func managerCommand(tree *shadow.Tree, dir string, lockOnly bool, args ...string) *toolchain.Command {
	folder := filepath.Join(tree.Root(), dir)
	kind, typed := flavour(folder), append([]string{manager(folder)}, args...)
	if kind == "" {
		return nil
	}
	run := func(ctx context.Context, s *check.Session) error {
		cache := filepath.Join(s.Copy.Scratch, "packages-"+kind)
		env := []string{"npm_config_ignore_scripts=true", "npm_config_update_notifier=false",
			"COREPACK_ENABLE_AUTO_PIN=0"}
		var flags []string
		var withoutInstalling string
		switch kind {
		case "npm":
			flags = []string{"--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--cache=" + cache}
			withoutInstalling = "--package-lock-only"
		case "pnpm":
			flags = []string{"--ignore-scripts", "--config.frozen-lockfile=false",
				"--config.confirm-modules-purge=false",
				"--store-dir=" + cache, "--config.cache-dir=" + cache, "--config.state-dir=" + cache}
			withoutInstalling = "--lockfile-only"
			if lockOnly {
				// It would refuse a node_modules that comes from the user's store.
				flags = append(flags, "--config.modules-dir="+path.Join("node_modules", ".selfrepair"))
			}
		case "yarn":
			flags = []string{"--ignore-scripts", "--non-interactive", "--silent", "--cache-folder", cache}
			// The flag alone does not reach the install that Yarn starts for a git dependency.
			env = append(env, "YARN_DISABLE_SELF_UPDATE_CHECK=true", "YARN_IGNORE_SCRIPTS=true")
		case "berry":
			flags = []string{"--mode=skip-build"}
			env = append(env, "YARN_GLOBAL_FOLDER="+cache, "YARN_ENABLE_IMMUTABLE_INSTALLS=false",
				"YARN_ENABLE_TELEMETRY=0")
		}
		if lockOnly && withoutInstalling != "" {
			flags = append(flags, withoutInstalling)
		}
		return toolchain.Manage(ctx, s, check.Cmd{Args: slices.Concat(typed, flags), Env: env})
	}
	return &toolchain.Command{Line: strings.Join(typed, " "), Dir: dir, Run: run}
}
