package shadow

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, files map[string]string) *Shadow {
	return Open(t.TempDir(), testkit.Folder(t, files), Options{IgnoredLimit: 1 << 20})
}

// checkout syncs the copy and releases it, so that a test can play the check.
func checkout(t *testing.T, s *Shadow, buffers map[string]string, p patch.Patch) *Copy {
	c := must(s.Checkout(t.Context(), must(s.Snapshot(t.Context(), buffers)).With(p)))
	c.Close()
	return c
}

func TestOverlaysComeAndGo(t *testing.T) {
	s := open(t, map[string]string{"a": "disk", "same": "same", ".gitignore": "out\nlocal", "local": "needed", ".git/HEAD": "x"})
	c := checkout(t, s, map[string]string{"a": "buffer"}, patch.Of(patch.Change{Path: "new/b", After: "patched", Created: true}))
	expect := func(files map[string]string) {
		t.Helper()
		for name, want := range files {
			if got, _ := os.ReadFile(filepath.Join(c.Dir, name)); string(got) != want {
				t.Errorf("%s holds %q, want %q", name, got, want)
			}
		}
	}
	expect(map[string]string{"a": "buffer", "new/b": "patched", "local": "needed", ".git/HEAD": "x"})
	stat := func(name string) time.Time { return must(os.Stat(filepath.Join(c.Dir, name))).ModTime() }
	buffered, same := stat("a"), stat("same")
	testkit.Write(t, c.Dir, map[string]string{"out/bin": "built", "litter": "x"})
	checkout(t, s, nil, nil)
	expect(map[string]string{"a": "disk", "new/b": "", "out/bin": "built", "litter": ""})
	if !stat("a").After(buffered) || !stat("same").Equal(same) {
		t.Error("a restored file must get a fresh time, and an unchanged one must keep its own")
	}
}

func TestStaleSnapshot(t *testing.T) {
	s := open(t, map[string]string{"a": "one"})
	snap := must(s.Snapshot(t.Context(), nil))
	testkit.Write(t, s.root, map[string]string{"a": "two"})
	if _, err := s.Checkout(t.Context(), snap.With(nil)); !errors.Is(err, ErrStale) {
		t.Errorf("got %v", err)
	}
}

func TestLockAcrossProcesses(t *testing.T) {
	const holder = "SELFREPAIR_TEST_HOLD"
	take := func(ctx context.Context, dir string) (*Copy, error) {
		s := Open(filepath.Join(dir, "cache"), filepath.Join(dir, "p"), Options{})
		return s.Checkout(ctx, must(s.Snapshot(t.Context(), nil)).With(nil))
	}
	if dir := os.Getenv(holder); dir != "" {
		defer must(take(t.Context(), dir)).Close()
		fmt.Println("held")
		_, _ = os.Stdin.Read(make([]byte, 1))
		return
	}
	dir := testkit.Folder(t, map[string]string{"p/a": "a"})
	other := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestLockAcrossProcesses$")
	other.Env = append(os.Environ(), holder+"="+dir)
	must(other.StdinPipe())
	said := bufio.NewScanner(must(other.StdoutPipe()))
	if err := other.Start(); err != nil || !said.Scan() || said.Text() != "held" {
		t.Fatalf("the other process said %q, %v", said.Text(), err)
	}
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := take(brief, dir); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("while the lock is held: %v", err)
	}
	// A holder that is killed must not leave the lock behind.
	_ = other.Process.Kill()
	_ = other.Wait()
	must(take(t.Context(), dir)).Close()
}

func TestARestoredOutputStaysOlderThanItsSource(t *testing.T) {
	for _, ignored := range []string{"out", ""} {
		s := open(t, map[string]string{".gitignore": ignored, "out": "old build", "source": "broken since"})
		then := time.Now().Add(-time.Hour)
		if err := os.Chtimes(filepath.Join(s.root, "out"), then, then); err != nil {
			t.Fatal(err)
		}
		testkit.Write(t, checkout(t, s, nil, nil).Dir, map[string]string{"out": "built by a check"})
		c := checkout(t, s, nil, nil)
		if !must(os.Stat(filepath.Join(c.Dir, "source"))).ModTime().After(must(os.Stat(filepath.Join(c.Dir, "out"))).ModTime()) {
			t.Errorf("with %q ignored, make would take the old build for current", ignored)
		}
	}
}

func TestABranchMayReplaceAFolderOfBranches(t *testing.T) {
	s := open(t, map[string]string{".git/refs/heads/fix/one": "1", ".git/sharedindex.1": "split"})
	checkout(t, s, nil, nil)
	_ = os.RemoveAll(filepath.Join(s.root, ".git/refs/heads/fix"))
	testkit.Write(t, s.root, map[string]string{".git/refs/heads/fix": "2"})
	c := checkout(t, s, nil, nil)
	for name, want := range map[string]string{"refs/heads/fix": "2", "sharedindex.1": "split"} {
		if got, _ := os.ReadFile(filepath.Join(c.Dir, ".git", name)); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestNoLinkLeadsASyncOutOfTheCopy(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this test needs symbolic links")
	}
	all := testkit.Folder(t, map[string]string{"p/.git/refs/heads/main": "1", "near/keep": "mine"})
	s, near := Open(t.TempDir(), filepath.Join(all, "p"), Options{}), filepath.Join(all, "near")
	want := must(testkit.Contents(near))
	c := checkout(t, s, nil, nil)
	heads, neighbour := filepath.Join(c.Dir, ".git/refs/heads"), filepath.Join(c.Dir, "../near")
	err := errors.Join(link{path: filepath.Join(heads, "main"), target: filepath.Join(near, "keep")}.put(), os.Chmod(heads, 0o555),
		link{path: neighbour, target: near}.put(), os.Symlink(near, filepath.Join(s.root, "link")))
	if err != nil {
		t.Fatal(err)
	}
	checkout(t, s, nil, nil)
	behind := patch.Of(patch.Change{Path: "link/new", After: "x", Created: true})
	if held, err := s.Checkout(t.Context(), must(s.Snapshot(t.Context(), nil)).With(behind)); err == nil {
		held.Close()
		t.Error("a patch behind a link was written")
	}
	if got := must(testkit.Contents(near)); !maps.Equal(got, want) {
		t.Errorf("the user's folder now holds %q", got)
	}
}
