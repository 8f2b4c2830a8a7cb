package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"selfrepair/internal/testkit"
)

func TestALargeProjectIsCheckedRightlyOnHintsAlone(t *testing.T) {
	testkit.Need(t, "sh")
	t.Setenv("SELFREPAIR_INOTIFY", "off")
	files := map[string]string{"near/a.txt": "wrong at first\n", "far/b.txt": "\n",
		".selfrepair.toml": "[[check]]\ncommand = '! grep -n wrong near/a.txt far/b.txt | sed \"s/:1:/:1:1: /\" | grep .'\n"}
	for i := range 2_000 {
		files[fmt.Sprint("many/", i)] = ""
	}
	e := launch(t, setup{files: files})
	e.diagnostic("near/a.txt", "at first")
	// A write through a name outside the project raises no event in it.
	outside := filepath.Dir(e.root)
	if err := os.Link(filepath.Join(e.root, "far/b.txt"), filepath.Join(outside, "b.txt")); err != nil {
		t.Skip(err)
	}
	testkit.Write(t, e.root, map[string]string{"near/a.txt": "wrong again\n"})
	e.diagnostic("near/a.txt", "again")
	testkit.Write(t, outside, map[string]string{"b.txt": "wrong unheard\n"})
	testkit.Write(t, e.root, map[string]string{"near/a.txt": "right\n"})
	e.diagnostic("far/b.txt", "unheard")
	e.cleared("near/a.txt")
}
