package node

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/ignore"
	"selfrepair/internal/lines"
)

// A manifest is a package.json.
type manifest struct {
	Name, Version, PackageManager          string
	Scripts                                map[string]string
	Dependencies, DevDependencies          map[string]string
	PeerDependencies, OptionalDependencies map[string]string
	Workspaces                             json.RawMessage
}

// readManifest returns what can be read. A check of its own reports a file that does not parse.
func readManifest(dir string) manifest { return parseManifest(toolchain.Read(dir, "package.json")) }

// scriptNames lists the scripts of the package in dir, in the order in which they are written.
func scriptNames(dir string) (names []string) {
	var m struct{ Scripts json.RawMessage }
	_ = json.Unmarshal([]byte(strings.TrimPrefix(toolchain.Read(dir, "package.json"), lines.BOM)), &m) // as in readManifest
	scripts := json.NewDecoder(bytes.NewReader(m.Scripts))
	for _, err := scripts.Token(); err == nil && scripts.More(); err = scripts.Decode(new(any)) {
		name, _ := scripts.Token()
		names = append(names, fmt.Sprint(name))
	}
	return names
}

func (m manifest) needs() map[string]string {
	all := map[string]string{}
	maps.Copy(all, m.Dependencies)
	maps.Copy(all, m.DevDependencies)
	return all
}

// manager names the package manager of the package in dir.
func manager(dir string) string {
	top := workspace(dir)
	switch name, _, _ := strings.Cut(readManifest(top).PackageManager, "@"); {
	case name == "npm" || name == "pnpm" || name == "yarn":
		return name
	case toolchain.Exists(top, "pnpm-lock.yaml") || toolchain.Exists(top, "pnpm-workspace.yaml"):
		return "pnpm"
	case toolchain.Exists(top, "yarn.lock"):
		return "yarn"
	}
	return "npm"
}

// patterns returns the globs by which the workspace in dir names its members.
func patterns(dir string) (globs []string) {
	var pnpm struct{ Packages []string }
	if yaml.Unmarshal([]byte(toolchain.Read(dir, "pnpm-workspace.yaml")), &pnpm) == nil && pnpm.Packages != nil {
		return pnpm.Packages
	}
	raw := readManifest(dir).Workspaces
	var nested struct{ Packages []string }
	if json.Unmarshal(raw, &globs) != nil && json.Unmarshal(raw, &nested) == nil {
		return nested.Packages
	}
	return globs
}

func isMember(globs []string, rel string) (member bool) {
	for _, glob := range globs {
		glob, negated := strings.CutPrefix(glob, "!")
		if ok, _ := doublestar.Match(path.Clean(glob), filepath.ToSlash(rel)); ok {
			member = !negated
		}
	}
	return member
}

// workspace returns the root of the workspace that has the package in dir as a member.
func workspace(dir string) string {
	for _, above := range toolchain.InRepository(dir)[1:] {
		if rel, _ := filepath.Rel(above, dir); isMember(patterns(above), rel) {
			return above
		}
	}
	return dir
}

// members lists the folders of a workspace's packages, each after those that it depends on.
func members(top string) (ordered []string) {
	globs := patterns(top)
	if len(globs) == 0 {
		return nil
	}
	var found []string
	byName := map[string]string{}
	ignore.Walk(top, ignore.At(top, top), func(dir string, files []string) bool {
		if rel, _ := filepath.Rel(top, dir); dir != top && slices.Contains(files, "package.json") && isMember(globs, rel) {
			found, byName[readManifest(dir).Name] = append(found, dir), dir
		}
		return true
	})
	seen := map[string]bool{"": true}
	var visit func(string)
	visit = func(dir string) {
		if seen[dir] {
			return
		}
		seen[dir] = true
		for _, name := range slices.Sorted(maps.Keys(readManifest(dir).needs())) {
			visit(byName[name])
		}
		ordered = append(ordered, dir)
	}
	for _, dir := range found {
		visit(dir)
	}
	return ordered
}

func memberGraph(root string) toolchain.Graph {
	return toolchain.GraphOf(root, members(root), func(dir string) (string, []string) {
		m := readManifest(dir)
		needs := m.needs()
		maps.Copy(needs, m.PeerDependencies)
		maps.Copy(needs, m.OptionalDependencies)
		return m.Name, slices.Collect(maps.Keys(needs))
	})
}

// requires lists the folders that a package or its workspace depends on by path.
func requires(top string) (dirs []string) {
	for _, dir := range append(members(top), top) {
		for _, version := range readManifest(dir).needs() {
			if kind, target, _ := strings.Cut(version, ":"); kind == "file" || kind == "link" || kind == "portal" {
				dirs = append(dirs, toolchain.Absolute(dir, target))
			}
		}
	}
	slices.Sort(dirs)
	return dirs
}

func folders(root string) (f toolchain.Folders) {
	if !toolchain.Exists(root, "package.json") {
		return f
	}
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	f.Tools = []string{filepath.Join(home, ".volta"), cmp.Or(os.Getenv("COREPACK_HOME"), filepath.Join(cache, "node", "corepack"))}
	for _, above := range toolchain.Upwards(root)[1:] {
		f.Tools = append(f.Tools, filepath.Join(above, "node_modules"))
	}
	return f
}
