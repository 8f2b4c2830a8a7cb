package deliver

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

var both = patch.Of(
	patch.Change{Path: "a", Before: "old a", After: "new a"},
	patch.Change{Path: "b", Before: "old b, long", After: "new b"},
)

func target(t *testing.T, a, b string) Target {
	return Target{Root: testkit.Folder(t, map[string]string{"a": a, "b": b}), State: t.TempDir()}
}

func expect(t *testing.T, got Target, a, b string) {
	t.Helper()
	have, _ := testkit.Contents(got.Root)
	if want, _ := testkit.Contents(target(t, a, b).Root); !maps.Equal(have, want) {
		t.Errorf("the project is %q, want %q", have, want)
	}
	if len(got.notes()) > 0 {
		t.Error("the note is still there")
	}
}

func TestAllOrNothing(t *testing.T) {
	fresh := target(t, "old a", "old b, long")
	if err := fresh.Write(both, Receipt{}); err != nil {
		t.Fatal(err)
	}
	expect(t, fresh, "new a", "new b")

	edited := target(t, "old a", "the user's")
	if err := edited.Write(both, Receipt{}); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	expect(t, edited, "old a", "the user's")

	// The last file cannot be written, because the one before it takes its folder's name.
	failing := target(t, "old a", "old b, long")
	if failing.Write(both.Then(patch.Of(patch.Change{Path: "x/y/z", After: "1", Created: true}, patch.Change{Path: "x/y/z/w", After: "2", Created: true})), Receipt{}) == nil {
		t.Error("the write did not fail")
	}
	expect(t, failing, "old a", "old b, long")
}

// cutOff returns a project as a process left it that was killed while it wrote both.
func cutOff(t *testing.T, a, b string) Target {
	killed, n := target(t, a, b), &note{}
	for _, c := range both {
		n.Files = append(n.Files, file{Path: c.Path, Before: []byte(c.Before), After: []byte(c.After)})
	}
	if err := killed.store(n); err != nil {
		t.Fatal(err)
	}
	return killed
}

func TestRecover(t *testing.T) {
	for name, c := range map[string][5]string{
		"half done":       {"new a", "old b, long", "old a", "old b, long", "took back"},
		"torn":            {"new a", "ned b, long", "old a", "old b, long", "b looked half written, and what it held is in"},
		"not truncated":   {"new a", "new b, long", "old a", "old b, long", "took back"},
		"torn going back": {"olw a", "old b, ", "old a", "old b, long", "took back"},
		"zeros":           {"new a", "old b\x00\x00", "old a", "old b, long", "took back"},
		"all done":        {"new a", "new b", "new a", "new b", "finished"},
		"edited since":    {"mine", "old b, long", "mine", "old b, long", "edited since: a"},
	} {
		t.Run(name, func(t *testing.T) {
			killed := cutOff(t, c[0], c[1])
			if news, err := (Target{State: killed.State}).Recover(); err != nil || len(news) != 1 || !strings.Contains(news[0], c[4]) {
				t.Fatalf("%q, %v", news, err)
			}
			expect(t, killed, c[2], c[3])
		})
	}
}

func TestAProcessThatWasRunningAlreadyRecoversBeforeItWrites(t *testing.T) {
	killed := cutOff(t, "new a", "old b, long")
	if err := killed.Write(patch.Of(patch.Change{Path: "b", Before: "old b, long", After: "other"}), Receipt{}); err != nil {
		t.Fatal(err)
	}
	expect(t, killed, "old a", "other")
}

func TestARecordThatCannotBeSavedIsSavedLater(t *testing.T) {
	full := target(t, "old a", "old b, long")
	full.Record = func(Receipt, patch.Patch) error { return errors.New("no room") }
	if err := full.Write(both, Receipt{Run: "1"}); err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, full.Root, map[string]string{"a": "mine"})
	recorded := ""
	full.Record = func(r Receipt, p patch.Patch) error { recorded = r.Run + p.Key(); return nil }
	if _, err := full.Recover(); err != nil || recorded != "1"+both.Key() {
		t.Errorf("recorded %q, %v", recorded, err)
	}
	expect(t, full, "mine", "new b")
}

func TestADamagedNoteStopsOnlyItsOwnProject(t *testing.T) {
	killed, other := cutOff(t, "new a", "old b, long"), target(t, "old a", "old b, long")
	other.State = killed.State
	if err := errors.Join(os.Truncate(killed.notes()[0], 9), other.Write(both, Receipt{})); err != nil {
		t.Fatal(err)
	}
	if _, err := killed.Recover(); err == nil || !strings.Contains(err.Error(), filepath.Base(killed.notes()[0])) {
		t.Errorf("got %v", err)
	}
}

func TestRecoveryLeavesAnOutputThatWasBuiltSince(t *testing.T) {
	killed := Target{Root: testkit.Folder(t, map[string]string{".selfrepair-dist.new/page": "stale", "dist/page": "mine"}), State: t.TempDir()}
	n, earlier := &note{Outputs: []output{"dist"}}, time.Now().Add(-time.Hour)
	if err := errors.Join(killed.store(n), n.setCommitted(true)); err != nil || os.Chtimes(n.path, earlier, earlier) != nil {
		t.Fatal(err)
	}
	_, err := killed.Recover()
	if got, _ := testkit.Contents(killed.Root); err != nil || len(got) != 3 || !strings.HasSuffix(got["dist/page"], "mine") {
		t.Errorf("%q, %v", got, err)
	}
}

func TestOldHalfWrittenFilesArePruned(t *testing.T) {
	killed, old := cutOff(t, "new a", "ned b, long"), map[string]string{}
	for i := range maxTornFiles + 5 {
		old[fmt.Sprintf("1000000000000000%03d-a", i)] = "torn"
	}
	testkit.Write(t, killed.tornFolder(), old)
	_, err := killed.Recover()
	kept, _ := os.ReadDir(killed.tornFolder())
	if err != nil || len(kept) != maxTornFiles+1 || kept[0].Name() != "1000000000000000005-a" ||
		!strings.HasSuffix(kept[maxTornFiles].Name(), "-b") {
		t.Errorf("%v, %v", kept, err)
	}
}
