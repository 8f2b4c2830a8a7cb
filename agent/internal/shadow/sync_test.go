package shadow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

var somePaths = []string{"a", "b", "c", "c/a", "c/d", "c/d/e", "c/d/e/a", "b/d", "b/d/e"}

// disturb does one random thing under root. Some are impossible, and do nothing.
func disturb(r *rand.Rand, root string) {
	pick := func() string { return filepath.Join(root, somePaths[r.IntN(len(somePaths))]) }
	path := pick()
	info, err := os.Lstat(path)
	switch op := r.IntN(10); {
	case op == 0:
		_ = os.RemoveAll(path)
	case op == 1 || op == 2:
		_ = os.MkdirAll(path, 0o755)
	case op == 3 || op == 4:
		_ = os.Rename(path, pick())
	case op == 5:
		_ = os.Symlink("a", path)
	case op == 6 && err == nil && info.Mode().IsRegular():
		_ = os.Chmod(path, info.Mode()^0o100)
	default:
		_ = os.WriteFile(path, fmt.Append(nil, 100+r.IntN(900)), 0o644)
	}
}

// following makes even the smallest project one whose changes are followed.
func following(t *testing.T) {
	was := followFrom
	followFrom = 0
	t.Cleanup(func() { followFrom = was })
	runtime.GC() // earlier tests' followers count against the allowance
}

func TestCopyEqualsProject(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this test needs symbolic links")
	}
	t.Run("scanning", copyEqualsProject)
	following(t)
	t.Run("following", copyEqualsProject)
}

func copyEqualsProject(t *testing.T) {
	r, s := rand.New(rand.NewPCG(3, 4)), open(t, nil)
	other := Open(filepath.Dir(filepath.Dir(s.home)), s.root, s.options)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for round := range 400 {
		disturb(r, s.root)
		switch r.IntN(12) {
		case 0: // another process uses the same copy
			checkout(t, other, nil, patch.Of(patch.Change{Path: "new/file", After: "x", Created: true}))
		case 1:
			_, _ = s.Snapshot(cancelled, nil)
		case 2: // a sync that fails half-way
			snap := must(s.Snapshot(t.Context(), nil))
			disturb(r, s.root)
			if c, err := s.Checkout(t.Context(), snap.With(nil)); err == nil {
				c.Close()
			}
		}
		disturb(r, s.root)
		want := must(testkit.Contents(s.root))
		c := checkout(t, s, nil, nil)
		got := must(testkit.Contents(c.Dir))
		if got["."] = want["."]; !maps.Equal(got, want) {
			t.Fatalf("round %d: the copy is\n%q, and the project\n%q", round, got, want)
		}
		disturb(r, c.Dir)
		if !maps.Equal(must(testkit.Contents(s.root)), want) {
			t.Fatalf("round %d: a write to the copy reached the project", round)
		}
	}
}

func TestAFollowedSnapshotEqualsAFreshOne(t *testing.T) {
	following(t)
	r, s := rand.New(rand.NewPCG(5, 6)), open(t, map[string]string{".git/info/exclude": ""})
	s.options.IgnoredLimit = 1 << 30
	for round := range 300 {
		disturb(r, s.root)
		dir := []string{".", "b", "c", "c/d"}[r.IntN(4)]
		switch file := filepath.Join(s.root, dir, ".gitignore"); r.IntN(12) {
		case 0:
			_ = os.WriteFile(file, []byte([]string{"a", "d/", "e", "!a"}[r.IntN(4)]), 0o644)
		case 1:
			_ = os.Remove(file)
		case 2:
			_ = os.WriteFile(filepath.Join(s.root, ".git/info/exclude"), []byte([]string{"", "c"}[r.IntN(2)]), 0o644)
		case 3:
			_ = os.WriteFile(filepath.Join(s.root, dir, "pyvenv.cfg"), nil, 0o644)
		}
		got, want := must(s.Snapshot(t.Context(), nil)), must(Open(t.TempDir(), s.root, s.options).Snapshot(t.Context(), nil))
		describe := func(s *Snapshot) string {
			return fmt.Sprint(s.With(nil).Paths(), s.With(nil).Ignored(), s.dependencies, s.Key())
		}
		if describe(got) != describe(want) {
			t.Fatalf("round %d: got\n%s, want\n%s", round, describe(got), describe(want))
		}
	}
}

func TestASaveRereadsOnlyItsOwnFolders(t *testing.T) {
	following(t)
	s := open(t, map[string]string{"near/a": "1", "far/a": "1", "far/b": "1", "linked/a": "1"})
	elsewhere := filepath.Join(t.TempDir(), "a")
	if err := os.Link(filepath.Join(s.root, "linked/a"), elsewhere); err != nil {
		t.Skip(err)
	}
	before := checkout(t, s, nil, nil).tree.Snapshot
	if !s.scanned.follower.clean("far") {
		t.Skip("changes cannot be followed on this system")
	}
	holds := func(want string) *Copy {
		t.Helper()
		c := checkout(t, s, nil, nil)
		for _, name := range []string{"near/a", "linked/a"} {
			if got := string(must(os.ReadFile(filepath.Join(c.Dir, name)))); got != want {
				t.Errorf("%s holds %q, want %q", name, got, want)
			}
		}
		return c
	}
	save := func(text string) {
		if err := errors.Join(os.WriteFile(filepath.Join(s.root, "near/a"), []byte(text), 0o644), os.WriteFile(elsewhere, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	save("2")
	if after := holds("2").tree.Snapshot; after.folders["far"] != before.folders["far"] || after.folders["."] != before.folders["."] || !s.synced.follower.clean("far") {
		t.Error("a folder in which nothing happened was read again")
	}
	// More events than the kernel keeps, so that the last are lost.
	for i := range 20_000 {
		_ = os.Chmod(filepath.Join(s.root, "far", []string{"a", "b"}[i%2]), 0o644)
	}
	save("3")
	holds("3")
}

func TestChangesThatRaiseNoEventWhereTheyMatter(t *testing.T) {
	following(t)
	for name, c := range map[string]struct {
		files map[string]string
		steps []func(root string) error
	}{
		"an ignored folder shrinks": {map[string]string{".gitignore": "x", "x/big": strings.Repeat("x", 2<<20), "x/a": "new"},
			[]func(string) error{func(root string) error { return os.Remove(root + "/x/big") }}},
		"a build folder loses its mark": {map[string]string{"x/CMakeCache.txt": "", "x/a": "new"},
			[]func(string) error{func(root string) error { return os.Remove(root + "/x/CMakeCache.txt") }}},
		"a file gets a second name": {map[string]string{"x/a": "old", "y/b": ""}, []func(string) error{
			func(root string) error { return os.Link(root+"/x/a", root+"/y/a") },
			func(root string) error { return os.WriteFile(root+"/y/a", []byte("new"), 0o644) }}},
	} {
		s := open(t, c.files)
		held := checkout(t, s, nil, nil)
		for _, step := range c.steps {
			if err := step(s.root); err != nil {
				t.Fatal(err)
			}
			checkout(t, s, nil, nil)
		}
		if got, _ := os.ReadFile(filepath.Join(held.Dir, "x/a")); string(got) != "new" {
			t.Errorf("%s: the copy holds %q", name, got)
		}
	}
}

func TestAnIgnoredFileThatWasAwayDuringASyncComesBack(t *testing.T) {
	following(t)
	files := map[string]string{".gitignore": "made", "made": "by a generator"}
	s := open(t, files)
	snap := must(s.Snapshot(t.Context(), nil))
	_ = os.Remove(filepath.Join(s.root, "made"))
	must(s.Checkout(t.Context(), snap.With(nil))).Close()
	testkit.Write(t, s.root, files)
	if got := must(os.ReadFile(filepath.Join(checkout(t, s, nil, nil).Dir, "made"))); string(got) != files["made"] {
		t.Errorf("the copy holds %q", got)
	}
}

func TestACopyKnowsThatItsLockHasGone(t *testing.T) {
	s := open(t, map[string]string{"a": "a"})
	held := must(s.Checkout(t.Context(), must(s.Snapshot(t.Context(), nil)).With(nil)))
	defer held.Close()
	s.sweeps.Wait()
	if was := held.Lost(); was || os.RemoveAll(s.home) == nil && !held.Lost() {
		t.Errorf("lost before: %t, and after: %t", was, held.Lost())
	}
}
