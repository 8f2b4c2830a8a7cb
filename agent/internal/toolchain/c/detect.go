package c

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/ignore"
)

// first returns the name and the text of the first of some files that dir has.
func first(dir string, names ...string) (name, text string) {
	for _, name := range names {
		if toolchain.Exists(dir, name) {
			return name, toolchain.Read(dir, name)
		}
	}
	return "", ""
}

var otherManifests = []string{"CMakeLists.txt", "Cargo.toml", "build.gradle", "build.gradle.kts", "go.mod", "package.json",
	"pom.xml", "pyproject.toml", "setup.py"}

// hasSources reports whether there is C or C++ under root that belongs to no other project.
func hasSources(root string) (found bool) {
	ignore.Walk(root, ignore.At(root, root), func(dir string, files []string) bool {
		isManifest := func(name string) bool { return slices.Contains(otherManifests, name) }
		foreign := toolchain.Foreign(root, dir) || dir != root && slices.ContainsFunc(files, isManifest)
		found = found || !foreign && slices.ContainsFunc(files, isSource)
		return !found && !foreign
	})
	return found
}

func isSource(name string) bool { return slices.Contains(sources, filepath.Ext(name)) }

// climb returns the outermost folder, within the repository, whose build takes in the one in dir.
func climb(dir string, names []string, takesIn func(outer, inner, rel string) bool) string {
	for _, above := range toolchain.InRepository(dir)[1:] {
		if name, outer := first(above, names...); name != "" {
			_, inner := first(dir, names...)
			if rel, _ := filepath.Rel(above, dir); takesIn(outer, inner, filepath.ToSlash(rel)) {
				dir = above
			}
		}
	}
	return dir
}

var declaresProject = regexp.MustCompile(`(?im)^\s*project\s*\(`)

func cmakeRoot(dir string) string {
	return climb(dir, []string{"CMakeLists.txt"}, func(outer, inner, rel string) bool {
		added := regexp.MustCompile(`(?m)^\s*(?i:add_subdirectory)\s*\(\s*"?(\$\{\w+\}/|\./)?` + regexp.QuoteMeta(rel) + `/?["\s)]`)
		return !declaresProject.MatchString(inner) || added.MatchString(outer)
	})
}

func makeRoot(dir string) string {
	return climb(dir, makefiles, func(outer, _, rel string) bool {
		recurses := strings.Contains(outer, "$(MAKE)") || strings.Contains(outer, "${MAKE}") || strings.Contains(outer, "make -C")
		return recurses && regexp.MustCompile(`[\s=/]`+regexp.QuoteMeta(rel)+`([\s;/]|$)`).MatchString(outer)
	})
}
