package check

import (
	"os"
	"testing"

	"selfrepair/agent/internal/shadow"
)

func TestScratchIsNeverALink(t *testing.T) {
	s := Session{Copy: &shadow.Copy{Scratch: t.TempDir()}}
	dir := s.Scratch("tool")
	if _ = os.Remove(dir); os.Symlink(t.TempDir(), dir) != nil {
		t.Skip("this test needs symbolic links")
	}
	if info, err := os.Lstat(s.Scratch("tool")); err != nil || !info.IsDir() {
		t.Errorf("got %v, %v", info, err)
	}
}
