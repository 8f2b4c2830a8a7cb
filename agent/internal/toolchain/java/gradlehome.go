package java

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
)

// Gradle writes all over its home, and runs the scripts that it finds there.
// So checks get a home of their own, and only read the user's.

// sharedWithGradle are the parts of the user's home that decide how a build runs.
var sharedWithGradle = []string{"gradle.properties", "init.gradle", "init.gradle.kts", "init.d", "jdks"}

func gradleHome() string {
	home, _ := os.UserHomeDir()
	dir, _ := filepath.Abs(cmp.Or(os.Getenv("GRADLE_USER_HOME"), filepath.Join(home, ".gradle")))
	return dir
}

func gradleFolders(string) (f toolchain.Folders) {
	for _, name := range []string{"caches/modules-2", "wrapper/dists", "jdks"} {
		f.Tools = append(f.Tools, filepath.Join(gradleHome(), name))
	}
	f.Tools = append(f.Tools, os.Getenv("GRADLE_HOME"), os.Getenv("GRADLE_RO_DEP_CACHE"))
	return f
}

// furnish gives a private home the user's settings, as they are now, and the JDKs that Gradle has fetched.
func furnish(home string) error {
	var failures []error
	for _, name := range sharedWithGradle {
		theirs, ours := filepath.Join(gradleHome(), name), filepath.Join(home, name)
		failures = append(failures, os.RemoveAll(ours))
		switch info, err := os.Stat(theirs); {
		case err != nil:
		case name == "jdks":
			_ = os.Symlink(theirs, ours) // where links need a privilege, Gradle says which JDK it lacks
		case info.IsDir():
			failures = append(failures, copyScripts(theirs, ours))
		default:
			failures = append(failures, replace(ours, []byte(toolchain.Read(theirs))))
		}
	}
	return errors.Join(failures...)
}

func copyScripts(from, to string) error {
	entries, err := os.ReadDir(from)
	err = errors.Join(err, os.Mkdir(to, 0o700))
	for _, e := range entries {
		err = errors.Join(err, replace(filepath.Join(to, e.Name()), []byte(toolchain.Read(from, e.Name()))))
	}
	return err
}

// replace writes a file anew, and never through a link that a check has left.
func replace(file string, data []byte) error {
	return errors.Join(os.RemoveAll(file), os.WriteFile(file, data, 0o600))
}

var distributionURL = regexp.MustCompile(`(?m)^\s*distributionUrl\s*[=:]\s*(\S+)`)

// gradleProgram returns the Gradle that a build's wrapper has installed, or without a wrapper the one on PATH.
// The wrapper itself would download it, even when told to stay offline.
func gradleProgram(dir string) (string, error) {
	m := distributionURL.FindStringSubmatch(toolchain.Read(dir, "gradle", "wrapper", "gradle-wrapper.properties"))
	if m == nil {
		return "gradle", nil
	}
	name, launcher := strings.TrimSuffix(path.Base(m[1]), ".zip"), "gradle"
	if runtime.GOOS == "windows" {
		launcher = "gradle.bat"
	}
	installs := filepath.Join(gradleHome(), "wrapper", "dists", name)
	// There is a folder for each address that it came from, with a mark once it is unpacked.
	found, _ := fs.Glob(os.DirFS(installs), "*/*/bin/"+launcher)
	for _, program := range found {
		if source, _, _ := strings.Cut(program, "/"); toolchain.Exists(installs, source, name+".zip.ok") {
			return filepath.Join(installs, program), nil
		}
	}
	return "", &check.NotInstalled{Message: fmt.Sprintf(
		"the wrapper's %s is not installed, and checks download nothing; run `./gradlew test` once", lines.Plain(name))}
}
