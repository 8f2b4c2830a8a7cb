package golang

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/semver"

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
	// While imports still name an earlier major version, tidy would go back to that.
	text, _ := tree.Read(path.Join(need.Dir, "go.mod"))
	listed := required("go.mod", text)
	sums, _ := tree.Read(path.Join(need.Dir, "go.sum"))
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		_, major, _ := gomodule.SplitPathVersion(name)
		if major != "" && listed[name] && need.Packages == nil && !strings.Contains(sums, name+" ") && !imported(tree, name) {
			return toolchain.Plain(need.Dir, nil, "go", "mod", "download", name)
		}
	}
	return toolchain.Plain(need.Dir, nil, "go", "mod", "tidy")
}

func imported(tree *shadow.Tree, module string) bool {
	return slices.ContainsFunc(tree.Paths(), func(file string) bool {
		if path.Ext(file) != ".go" {
			return false
		}
		text, _ := tree.Read(file)
		return strings.Contains(text, `"`+module)
	})
}

var majorPart = regexp.MustCompile(`^/v\d+(/|$)`)

// ofAnotherMajor returns the module that a file's go.mod requires in the place of the one that had a package, or "".
func (o *compilerOutput) ofAnotherMajor(file, pkg string) (other string) {
	manifest := toolchain.Nearest(o.Session.Tree, path.Dir(file), "go.mod")
	for name := range required("go.mod", o.Session.Text(manifest)) {
		family, major, _ := gomodule.SplitPathVersion(name)
		rest, inside := strings.CutPrefix(pkg+"/", family+"/")
		own := strings.TrimSuffix(majorPart.FindString("/"+rest), "/")
		if inside && own == major {
			return ""
		} else if inside && !strings.Contains(pkg+"/", major+"/") &&
			semver.Compare(strings.TrimPrefix(major, "/"), strings.TrimPrefix(own, "/")) > 0 {
			other = name
		}
	}
	return other
}
