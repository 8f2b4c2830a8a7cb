package node

import (
	"path"
	"path/filepath"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
)

// formatter is Prettier, where a package.json at or above the file asks for it.
func formatter(root, file string) *toolchain.Formatter {
	p := pkg{dir: filepath.Join(root, path.Dir(file))}
	asks := func(dir string) bool { return readManifest(dir).needs()["prettier"] != "" }
	if !slices.ContainsFunc(toolchain.InRepository(p.dir), asks) || !p.installed(filepath.Join(".bin", "prettier")) {
		return nil
	}
	return toolchain.Filter(func(s *check.Session) []check.Cmd {
		// From the root it finds the project's .prettierignore.
		return []check.Cmd{p.cmd(s, step{words: quoted("prettier", "--stdin-filepath", s.Path(file))})}
	})
}
