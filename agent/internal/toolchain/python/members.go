package python

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"selfrepair/agent/internal/toolchain"
)

// A pyproject is what a pyproject.toml says of its place in a uv workspace.
type pyproject struct {
	Project struct {
		Name         string
		Dependencies []string
		Optional     map[string][]string `toml:"optional-dependencies"`
	}
	// Groups hold requirements, and tables that include other groups.
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		UV struct {
			Workspace struct{ Members, Exclude []string }
			Dev       []string `toml:"dev-dependencies"`
		}
	}
}

func readPyproject(dir string) (p pyproject) {
	_ = toml.Unmarshal([]byte(toolchain.Read(dir, "pyproject.toml")), &p) // the tools report one that does not parse
	return p
}

// memberFolders lists the members of the uv workspace in top, but for top itself.
func memberFolders(top string) (dirs []string) {
	workspace := readPyproject(top).Tool.UV.Workspace
	clean := func(glob string) string { return filepath.ToSlash(filepath.Clean(glob)) }
	for _, glob := range workspace.Members {
		names, _ := doublestar.Glob(os.DirFS(top), clean(glob))
		for _, name := range names {
			excludes := func(glob string) bool { return doublestar.MatchUnvalidated(clean(glob), name) }
			isProject := name != "." && toolchain.Exists(top, name, "pyproject.toml")
			if isProject && !slices.ContainsFunc(workspace.Exclude, excludes) {
				dirs = append(dirs, filepath.Join(top, name))
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func members(root string) toolchain.Graph {
	return toolchain.GraphOf(root, append(memberFolders(root), root), func(dir string) (string, []string) {
		p := readPyproject(dir)
		extras := slices.Concat(slices.Collect(maps.Values(p.Project.Optional))...)
		needs := slices.Concat(p.Project.Dependencies, extras, p.Tool.UV.Dev)
		for _, entry := range slices.Concat(slices.Collect(maps.Values(p.Groups))...) {
			if requirement, ok := entry.(string); ok {
				needs = append(needs, requirement)
			}
		}
		for i := range needs {
			needs[i] = distribution(needs[i])
		}
		return distribution(p.Project.Name), needs
	})
}

var (
	leadingName = regexp.MustCompile(`[\w.-]+`)
	separators  = regexp.MustCompile(`[-_.]+`)
)

// distribution returns the name that a requirement starts with, in its normal form.
func distribution(requirement string) string {
	return separators.ReplaceAllString(strings.ToLower(leadingName.FindString(requirement)), "-")
}
