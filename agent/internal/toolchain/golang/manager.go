package golang

import (
	"path"

	"golang.org/x/mod/modfile"

	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
)

// go.sum is no lock file here: a module that lacks one needs it, and its conflicts are resolved by lines.
var packageManager = &toolchain.Manager{Manifests: []string{"go.mod", "go.sum"}, Listed: required, Cure: tidy}

func required(name, text string) map[string]bool {
	all := map[string]bool{}
	if name != "go.mod" {
		return all
	}
	if file, err := modfile.ParseLax(name, []byte(text), nil); err == nil {
		for _, r := range file.Require {
			all[r.Mod.Path] = !r.Indirect
		}
	}
	return all
}

// tidy finds the imports by itself. `go get` would mark their modules as indirect, and upgrade those that are listed.
func tidy(tree *shadow.Tree, need toolchain.Need) *toolchain.Command {
	if tree.Has(path.Join(need.Dir, "vendor", "modules.txt")) {
		return nil // no patch may write there
	}
	return toolchain.Plain(need.Dir, nil, "go", "mod", "tidy")
}
