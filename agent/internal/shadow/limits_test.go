package shadow

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestTooManyFilesAreRefused(t *testing.T) {
	defer func(was int) { maxFiles = was }(maxFiles)
	maxFiles = 3
	root := testkit.Folder(t, map[string]string{"a": "", "b": "", "sub/c": ""})
	s := Open(t.TempDir(), root, Options{})
	if _, err := s.Snapshot(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, root, map[string]string{"sub/d": ""})
	if _, err := s.Snapshot(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "more than 3 files; name a smaller folder") {
		t.Errorf("got %v", err)
	}
}

func TestLargeFilesAreOnlyCopiedAndHugeOnesLeftOut(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the files would not be sparse")
	}
	root := testkit.Folder(t, map[string]string{"large": "", "huge": ""})
	for name, size := range map[string]int64{"large": MaxTextSize + 1, "huge": maxFileSize + 1} {
		if err := os.Truncate(filepath.Join(root, name), size); err != nil {
			t.Fatal(err)
		}
	}
	snap, err := Open(t.TempDir(), root, Options{}).Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := snap.Read("large"); err == nil || err.Error() != "large is larger than 16 MB" {
		t.Errorf("got %v", err)
	}
	if tree := snap.With(nil); !tree.Has("large") || tree.Has("huge") || strings.Join(snap.Warnings, "") != "checks do not see huge: it is larger than 2 GB" {
		t.Errorf("the snapshot has %v, and warns %q", tree.Paths(), snap.Warnings)
	}
}
