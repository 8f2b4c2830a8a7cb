//go:build release

package main

import (
	"archive/zip"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func repairsTheExample(t *testing.T, program, example string) {
	t.Setenv("SELFREPAIR_HOME", t.TempDir())
	if said := run(t, t.TempDir(), program, "fix", "--no-model", example); !strings.Contains(said, "Outcome: fixed. Applied") {
		t.Fatal(said)
	}
	run(t, example, "go", "test", "./...")
}

func TestEachPackageInstallsAndRepairs(t *testing.T) {
	out := t.TempDir()
	names := strings.Fields(run(t, testkit.Root(), "go", "run", "./internal/release", "-out", out))
	run(t, out, "sha256sum", "--check", "SHA256SUMS")
	for ending, want := range map[string]int{".tar.gz": 4, ".zip": 2, ".vsix": 6, ".tgz": 7, ".whl": 6} {
		if found, _ := filepath.Glob(filepath.Join(out, "selfrepair-*"+ending)); len(found) != want {
			t.Errorf("want %d of %s among %v", want, ending, names)
		}
	}
	// Each package has its own platform's program, as its first bytes show.
	for pattern, magic := range map[string]string{"*windows*.zip": "MZ", "*win32*.vsix": "MZ", "*linux*.vsix": "\x7fELF", "*darwin*.vsix": "\xcf\xfa\xed\xfe"} {
		found, _ := filepath.Glob(filepath.Join(out, pattern))
		for _, file := range found {
			if head := programIn(t, file); !strings.HasPrefix(head, magic) {
				t.Errorf("the program in %s starts with %q", file, head)
			}
		}
	}

	own, _ := filepath.Glob(filepath.Join(out, "*-"+runtime.GOOS+"-"+runtime.GOARCH+".tar.gz"))
	run(t, out, "tar", "-xzf", own[0])
	dir := strings.TrimSuffix(own[0], ".tar.gz")
	program := filepath.Join(dir, "selfrepair")
	if version := strings.Fields(run(t, dir, program, "--version"))[1]; !strings.Contains(dir, "selfrepair-"+version+"-") {
		t.Errorf("%s has the version %s", dir, version)
	}
	repairsTheExample(t, program, filepath.Join(dir, "examples", "cart"))
	if said := run(t, dir, "bash", "-c", "source completions/selfrepair.bash && complete -p selfrepair && ./selfrepair __complete fix --stage ''"); !strings.Contains(said, "\nlint\n") {
		t.Errorf("completion gives:\n%s", said)
	}
	run(t, dir, "grep", "-q", "go-openai", "THIRD-PARTY-NOTICES.txt")

	t.Run("npm", func(t *testing.T) {
		project := testkit.Folder(t, map[string]string{"package.json": "{}"})
		launcher, _ := filepath.Glob(filepath.Join(out, "selfrepair-[0-9]*.tgz"))
		carrier, _ := filepath.Glob(filepath.Join(out, "selfrepair-"+nodePlatform(runtime.GOOS+"-"+runtime.GOARCH)+"-*.tgz"))
		run(t, project, "npm", "install", "--offline", "--ignore-scripts", "--no-audit", launcher[0], carrier[0])
		program, example := filepath.Join(project, "node_modules", ".bin", "selfrepair"), brokenExample(t)
		t.Setenv("SELFREPAIR_HOME", t.TempDir())
		if check := exec.Command(program, "check", example); check.Run() == nil || check.ProcessState.ExitCode() != 1 {
			t.Errorf("a red check ends with %v", check.ProcessState)
		}
		repairsTheExample(t, program, example)
	})
	t.Run("wheel", func(t *testing.T) {
		venv := t.TempDir()
		run(t, venv, cmp.Or(os.Getenv("SELFREPAIR_TEST_PYTHON"), "python3"), "-m", "venv", venv)
		run(t, venv, "bin/pip", "install", "--no-index", "--find-links", out, "selfrepair")
		repairsTheExample(t, filepath.Join(venv, "bin", "selfrepair"), brokenExample(t))
	})
}

func brokenExample(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testkit.Root(), "examples", "cart"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func programIn(t *testing.T, file string) string {
	archive, err := zip.OpenReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	for _, f := range archive.File {
		if strings.HasSuffix(strings.TrimSuffix(f.Name, ".exe"), "/selfrepair") {
			r, _ := f.Open()
			head, _ := io.ReadAll(io.LimitReader(r, 4))
			return string(head)
		}
	}
	return ""
}

// The repository is made here, of the files that git would take, so that the test needs no history.
func TestACloneInstallsAndRepairs(t *testing.T) {
	origin, work := t.TempDir(), t.TempDir()
	git := []string{"git", "-c", "user.name=test", "-c", "user.email=test@localhost", "--git-dir", origin, "--work-tree", testkit.Root()}
	run(t, origin, "git", "init", "--quiet", "--bare")
	run(t, testkit.Root(), append(git, "add", "--all")...)
	run(t, testkit.Root(), append(git, "commit", "--quiet", "--no-gpg-sign", "--message", "all")...)
	run(t, work, "git", "clone", "--quiet", "file://"+origin, "clone")
	t.Setenv("GOBIN", work)
	run(t, filepath.Join(work, "clone"), "go", "install", "-trimpath", "-buildvcs=true", "./cmd/selfrepair")
	commit := strings.TrimSpace(run(t, filepath.Join(work, "clone"), "git", "rev-parse", "--short=12", "HEAD"))
	if said := run(t, work, "./selfrepair", "--version"); !strings.Contains(said, commit) {
		t.Errorf("a build of %s says %q", commit, said)
	}
	if err := os.Rename(filepath.Join(work, "clone/examples/cart"), filepath.Join(work, "cart")); err != nil || os.RemoveAll(filepath.Join(work, "clone")) != nil {
		t.Fatal(err)
	}
	repairsTheExample(t, filepath.Join(work, "selfrepair"), filepath.Join(work, "cart"))
}
