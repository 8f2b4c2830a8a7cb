package watch

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"selfrepair/internal/testkit"
)

// watching returns a project, its watcher, and a function that returns all that is heard up to a path.
func watching(t *testing.T) (root string, w *Watcher, until func(string) []string) {
	root = testkit.Folder(t, map[string]string{".gitignore": "out/\n", "src/deep/a": "", "out/deep/a": "", "node_modules/x/a": ""})
	batches := make(chan []string, 100)
	w = Start(t.Context(), root, func(paths []string) { batches <- paths }, func(error) {})
	t.Cleanup(w.Wait)
	return root, w, func(last string) (heard []string) {
		for !slices.Contains(heard, last) {
			for _, path := range <-batches {
				name, _ := filepath.Rel(root, path)
				heard = append(heard, filepath.ToSlash(name))
			}
		}
		return heard
	}
}

func TestOnlySourceIsHeardOf(t *testing.T) {
	root, _, until := watching(t)
	testkit.Write(t, root, map[string]string{"out/deep/a": "1", "node_modules/x/a": "1", "src/.a.swp": "1"})
	testkit.Write(t, root, map[string]string{"src/deep/é": "1"})
	if heard := until("src/deep/é"); len(heard) != 1 {
		t.Errorf("heard of %q", heard)
	}
}

func TestAFolderCanBeRenamedAndIsStillWatched(t *testing.T) {
	root, _, until := watching(t)
	if err := os.Rename(filepath.Join(root, "src"), filepath.Join(root, "lib")); err != nil {
		t.Fatal(err)
	}
	until("lib")
	testkit.Write(t, root, map[string]string{"lib/deep/a": "1"})
	if heard := until("lib/deep/a"); slices.Contains(heard, "src/deep/a") {
		t.Errorf("heard of %q", heard)
	}
}

func TestNewsFromElsewhereIsFilteredToo(t *testing.T) {
	root, w, until := watching(t)
	for _, name := range []string{"../beside", "out/deep/a", "node_modules/x/a", ".git/refs/x", "src/gone"} {
		w.Tell(filepath.Join(root, name))
	}
	if heard := until("src/gone"); len(heard) != 1 {
		t.Errorf("heard of %q", heard)
	}
}
