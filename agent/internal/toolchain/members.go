package toolchain

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
)

// A Graph has, for each member of a workspace, those that it depends on directly.
// A member is named by its folder, relative to the workspace, with "/".
type Graph map[string][]string

// GraphOf returns the members in some absolute folders, which describe says the name and the needs of.
func GraphOf(root string, dirs []string, describe func(dir string) (name string, needs []string)) Graph {
	members, byName := Graph{}, map[string]string{}
	for _, dir := range dirs {
		rel, _ := filepath.Rel(root, dir)
		name, needs := describe(dir)
		members[filepath.ToSlash(rel)], byName[name] = needs, filepath.ToSlash(rel)
	}
	for member, needs := range members {
		members[member] = nil
		for _, name := range needs {
			if other, ok := byName[name]; ok && name != "" {
				members[member] = append(members[member], other)
			}
		}
	}
	return members
}

// Owner returns the innermost member that holds a file or folder, or else ".".
func (m Graph) Owner(name string) string {
	for ; name != path.Dir(name); name = path.Dir(name) {
		if _, ok := m[name]; ok {
			return name
		}
	}
	return "."
}

// Needed returns some members and all that they depend on, however indirectly.
func (m Graph) Needed(members []string) []string {
	reached := map[string]bool{}
	for queue := slices.Clone(members); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, m[queue[0]]...)
		}
	}
	return slices.Sorted(maps.Keys(reached))
}

// Dependents returns a member and all that depend on it, however indirectly.
func (m Graph) Dependents(member string) []string {
	users := Graph{}
	for user, needs := range m {
		for _, needed := range needs {
			users[needed] = append(users[needed], user)
		}
	}
	return users.Needed([]string{member})
}
