package deliver

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"testing"

	"selfrepair/internal/patch"
	"selfrepair/internal/safefile"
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
	if _, err := os.Stat(got.notePath()); err == nil {
		t.Error("the note is still there")
	}
}

func TestAllOrNothing(t *testing.T) {
	fresh := target(t, "old a", "old b, long")
	if err := fresh.Write(both); err != nil {
		t.Fatal(err)
	}
	expect(t, fresh, "new a", "new b")

	edited := target(t, "old a", "the user's")
	if err := edited.Write(both); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	expect(t, edited, "old a", "the user's")

	// The last file cannot be written, because the one before it takes its folder's name.
	failing := target(t, "old a", "old b, long")
	if failing.Write(both.Then(patch.Of(patch.Change{Path: "x/y/z", After: "1", Created: true}, patch.Change{Path: "x/y/z/w", After: "2", Created: true}))) == nil {
		t.Error("the write did not fail")
	}
	expect(t, failing, "old a", "old b, long")
}

func TestRecover(t *testing.T) {
	n := note{Version: 1}
	for _, c := range both {
		n.Files = append(n.Files, file{Path: c.Path, Before: []byte(c.Before), After: []byte(c.After)})
	}
	data, _ := json.Marshal(n)
	for name, c := range map[string][4]string{
		"half done":     {"new a", "old b, long", "old a", "old b, long"},
		"torn":          {"new a", "ned b, long", "old a", "old b, long"},
		"not truncated": {"new a", "new b, long", "old a", "old b, long"},
		"all done":      {"new a", "new b", "new a", "new b"},
		"edited since":  {"mine", "old b, long", "mine", "old b, long"},
	} {
		t.Run(name, func(t *testing.T) {
			killed := target(t, c[0], c[1])
			if err := errors.Join(safefile.Write(killed.notePath(), data), killed.Recover()); err != nil {
				t.Fatal(err)
			}
			expect(t, killed, c[2], c[3])
		})
	}
}
