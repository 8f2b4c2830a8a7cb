package shadow

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"selfrepair/internal/testkit"
)

func TestSweepKeepsTheNewestUnderTheCap(t *testing.T) {
	cache := t.TempDir()
	use := func(age time.Duration) *Copy {
		s := Open(cache, testkit.Folder(t, map[string]string{"data": strings.Repeat("x", 1<<20)}), Options{Mounted: true, CacheLimit: 7 << 19})
		snap, err := s.Snapshot(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		held, err := s.Checkout(t.Context(), snap.With(nil))
		if err != nil {
			t.Fatal(err)
		}
		s.sweeps.Wait()
		then := time.Now().Add(-age)
		if err := os.Chtimes(filepath.Join(s.home, "project"), then, then); err != nil {
			t.Fatal(err)
		}
		return held
	}
	copies := map[string]*Copy{"busy": use(90 * 24 * time.Hour)}
	defer copies["busy"].Close()
	for _, c := range []struct {
		name string
		age  time.Duration
	}{{"idle", 40 * 24 * time.Hour}, {"gone", 0}, {"third", 3 * time.Hour}, {"second", 2 * time.Hour}, {"first", time.Hour}, {"new", 0}} {
		copies[c.name] = use(c.age)
		if copies[c.name].Close(); c.name == "gone" {
			_ = os.RemoveAll(copies[c.name].shadow.root)
		}
	}
	for name, kept := range map[string]bool{"busy": true, "idle": false, "gone": false, "third": false, "second": true, "first": true, "new": true} {
		if _, err := os.Stat(filepath.Join(copies[name].Dir, "data")); (err == nil) != kept {
			t.Errorf("%s: kept should be %t: %v", name, kept, err)
		}
	}
}

func TestAFileThatVanishesDuringASyncMeansANewSnapshot(t *testing.T) {
	root := testkit.Folder(t, map[string]string{"a": "a", "b": "b"})
	s := Open(t.TempDir(), root, Options{})
	for _, want := range []error{ErrStale, nil} {
		snap, err := s.Snapshot(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		_ = os.Remove(filepath.Join(root, "b"))
		held, err := s.Checkout(t.Context(), snap.With(nil))
		if !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		} else if err == nil {
			held.Close()
		}
	}
}

func TestSweepLeavesWhatIsNoShadow(t *testing.T) {
	cache := testkit.Folder(t, map[string]string{"shadows/mine/project/a": "a"})
	checkout(t, Open(cache, testkit.Folder(t, nil), Options{}), nil, nil).shadow.sweeps.Wait()
	if _, err := os.Stat(filepath.Join(cache, "shadows/mine/project/a")); err != nil {
		t.Error(err)
	}
}
