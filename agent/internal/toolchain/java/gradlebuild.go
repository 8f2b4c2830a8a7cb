package java

import (
	"path/filepath"
	"regexp"
	"slices"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
)

var (
	gradleSettings = []string{"settings.gradle", "settings.gradle.kts"}
	gradleScripts  = append([]string{"build.gradle", "build.gradle.kts"}, gradleSettings...)
	includedBuild  = regexp.MustCompile(`\binclude(Build|Flat)[\s(]*(?:file\()?["']([^"'$\n]+)["']`)
)

func hasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return toolchain.Exists(dir, name) })
}

// builtByGradle leaves to Maven a project that has both, and leaves out the Android shell of a React Native or Flutter app.
func builtByGradle(dir string) bool {
	root := gradleRoot(dir)
	shell := filepath.Base(root) == "android" && hasAny(filepath.Dir(root), "package.json", "pubspec.yaml")
	return !shell && !hasAny(dir, "pom.xml")
}

// gradleRoot returns the folder of the nearest settings script, or of the build that includes that one.
func gradleRoot(dir string) string {
	root, settled := dir, hasAny(dir, gradleSettings...)
	for _, above := range toolchain.InRepository(dir)[1:] {
		if !hasAny(above, gradleSettings...) {
			continue
		}
		if !settled || root == filepath.Join(above, "buildSrc") || slices.Contains(includedBuilds(above), root) {
			root, settled = above, true
		}
	}
	return root
}

// includedBuilds lists the folders that a settings script plainly names as other builds, or as projects beside its own.
func includedBuilds(dir string) (dirs []string) {
	for _, script := range gradleSettings {
		for _, m := range includedBuild.FindAllStringSubmatch(toolchain.Read(dir, script), -1) {
			if m[1] == "Flat" {
				m[2] = "../" + m[2]
			}
			dirs = append(dirs, toolchain.Absolute(dir, m[2]))
		}
	}
	return dirs
}

func buildsOutside(root string) []string {
	return slices.DeleteFunc(includedBuilds(root), func(dir string) bool { return config.Within(root, dir) })
}
