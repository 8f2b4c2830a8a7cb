package shadow

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"selfrepair/internal/testkit"
)

// glancing makes even the smallest project one that has only hints, as a large one has on macOS and Windows.
func glancing(t *testing.T) {
	t.Setenv("SELFREPAIR_INOTIFY", "off")
	was := glanceFrom
	glanceFrom = 0
	t.Cleanup(func() { glanceFrom = was })
}

func TestAGlanceReadsOnlyWhereTheHintsLead(t *testing.T) {
	glancing(t)
	s := open(t, map[string]string{"near/a": "1", "open/a": "1", "far/a": "1"})
	if s.Glance(t.Context(), nil) != nil {
		t.Fatal("a glance came before the first snapshot")
	}
	checkout(t, s, nil, nil)
	s.Tidy(t.Context(), nil)
	testkit.Write(t, s.root, map[string]string{"near/new/deep/a": "2", "open/b": "2", "far/a": "2"})
	s.Hint("near/new/deep/a")
	c := must(s.Checkout(t.Context(), s.Glance(t.Context(), map[string]string{"open/a": "1"}).With(nil)))
	defer c.Close()
	for name, want := range map[string]string{"near/new/deep/a": "2", "open/b": "2", "far/a": "1"} {
		if got, _ := os.ReadFile(filepath.Join(c.Dir, name)); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if c.Confirm(t.Context(), must(s.Snapshot(t.Context(), nil))) {
		t.Error("a glance that missed a change was confirmed")
	}
}

func TestOnlyACopyThatEqualsTheProjectIsConfirmed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this test needs symbolic links")
	}
	glancing(t)
	r, s := rand.New(rand.NewPCG(7, 8)), open(t, nil)
	other := Open(filepath.Dir(filepath.Dir(s.home)), s.root, s.options)
	checkout(t, s, nil, nil)
	verdicts := map[bool]int{}
	for round := range 200 {
		disturb(r, s.root)
		for _, name := range somePaths {
			if r.IntN(3) == 0 { // the other events are lost
				s.Hint(name)
			}
		}
		switch r.IntN(8) {
		case 0: // another process checks
			disturb(r, checkout(t, other, nil, nil).Dir)
		case 1:
			s.Tidy(t.Context(), nil)
		}
		c, err := s.Checkout(t.Context(), s.Glance(t.Context(), nil).With(nil))
		if err != nil {
			checkout(t, s, nil, nil)
			continue
		}
		seen, want := must(testkit.Contents(c.Dir)), must(testkit.Contents(s.root))
		seen["."] = want["."]
		disturb(r, c.Dir)
		confirmed := c.Confirm(t.Context(), must(s.Snapshot(t.Context(), nil)))
		c.Close()
		if verdicts[confirmed]++; confirmed && !maps.Equal(seen, want) {
			t.Fatalf("round %d: the check saw\n%q, and the project is\n%q", round, seen, want)
		}
	}
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("the verdicts were %v", verdicts)
	}
}

func TestACopyThatACleanerHasThinnedIsNotConfirmed(t *testing.T) {
	glancing(t)
	s := open(t, map[string]string{"far/broken": "1"})
	dir := checkout(t, s, nil, nil).Dir
	s.Tidy(t.Context(), nil)
	if err := os.Remove(filepath.Join(dir, "far/broken")); err != nil {
		t.Fatal(err)
	}
	c := must(s.Checkout(t.Context(), s.Glance(t.Context(), nil).With(nil)))
	defer c.Close()
	if _, err := os.Stat(filepath.Join(dir, "far/broken")); err == nil {
		t.Fatal("the checkout of a glance compared a tidy copy")
	}
	if c.Confirm(t.Context(), must(s.Snapshot(t.Context(), nil))) {
		t.Error("confirmed")
	}
}
