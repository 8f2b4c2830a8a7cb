package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"selfrepair/internal/testkit"
)

// repository returns a folder with one commit, and a way to run git in it.
func repository(t *testing.T) (dir string, git func(args string) string) {
	testkit.Need(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir = testkit.Folder(t, map[string]string{"a": "one", "d/b": "two"})
	git = func(args string) string {
		cmd := exec.Command("git", strings.Fields("-c user.name=u -c user.email=u@example.com "+args)...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	git("init -b main")
	git("add .")
	git("commit -m one")
	return dir, git
}

func TestBranch(t *testing.T) {
	dir, git := repository(t)
	expect := func(in, branch string) {
		t.Helper()
		if got, head := Branch(in), ReadHead(in); got != branch || head.Commit != git("rev-parse "+branch) {
			t.Errorf("got %q and %+v, want %q", got, head, branch)
		}
	}
	expect(filepath.Join(dir, "d"), "main")
	git("commit --allow-empty -m two")
	expect(dir, "main")
	git("worktree add -b fix/main w HEAD^")
	git("pack-refs --all")
	expect(dir, "main")
	expect(filepath.Join(dir, "w"), "fix/main")
	git("checkout --detach")
	expect(dir, git("rev-parse HEAD"))
	if got := Branch(t.TempDir()); got != "" {
		t.Errorf("without git: %q", got)
	}
}

func TestTheIndexVouchesOnlyForWhatItSaw(t *testing.T) {
	dir, git := repository(t)
	then := time.Now().Add(-time.Hour).Truncate(time.Second)
	if err := os.Chtimes(filepath.Join(dir, "a"), then, then); err != nil {
		t.Fatal(err)
	}
	git("status")
	files, err := Files(t.Context(), dir, "HEAD")
	a, at := files["a"], then.UnixNano()
	if err != nil || !a.Is("one") || a.Is("two") || !a.Untouched(3, at, at) {
		t.Fatalf("%+v, %v", files, err)
	}
	if a.Untouched(4, at, at) || a.Untouched(3, at+1, at) || a.Untouched(3, at, time.Now().Add(time.Hour).UnixNano()) {
		t.Error("a file with another size or time counts as untouched")
	}
}
