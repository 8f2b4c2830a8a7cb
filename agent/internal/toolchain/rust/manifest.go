package rust

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
)

// A manifest is a Cargo.toml. One that does not parse is empty; cargo reports it.
type manifest map[string]any

func readManifest(dir string) (m manifest) {
	_ = toml.Unmarshal([]byte(toolchain.Read(dir, "Cargo.toml")), &m)
	return m
}

func (m manifest) table(keys ...string) manifest {
	for _, key := range keys {
		m, _ = m[key].(map[string]any)
	}
	return m
}

func (m manifest) list(key string) (all []string) {
	items, _ := m[key].([]any)
	for _, item := range items {
		if text, ok := item.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

// workspace returns the root of the workspace that the package in dir is a member of.
func workspace(dir string) string {
	named, ok := readManifest(dir).table("package")["workspace"].(string)
	if ok && config.Within(toolchain.Absolute(dir, named), dir) {
		return toolchain.Absolute(dir, named)
	}
	for _, above := range toolchain.Upwards(dir) {
		if _, ok := readManifest(above)["workspace"]; ok {
			if slices.Contains(members(above), dir) {
				return above
			}
			break
		}
	}
	return dir
}

// members lists root and the packages of its workspace: those that it names, and their path dependencies inside it.
func members(root string) []string {
	found := []string{root}
	top := readManifest(root)
	if _, ok := top["workspace"]; !ok {
		return found
	}
	add := func(dir string) {
		excluded := slices.ContainsFunc(top.table("workspace").list("exclude"), func(name string) bool {
			return config.Within(toolchain.Absolute(root, name), dir)
		})
		if !excluded && config.Within(root, dir) && !slices.Contains(found, dir) {
			found = append(found, dir)
		}
	}
	for _, pattern := range top.table("workspace").list("members") {
		names, _ := doublestar.Glob(os.DirFS(root), filepath.ToSlash(filepath.Clean(pattern)))
		for _, name := range names {
			add(filepath.Join(root, name))
		}
	}
	for i := 0; i < len(found); i++ {
		for _, name := range readManifest(found[i]).paths(false) {
			add(toolchain.Absolute(found[i], name))
		}
	}
	return found
}

func memberGraph(root string) toolchain.Graph {
	shared := readManifest(root).table("workspace", "dependencies")
	return toolchain.GraphOf(root, members(root), func(dir string) (string, []string) {
		m := readManifest(dir)
		delete(m, "workspace") // what it offers its members, the root need not use
		needs := m.paths(false)
		for i, name := range needs {
			needs[i] = toolchain.Absolute(dir, name)
		}
		for _, name := range m.inherited() {
			if folder, ok := shared.table(name)["path"].(string); ok {
				needs = append(needs, toolchain.Absolute(root, folder))
			}
		}
		return dir, needs
	})
}

// inherited returns the names of all that a package takes from its workspace, dependencies among them.
func (m manifest) inherited() (names []string) {
	for key := range m {
		if m.table(key)["workspace"] == true {
			names = append(names, key)
		}
		names = append(names, m.table(key).inherited()...)
	}
	return names
}

// paths returns the folders that dependencies name, in whichever table they stand.
func (m manifest) paths(inDependencies bool) (all []string) {
	for key := range m {
		if name, ok := m[key].(string); ok && key == "path" && inDependencies {
			all = append(all, name)
		} else if key != "metadata" {
			all = append(all, m.table(key).paths(inDependencies || strings.HasSuffix(key, "dependencies") || key == "patch" || key == "replace")...)
		}
	}
	slices.Sort(all)
	return all
}

// pathDependencies lists the folders outside a workspace that its packages take code from.
func pathDependencies(root string) (dirs []string) {
	own := members(root)
	for _, member := range own {
		for _, name := range readManifest(member).paths(false) {
			if dir := toolchain.Absolute(member, name); !slices.Contains(own, dir) {
				// A package may inherit settings from its own workspace.
				dirs = append(dirs, dir, workspace(dir))
			}
		}
	}
	return slices.Compact(dirs)
}

var clippyLevel = regexp.MustCompile(`#!\[(deny|forbid|warn)\([^)]*clippy::`)

// usesClippy reports whether a package of the workspace has settings for clippy, or turns its lints on.
func usesClippy(root string) bool {
	return slices.ContainsFunc(members(root), func(dir string) bool {
		m := readManifest(dir)
		return m.table("lints", "clippy") != nil || m.table("workspace", "lints", "clippy") != nil ||
			toolchain.Exists(dir, "clippy.toml") || toolchain.Exists(dir, ".clippy.toml") ||
			slices.ContainsFunc([]string{"lib.rs", "main.rs"}, func(name string) bool {
				return clippyLevel.MatchString(toolchain.Read(dir, "src", name))
			})
	})
}

func hasLibrary(dir string) bool {
	return readManifest(dir)["lib"] != nil || toolchain.Exists(dir, "src/lib.rs")
}
