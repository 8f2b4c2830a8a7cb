// Package testkit holds what the tests of several packages share. Only tests and the benchmark import it.
package testkit

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Skipper is the part of a test that can end it.
type Skipper interface {
	Skip(...any)
	Fatal(...any)
}

// Lacks ends a test that cannot run without something. That is a skip, except
// under .ci/run, which installs everything and sets SELFREPAIR_TEST_ALL.
func Lacks(t Skipper, what string) {
	if os.Getenv("SELFREPAIR_TEST_ALL") != "" {
		t.Fatal("this test needs " + what + ", which .ci/run should have installed")
	}
	t.Skip("this test needs " + what)
}

// Need returns the path of a tool, or ends the test with Lacks.
func Need(t Skipper, tool string) string {
	path, err := exec.LookPath(tool)
	if err != nil {
		Lacks(t, tool)
	}
	return path
}

// Isolate keeps a test binary from the settings and keys of whoever runs it.
// It returns a function that removes the home folder which it made.
func Isolate() (cleanUp func()) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, "SELFREPAIR_") && !strings.HasPrefix(name, "SELFREPAIR_TEST_") || strings.HasSuffix(name, "_API_KEY") {
			_ = os.Unsetenv(name)
		}
	}
	home, err := os.MkdirTemp("", "selfrepair-home-")
	if err != nil {
		panic(err)
	}
	_ = os.Setenv("SELFREPAIR_HOME", home)
	return func() { _ = os.RemoveAll(home) }
}

// Root is the folder of this repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// Build compiles the selfrepair command into dir, and returns its path.
func Build(t testing.TB, dir string) string {
	t.Helper()
	binary := filepath.Join(dir, "selfrepair")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	cmd := exec.Command("go", "build", "-o", binary, "./cmd/selfrepair")
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return binary
}

// Folder returns a new folder, named without links, that holds the files.
func Folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	Write(t, dir, files)
	return dir
}

// Write stores files, by their paths with "/", under dir.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		// Of two names for one file, the order of the map would decide which text it gets.
		if clean := filepath.ToSlash(filepath.Clean(name)); clean != name {
			if _, twice := files[clean]; twice {
				t.Fatalf("%s and %s are the same file", name, clean)
			}
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Contents describes everything under dir: each file's mode and bytes, each link and each folder.
func Contents(dir string) (map[string]string, error) {
	all := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := e.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if e.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			content = string(data)
		}
		rel, _ := filepath.Rel(dir, path)
		all[filepath.ToSlash(rel)] = info.Mode().String() + " " + content
		return err
	})
	return all, err
}

// Generated asserts that a file of this repository is as its generator would
// write it. With SELFREPAIR_TEST_UPDATE set, it rewrites the file instead.
func Generated(t testing.TB, name string, generate func(current string) string) {
	t.Helper()
	current, err := os.ReadFile(filepath.Join(Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	switch want := generate(string(current)); {
	case want == string(current):
	case os.Getenv("SELFREPAIR_TEST_UPDATE") != "":
		Write(t, Root(), map[string]string{name: want})
	default:
		t.Errorf("%s is stale; run this test again with SELFREPAIR_TEST_UPDATE=1", name)
	}
}
