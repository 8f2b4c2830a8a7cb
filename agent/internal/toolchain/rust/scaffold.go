package rust

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
)

var scaffold = toolchain.Scaffold{
	Manifest: func(name string, files []string) string {
		text := fmt.Sprintf("[package]\nname = %q\nversion = \"0.1.0\"\nedition = \"2021\"\n", name)
		switch {
		case slices.Contains(files, "src/main.rs") || slices.Contains(files, "src/lib.rs"):
			return text
		case path.Base(files[0]) == "main.rs":
			return text + fmt.Sprintf("\n[[bin]]\nname = %q\npath = %q\n", name, files[0])
		}
		return text + fmt.Sprintf("\n[lib]\npath = %q\n", files[0])
	},
	Smoke: func(ctx context.Context, s *check.Session, file string) (check.Findings, error) {
		cmd := check.Cmd{Args: []string{"cargo", "run", "--quiet", "--offline"}, Dir: path.Dir(file)}
		if path.Base(cmd.Dir) == "bin" {
			cmd.Args = append(cmd.Args, "--bin="+strings.TrimSuffix(path.Base(file), ".rs"))
		} else if path.Base(file) != "main.rs" {
			return check.Findings{NotRun: true}, nil // loading a library runs nothing
		}
		return toolchain.Start(ctx, s, cmd)
	},
}
