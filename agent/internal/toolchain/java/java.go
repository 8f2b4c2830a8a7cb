// Package java is the Java toolchain: Maven and Gradle, with their JUnit reports.
package java

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
)

// Maven describes projects with a pom.xml.
var Maven = &toolchain.Toolchain{
	Name:        "maven",
	Manifests:   []string{"pom.xml"},
	Workspace:   reactor,
	Checks:      checks,
	Requires:    outside,
	Folders:     folders,
	Environment: environment,
	Rules:       grammar,
	Scaffold:    scaffold,
	Language:    language,
}

// Gradle describes projects with its scripts, in Groovy or in Kotlin.
var Gradle = &toolchain.Toolchain{
	Name:      "gradle",
	Manifests: gradleScripts,
	Accepts:   builtByGradle,
	Workspace: gradleRoot,
	Checks:    gradleChecks,
	Requires:  buildsOutside,
	Folders:   gradleFolders,
	Rules:     grammar,
	Scaffold:  scaffold,
	Language:  language,
}

var language = toolchain.Language{
	Extensions: []string{".java"},
	Syntax:     syntax,
	Idioms:     idioms,
	Declares:   declarationForms,
	Definition: regexp.MustCompile(`^\s*(?:@\w+\s+)*(?:(?:(?:public|protected|private|static|final|abstract|sealed)\s+)*(?:class|@?interface|enum|record)\s+([\pL_$][\pL\d_$]*)` +
		`|(?:(?:public|protected|private|static|final|abstract|synchronized|default)\s+)+(?:[\w.<>\[\]?,& ]+\s)?([\pL_$][\pL\d_$]*)\s*\(` +
		`|(?:void|boolean|byte|char|short|int|long|float|double|[A-Z][\w.]*(?:<[^()=]*>)?)(?:\[\])*\s+([\pL_$][\pL\d_$]*)\s*\()`),
	Import:   regexp.MustCompile(`^\s*import\s`),
	Product:  regexp.MustCompile(`(^|/)src/main/`),
	TestCode: regexp.MustCompile(`\borg\.(junit|testng|mockito|assertj)\b`),
	TestFile: regexp.MustCompile(`(^|/)src/(test|it|\w+Test)/|[a-z\d](Tests?|IT)\.java$`),
	Settings: regexp.MustCompile(`(^|/)(pom\.xml|mvnw(\.cmd)?|lombok\.config|junit-platform\.properties|(checkstyle|spotbugs|pmd)[^/]*\.xml)$|(^|/)\.mvn/|` +
		`\.gradle(\.kts)?$|(^|/)(gradlew(\.bat)?|gradle\.(properties|lockfile))$|(^|/)gradle/(wrapper/|[^/]*\.(toml|xml|properties)$)`),
	Suppression: regexp.MustCompile(`@Suppress(FB)?Warnings|CHECKSTYLE[:.]\s*OFF|\bNO(PMD|SONAR)\b`),
	Escape:      regexp.MustCompile(`\.(exit|halt)\(0\)|"surefire\.|"org\.gradle\.test|"org\.junit`),
	Wordings:    wordings,
}

func checks(root, dir string) []check.Check {
	m := maven{program: mavenProgram(filepath.Join(root, dir), runtime.GOOS)}
	return []check.Check{
		{Name: "maven compile", Stage: problem.Build, Command: m.program + " test-compile", Dir: dir, Run: m.compile},
		{Name: "maven test", Stage: problem.Test, Command: m.program + " test", Dir: dir, OnDemand: true, Selective: true, Run: m.test},
	}
}

// mavenProgram returns a folder's own wrapper, if it has one that a system can run, and else mvn.
func mavenProgram(dir, system string) string {
	info, err := os.Stat(filepath.Join(dir, "mvnw"))
	switch {
	case system == "windows" && toolchain.Exists(dir, "mvnw.cmd"):
		return `.\mvnw.cmd`
	case system != "windows" && err == nil && info.Mode()&0o100 != 0:
		return "./mvnw"
	}
	return "mvn"
}

var localRepository = regexp.MustCompile(`-Dmaven\.repo\.local=(\S+)|<localRepository>\s*([^<]*[^<\s])`)

func folders(root string) toolchain.Folders {
	home, _ := os.UserHomeDir()
	m2 := filepath.Join(home, ".m2")
	settings, _ := safefile.Read(filepath.Join(m2, "settings.xml"))
	repository := filepath.Join(m2, "repository")
	// The project's own .mvn/maven.config does not count: it could have any folder made writable.
	said := os.Getenv("MAVEN_ARGS") + "\n" + os.Getenv("MAVEN_OPTS") + "\n" + comment.ReplaceAllString(string(settings), "")
	if m := localRepository.FindStringSubmatch(said); m != nil {
		repository = os.Expand(cmp.Or(m[1], m[2]), func(name string) string { return map[string]string{"user.home": home, "env.HOME": home}[name] })
	}
	f := toolchain.Folders{
		Tools:        []string{os.Getenv("JAVA_HOME"), os.Getenv("MAVEN_HOME"), filepath.Join(m2, "settings.xml"), filepath.Join(m2, "toolchains.xml"), filepath.Join(home, ".sdkman", "candidates")},
		Dependencies: []string{repository, filepath.Join(m2, "wrapper")},
	}
	// Before Maven's first download there would be nothing to mount.
	for i, user := range []string{"pom.xml", "mvnw"} {
		if _, err := os.Stat(filepath.Join(root, user)); err == nil && filepath.IsAbs(f.Dependencies[i]) {
			_ = os.MkdirAll(f.Dependencies[i], 0o777)
		}
	}
	return f
}

// environment moves Java's temporary files, for which it ignores TMPDIR, where a barrier keeps it out of /tmp.
func environment(s *check.Session) []string {
	if !s.Barrier.ClosesTmp() || !slices.ContainsFunc([]string{".java", ".kt", ".kts", ".gradle"}, s.Tree.HasSource) {
		return nil
	}
	return []string{`JAVA_TOOL_OPTIONS=-Djava.io.tmpdir="` + s.Barrier.Temp + `" ` + os.Getenv("JAVA_TOOL_OPTIONS")}
}
