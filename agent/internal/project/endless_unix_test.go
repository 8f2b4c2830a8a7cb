//go:build unix

package project

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"selfrepair/internal/config"
	"selfrepair/internal/testkit"
)

// unreadable are the ways to make a file that a plain read would hang on, by what a refusal must say.
var unreadable = map[string]struct {
	make    func(path string) error
	refusal string
}{
	"FIFO":   {func(path string) error { return syscall.Mkfifo(path, 0o600) }, "not a regular file"},
	"device": {func(path string) error { return os.Symlink("/dev/zero", path) }, "not a regular file"},
	"huge":   {func(path string) error { return errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 3<<30)) }, "larger than 16 MB"},
}

func TestEndlessSettingsAreRefused(t *testing.T) {
	for kind, c := range unreadable {
		t.Setenv("SELFREPAIR_HOME", t.TempDir())
		root := testkit.Folder(t, map[string]string{"go.mod": "module p\n"})
		if err := c.make(filepath.Join(root, config.ProjectFile)); err != nil {
			t.Fatal(err)
		}
		if _, err := finder.Open(root, Options{}); err == nil || !strings.Contains(err.Error(), config.ProjectFile) || !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v", kind, err)
		}
	}
}

func TestEndlessFilesHangNeitherDetectionNorAScan(t *testing.T) {
	for kind, c := range unreadable {
		t.Setenv("SELFREPAIR_HOME", t.TempDir())
		root := testkit.Folder(t, map[string]string{"a.c": "", "sub/a.py": ""})
		for _, name := range []string{".git", ".gitignore", "sub/.gitignore", "data", "go.mod", "go.work", "package.json", "pnpm-workspace.yaml",
			"pyproject.toml", "setup.cfg", "Cargo.toml", "pom.xml", "Makefile", "CMakeLists.txt"} {
			if err := c.make(filepath.Join(root, name)); err != nil {
				t.Fatal(err)
			}
		}
		finder.Projects(root)
		finder.Locate(filepath.Join(root, "sub/a.py"), root)
		testkit.Write(t, root, map[string]string{"requirements.txt": ""})
		p, err := finder.Open(root, Options{})
		if err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		if snap, err := p.shadow.Snapshot(t.Context(), nil); err != nil || !snap.With(nil).Has("sub/a.py") {
			t.Errorf("%s: got %v", kind, err)
		}
	}
}
