package python

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
)

// formatter is Black or ruff's, by the nearest settings or commit hook of either.
func formatter(root, file string) *toolchain.Formatter {
	for _, dir := range toolchain.InRepository(filepath.Join(root, path.Dir(file))) {
		hooks := toolchain.Read(dir, ".pre-commit-config.yaml")
		if _, ok := section(dir, "black"); ok || strings.Contains(hooks, "id: black") {
			return filter(file, "black", "--quiet")
		}
		if usesRuff(dir) || strings.Contains(hooks, "id: ruff-format") {
			return filter(file, "ruff", "format", "--no-cache", "--force-exclude")
		}
	}
	return nil
}

// filter runs a formatter from the project's environment, or else from PATH.
func filter(file string, words ...string) *toolchain.Formatter {
	return toolchain.Filter(func(s *check.Session) []check.Cmd {
		args := slices.Concat(words, []string{"--stdin-filename", s.Path(file), "-"})
		return []check.Cmd{{Args: append([]string{python(s), "-m"}, args...)}, {Args: args}}
	})
}
