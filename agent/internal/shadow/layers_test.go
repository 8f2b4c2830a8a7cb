package shadow

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

func holds(c *Copy, name string) string {
	data, _ := os.ReadFile(filepath.Join(c.Dir, name))
	return string(data)
}

func TestDependenciesLastForOneState(t *testing.T) {
	const client = "node_modules/.client/index.js"
	s := open(t, map[string]string{client: "installed"})
	tree := must(s.Snapshot(t.Context(), nil)).With(nil)
	other := tree.Then(patch.Of(patch.Change{Path: "a", After: "a", Created: true}))
	for i, step := range []struct {
		tree *Tree
		want string
	}{{tree, "installed"}, {tree, "generated"}, {other, "installed"}, {tree, "installed"}} {
		c := must(s.Checkout(t.Context(), step.tree))
		if got := holds(c, client); got != step.want {
			t.Errorf("step %d: got %q, want %q", i, got, step.want)
		}
		testkit.Write(t, c.Dir, map[string]string{client: "generated"})
		c.Close()
	}
}

func TestQuietDependenciesAreComparedDuringTheChecks(t *testing.T) {
	const file = "node_modules/a/index.js"
	s := open(t, map[string]string{file: "old"})
	take := func() (text string, sound bool) {
		c := must(s.Checkout(t.Context(), must(s.Snapshot(t.Context(), nil)).With(nil)))
		defer c.Close()
		return holds(c, file), c.Sound()
	}
	for _, dir := range []string{s.root, s.inCopy(s.root)} {
		for range 3 {
			if _, sound := take(); !sound {
				t.Fatal("nothing has changed")
			}
		}
		testkit.Write(t, dir, map[string]string{file: "from " + dir})
		if _, sound := take(); sound {
			t.Errorf("a write in %s went unseen", dir)
		}
		if text, sound := take(); !sound || text != "from "+s.root {
			t.Errorf("after a write in %s: %q, %t", dir, text, sound)
		}
	}
}

func largeRepository(t *testing.T) *Shadow {
	files := map[string]string{"repo/.git/HEAD": "", "repo/p/a": "", "repo/near/a": "near", "outside/a": "outside"}
	for i := range smallFolder {
		files[fmt.Sprint("repo/far/", i)] = "far"
	}
	return Open(t.TempDir(), filepath.Join(testkit.Folder(t, files), "repo", "p"), Options{})
}

func TestOnlyWhatIsReachedForIsCopied(t *testing.T) {
	if !tripwiresWork(filepath.Join(t.TempDir(), "probe")) {
		t.Skip("this file system keeps no access times")
	}
	s := largeRepository(t)
	if checkout(t, s, nil, nil).Missed() {
		t.Error("nothing was reached for")
	}
	for name, want := range map[string]string{"../near/a": "near", "../../outside/a": "outside"} {
		if c := checkout(t, s, nil, nil); holds(c, name) != "" || !c.Missed() {
			t.Errorf("%s was copied unasked, or not missed", name)
		}
		if c := checkout(t, s, nil, nil); holds(c, name) != want || c.Missed() {
			t.Errorf("%s is still missing", name)
		}
	}
	if holds(checkout(t, s, nil, nil), "../far/1") != "" {
		t.Error("the whole repository was copied")
	}
}

func TestWithoutTripwiresTheRepositoryIsCopiedAndWhatALogNames(t *testing.T) {
	defer func(was func(string) bool) { tripwiresWork = was }(tripwiresWork)
	tripwiresWork = func(string) bool { return false }
	s := largeRepository(t)
	c := checkout(t, s, nil, nil)
	if c.Complained("no ../outsider"); holds(c, "../far/1") != "far" || c.Missed() {
		t.Error("the repository is not whole")
	}
	if c.Complained("cat: ../../outside/a: no such file"); !c.Missed() {
		t.Error("the neighbour was not missed")
	}
	if got := holds(checkout(t, s, nil, nil), "../../outside/a"); got != "outside" {
		t.Errorf("the neighbour holds %q", got)
	}
}

func TestChangesAroundTheProjectAreSeen(t *testing.T) {
	s := largeRepository(t)
	snap := must(s.Snapshot(t.Context(), nil))
	file := filepath.Join(s.root, "../near/a")
	// Files are dated by a clock that lags by a tick.
	for stamp(must(os.Stat(file))) <= snap.taken.UnixNano() {
		testkit.Write(t, s.root, map[string]string{"../near/a": time.Now().String(), "a": "own"})
	}
	var changed []string
	snap.ChangedAround(func(path string) { changed = append(changed, path) })
	if !slices.Equal(changed, []string{file}) {
		t.Errorf("got %q", changed)
	}
}

func TestPathsLeadIntoTheCopy(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the paths are those of Unix")
	}
	s := Open(t.TempDir(), filepath.Join(testkit.Folder(t, map[string]string{"my app/a": ""}), "my app"), Options{})
	c := checkout(t, s, nil, nil)
	for _, text := range []string{"@", "A=@/x", `A="@"`, "@/a:@/b", "sqlite:///@/db", "file://@", "file:@/db",
		"-I@/include -L@", "${A:-@}", "#!@/bin/python"} {
		got := c.ToCopyPaths(strings.ReplaceAll(text, "@", s.root))
		if want := strings.ReplaceAll(text, "@", c.Dir); got != want || c.ToCopyPaths(got) != got {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, text := range []string{"@2/x", "@.old", "/other@", "https://host@"} {
		if text = strings.ReplaceAll(text, "@", s.root); c.ToCopyPaths(text) != text {
			t.Errorf("%s became %s", text, c.ToCopyPaths(text))
		}
	}
}

// sparseFiles makes a project of files that are all holes but their start.
func sparseFiles(t *testing.T, size int64, names ...string) string {
	if runtime.GOOS == "windows" {
		t.Skip("the files would not be sparse")
	}
	root := testkit.Folder(t, nil)
	for _, name := range names {
		testkit.Write(t, root, map[string]string{name: "start"})
		if err := os.Truncate(filepath.Join(root, name), size); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestTooManyBytesAreRefusedBeforeAnyIsCopied(t *testing.T) {
	for _, dir := range []string{"data", "node_modules"} {
		s := Open(t.TempDir(), sparseFiles(t, 1<<30, dir+"/a/a", dir+"/b/b", dir+"/c"), Options{SizeLimit: 2 << 30})
		snap, err := s.Snapshot(t.Context(), nil)
		if err == nil {
			_, err = s.Checkout(t.Context(), snap.With(nil))
		}
		s.sweeps.Wait()
		if err == nil || !strings.Contains(err.Error(), "2048 MB; raise repair.max_copy_mb") || sizeOf(s.home) > 1<<20 {
			t.Errorf("%s: got %v, and %d bytes", dir, err, sizeOf(s.home))
		}
	}
}

func TestSparseFilesDoNotGrow(t *testing.T) {
	names := []string{"a", "node_modules/a"}
	s := Open(t.TempDir(), sparseFiles(t, 4<<20+1, names...), Options{})
	c := checkout(t, s, nil, nil)
	for _, name := range names {
		same := holds(c, name) == string(must(os.ReadFile(filepath.Join(s.root, name))))
		if !same || !sparse(must(os.Stat(filepath.Join(c.Dir, name)))) {
			t.Errorf("%s has grown, or differs (%t)", name, !same)
		}
	}
}
