package rust

import (
	"path"
	"path/filepath"
	"regexp"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
)

var editionLine = regexp.MustCompile(`(?m)^\s*edition\s*=\s*["'](\d+)`)

// formatter is rustfmt, which needs no settings to be in use. It looks for them from the folder that it runs in.
func formatter(root, file string) *toolchain.Formatter {
	return toolchain.Filter(func(*check.Session) []check.Cmd {
		cmd := check.Cmd{Args: []string{"rustfmt"}, Dir: path.Dir(file)}
		for _, dir := range toolchain.InRepository(filepath.Join(root, cmd.Dir)) {
			if m := editionLine.FindStringSubmatch(toolchain.Read(dir, "Cargo.toml")); m != nil {
				cmd.Args = append(cmd.Args, "--edition", m[1])
				break
			}
		}
		return []check.Cmd{cmd}
	})
}
